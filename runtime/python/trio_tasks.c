/* Each thread that runs trio has a Runner, with a set of its tasks. */
#include "runtime/python/coroutine_reader.h"
#include "runtime/python/dict_reader.h"
#include "runtime/python/layout.h"
#include "runtime/python/task_set.h"
#include "runtime/python/value_path.h"

enum {
  MAX_LOCAL_FIELDS = 5,
  MAX_THREADS = 1024,
  MAX_RUNNERS = 64,
};

/* A threading.local has a dictionary for each thread, and those are the values of a dictionary in
 * one of its private fields. */
static struct dict_table find_threads(struct object_reader *reader) {
  static uintptr_t local;
  if (local == 0) {
    local = value_path_of(reader, 0, "trio._core._run:GLOBAL_RUN_CONTEXT");
  }
  struct dict_table threads = {0};
  for (size_t i = 0; local != 0 && threads.keys == 0 && i < MAX_LOCAL_FIELDS; i++) {
    uintptr_t field = local + python_layout.object.size + i * sizeof(uintptr_t);
    threads = dict_reader_table(reader, object_reader_word(reader, field));
  }
  return threads;
}

static size_t find_sets(struct object_reader *reader, uintptr_t sets[MAX_RUNNERS]) {
  struct dict_table threads = find_threads(reader);
  size_t thread_count = dict_reader_entry_count(reader, threads);
  size_t count = 0;
  for (size_t i = 0; i < thread_count && i < MAX_THREADS && count < MAX_RUNNERS; i++) {
    sets[count] =
        value_path_of(reader, dict_reader_entry_value(reader, threads, i), "[runner].tasks");
    count += sets[count] != 0;
  }
  return count;
}

static struct task_listing list_tasks(struct object_reader *reader,
                                      const struct task_visitor *visitor) {
  uintptr_t sets[MAX_RUNNERS];
  size_t count = find_sets(reader, sets);
  if (count == 1) {
    return task_set_list(reader, sets[0], TASK_SET_KEYS, visitor);
  }
  /* Parts of several sets would not give all tasks the same chance. */
  struct task_visitor of_all = *visitor;
  of_all.wanted_count = SIZE_MAX;
  struct task_listing listing = {0};
  for (size_t i = 0; i < count; i++) {
    listing.task_count += task_set_list(reader, sets[i], TASK_SET_KEYS, &of_all).task_count;
  }
  return listing;
}

static uintptr_t find_task(struct object_reader *reader, uintptr_t entry) {
  return object_reader_is_a(reader, entry, "Task") ? entry : 0;
}

/* The root of all tasks is trio's own "init", which has no nursery above it and is left out. */
static bool is_root(struct object_reader *reader, uintptr_t task) {
  return value_path_of(reader, task, "._parent_nursery") == 0;
}

static bool add_frames(struct object_reader *reader, uintptr_t task, struct raw_stack *stack) {
  return !is_root(reader, task) &&
         coroutine_reader_add_chain(reader, value_path_of(reader, task, ".coro"), stack);
}

static uintptr_t find_parent(struct object_reader *reader, uintptr_t task) {
  uintptr_t parent = value_path_of(reader, task, "._parent_nursery._parent_task");
  return is_root(reader, parent) ? 0 : parent;
}

static uintptr_t find_context(struct object_reader *reader, uintptr_t task) {
  return value_path_of(reader, task, ".context");
}

static uintptr_t find_runner(struct object_reader *reader, uintptr_t task) {
  return value_path_of(reader, task, "._runner");
}

const struct task_kind trio_tasks = {
    .list = list_tasks,
    .foresee = task_set_foresee,
    .task = find_task,
    .add_frames = add_frames,
    .parent = find_parent,
    .continues_through_parent = true,
    .context = find_context,
    .loop = find_runner,
};
