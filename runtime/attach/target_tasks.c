#include "runtime/attach/target_tasks.h"

#include "profiler/aggregator/system/process_view.h"
#include "runtime/attach/code_check.h"
#include "runtime/python/frame_walker.h"
#include "runtime/python/string_reader.h"
#include "runtime/python/value_reader.h"

enum {
  SEARCH_PERIOD_US = 100 * US_PER_MS,
  ROOM_BYTES = OBJECT_READER_BLOCKS * 256,
};

static struct context intern_stack(void *owner, const struct raw_stack *stack) {
  const struct target_tasks *tasks = owner;
  code_check_stack(stack);
  return stream_intern(tasks->sink->stream, stack);
}

/* A process that has gone keeps its last figure. */
static uint64_t read_cpu_us(void *owner) {
  struct target_tasks *tasks = owner;
  (void)process_view_cpu_us(tasks->pid, &tasks->cpu_us);
  return tasks->cpu_us;
}

void target_tasks_start(struct target_tasks *tasks, struct sink *sink, uint32_t pid, bool is_fork) {
  tasks->sink = sink;
  tasks->pid = pid;
  tasks->may_have_inherited = is_fork;
  tasks->scan_sink = (struct task_scan_sink){.intern = intern_stack,
                                             .program_cpu_us = read_cpu_us,
                                             .owner = tasks,
                                             .account = &tasks->awaits,
                                             .outbox = &sink->stream->outbox,
                                             .scratch = &tasks->stack};
}

static void notice_libraries(struct object_reader *reader) {
  if (value_reader_module(reader, record_text("asyncio")) != 0) {
    task_registry_start();
    task_registry_notice_library(TASK_LIBRARY_ASYNCIO);
  }
  if (value_reader_module(reader, record_text("trio")) != 0) {
    task_registry_notice_library(TASK_LIBRARY_TRIO);
  }
}

/* A child that multiprocessing has forked keeps its parent's frames, outside that of `_launch`. */
static bool was_forked_in_loop(struct object_reader *reader, const struct raw_stack *stack) {
  bool is_in_loop = false;
  for (size_t i = 0; i < raw_stack_kept_count(stack); i++) {
    uintptr_t code = raw_stack_kept_frame(stack, i).code;
    uintptr_t name = object_reader_word(reader, code + python_layout.code.name);
    is_in_loop |= task_library_of_code(reader, code) == TASK_LIBRARY_ASYNCIO;
    if (is_in_loop && string_reader_equals(reader, name, record_text("_launch"))) {
      return true;
    }
  }
  return false;
}

/* Copies of the parent's tasks will never run. */
static void disown_inherited(struct target_tasks *tasks, struct object_reader *reader) {
  struct sampled_thread *main = &tasks->sink->threads->threads[0];
  frame_walker_walk(&main->identity, &main->polls.hint, &tasks->stack);
  tasks->may_have_inherited = tasks->stack.kind == RAW_STACK_TORN;
  if (!tasks->may_have_inherited && was_forked_in_loop(reader, &tasks->stack)) {
    task_scan_disown_tasks(&tasks->scan);
  }
}

uint64_t target_tasks_run(struct target_tasks *tasks, uint64_t now_us) {
  if (now_us >= tasks->next_search_us) {
    static char room[ROOM_BYTES];
    struct object_reader reader;
    object_reader_start(&reader, safe_memory_read, room, sizeof(room));
    tasks->next_search_us = now_us + SEARCH_PERIOD_US;
    notice_libraries(&reader);
    if (tasks->may_have_inherited) {
      disown_inherited(tasks, &reader);
    }
  }
  return tasks->may_have_inherited
             ? UINT64_MAX
             : task_scan_run(&tasks->scan, &tasks->scan_sink, tasks->sink->account.interval_us);
}

void target_tasks_settle(struct target_tasks *tasks) {
  task_scan_settle(&tasks->scan, &tasks->scan_sink);
}

void target_tasks_forget_contexts(struct target_tasks *tasks) {
  await_sender_send(&tasks->awaits, &tasks->sink->stream->outbox);
  await_account_drop_stacks(&tasks->awaits);
}
