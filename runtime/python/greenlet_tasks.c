/* A greenlet is a suspended task unless it is part of its thread's stack. */
#include "runtime/python/greenlet_stack.h"
#include "runtime/python/task_library.h"
#include "runtime/python/task_set.h"

enum {
  FRESH_ROOM_BYTES = OBJECT_READER_BLOCKS * 32
};

struct collector {
  struct object_reader *reader;
  struct raw_stack *stack;
  struct raw_frame last;
};

static struct task_listing list_tasks(struct object_reader *reader,
                                      const struct task_visitor *visitor) {
  /* A number is its own hash. */
  return task_set_list(reader, greenlet_watch_tasks(), TASK_SET_HASHES, visitor);
}

static uintptr_t find_task(struct object_reader *reader, uintptr_t entry) {
  uintptr_t greenlet = entry * GREENLET_WATCH_ADDRESS_UNIT;
  return object_reader_is_a(reader, greenlet, "greenlet.greenlet") ? greenlet : 0;
}

/* Leaves out the frames at the inner end that are gevent's or eventlet's own. */
static void collect(void *context, struct raw_frame frame) {
  struct collector *collector = context;
  collector->last = frame;
  if (collector->stack->depth > 0 ||
      task_library_of_code(collector->reader, frame.code) == TASK_LIBRARY_NONE) {
    raw_stack_add_caller(collector->stack, frame);
  }
}

/* The scan's copies are of different ages, so a greenlet may have called another meanwhile. Under a
 * hub that is too rare to be worth reading afresh. */
static bool has_become_caller(struct greenlet_thread thread, uintptr_t task) {
  if (thread.hub != 0) {
    return false;
  }
  char room[FRESH_ROOM_BYTES];
  struct object_reader reader;
  object_reader_start(&reader, safe_memory_read, room, sizeof(room));
  return greenlet_stack_includes(&reader, thread, task);
}

static bool add_frames(struct object_reader *reader, uintptr_t task, struct raw_stack *stack) {
  uintptr_t main = greenlet_reader_main(reader, task);
  struct greenlet_thread thread = {main, greenlet_watch_hub(main)};
  struct collector collector = {.reader = reader, .stack = stack};
  /* The greenlets of a thread that has ended keep their frames, but wait for nothing. */
  if (greenlet_reader_current(reader, main) == 0 || greenlet_stack_includes(reader, thread, task) ||
      !greenlet_reader_visit_frames(reader, task, (struct frame_visitor){collect, &collector})) {
    return false;
  }
  if (stack->depth == 0) {
    raw_stack_add_caller(stack, collector.last);
  }
  return !has_become_caller(thread, task);
}

/* Under a hub it is usually the main greenlet that waits for a crowd, though it may be anywhere. */
static uintptr_t find_parent(struct object_reader *reader, uintptr_t task) {
  uintptr_t main = greenlet_reader_main(reader, task);
  return main != task && greenlet_watch_hub(main) != 0 ? main : 0;
}

const struct task_kind greenlet_tasks = {
    .list = list_tasks,
    .foresee = task_set_foresee,
    .task = find_task,
    .add_frames = add_frames,
    .parent = find_parent,
    .context = greenlet_reader_context,
};
