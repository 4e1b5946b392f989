#include "runtime/python/frame_walker.h"

#include "runtime/python/frame_reader.h"
#include "runtime/python/greenlet_stack.h"
#include "runtime/python/label_reader.h"

enum {
  MAX_WALK_STEPS = 4 * 1024 * 1024
};

/* Stale links can lead a walk in a circle. This detects that, by Brent's method. */
struct walk_guard {
  uintptr_t mark;
  size_t steps;
};

static bool walk_guard_allows(struct walk_guard *guard, uintptr_t address) {
  if (address == guard->mark || ++guard->steps > MAX_WALK_STEPS) {
    return false;
  }
  if ((guard->steps & (guard->steps - 1)) == 0) {
    guard->mark = address;
  }
  return true;
}

/* A copy of one chunk of the interpreter's frame stack. Callers lie below their callees in a chunk,
 * so one copy serves for all the frames in it. */
struct chunk_window {
  memory_reader *read;
  char *bytes;
  uintptr_t start;
  size_t size; /* Up to the last address at which a whole head has been copied. */
  uintptr_t next_chunk;
  char *lone_head; /* For a frame that is in no chunk. */
};

/* A copy of the head of a frame that lies outside the window, or NULL. It lasts until the next
 * call.
 */
static const char *fetch_head(struct chunk_window *window, uintptr_t address) {
  uintptr_t chunk = window->next_chunk;
  uintptr_t end = address + python_layout.frame.size;
  if (chunk == 0 || address < chunk || end - chunk > RAW_STACK_WINDOW_BYTES) {
    /* The frame is in a generator, on the C stack, or an object. */
    bool is_read = window->read(window->lone_head, address, python_layout.frame.size);
    return is_read ? window->lone_head : NULL;
  }
  if (!window->read(window->bytes, chunk, end - chunk)) {
    return NULL;
  }
  window->start = chunk;
  window->size = address + 1 - chunk;
  window->next_chunk = layout_word(window->bytes, python_layout.chunk.previous);
  return window->bytes + (address - chunk);
}

static bool has_stacked_frames(const struct thread_state *state) {
  return state->chunk_top - state->chunk > python_layout.chunk.size;
}

static bool is_popped(const struct thread_state *state, uintptr_t address) {
  return address >= state->chunk_top && address < state->chunk_limit;
}

/* False if the stack is torn. For a few instructions of each call its links are stale, and lead to
 * a frame that has returned or to a generator that is suspended. */
static bool walk_frames(const struct thread_state *state, bool is_own, struct raw_stack *stack) {
  char lone_head[LAYOUT_HEAD_BYTES];
  struct chunk_window window = {.read = state->read,
                                .bytes = stack->window,
                                .next_chunk = state->chunk,
                                .lone_head = lone_head};
  struct walk_guard guard = {0};
  bool lacks_stacked_frames = has_stacked_frames(state);
  /* A frame that is an object is complete before it is linked. So once the first has proved to be
   * one, a thread may read the rest of its own stack without a system call for each. */
  bool trusts_callers = is_own && frame_reader_has_objects();
  for (uintptr_t address = state->frame; address != 0;) {
    const char *head;
    if (address % sizeof(void *) != 0) {
      return false;
    }
    if (address - window.start < window.size) {
      head = window.bytes + (address - window.start);
    } else if (trusts_callers && stack->depth > 0) {
      head = (const char *)address;
    } else if (is_popped(state, address) || (head = fetch_head(&window, address)) == NULL) {
      return false;
    }
    struct frame frame = frame_reader_decode(head);
    if (frame.runs_code) {
      frame.raw.address = address;
      raw_stack_add_caller(stack, frame.raw);
      lacks_stacked_frames &= !frame.is_in_chunk;
    }
    if (frame.is_entry) {
      raw_stack_add_entry(stack, address);
    } else if (!frame.runs_code || frame.previous == 0) {
      return false;
    }
    /* Callers mostly lie below their callees, and every circle has a step that does not. */
    if (frame.previous >= address && !walk_guard_allows(&guard, address)) {
      return false;
    }
    address = frame.previous;
  }
  return stack->depth == 0 || !lacks_stacked_frames;
}

static void add_caller(void *stack, struct raw_frame frame) {
  raw_stack_add_caller(stack, frame);
}

static void add_greenlet_callers(uintptr_t handle, memory_reader *read, struct raw_stack *stack) {
  struct greenlet_thread thread = greenlet_watch_thread(handle);
  if (thread.main != 0) {
    struct object_reader reader;
    object_reader_start(&reader, read, stack->window, sizeof(stack->window));
    greenlet_stack_visit_callers(&reader, thread, (struct frame_visitor){add_caller, stack});
  }
}

void frame_walker_walk(const struct thread_identity *thread, struct thread_state_hint *hint,
                       struct raw_stack *stack) {
  struct thread_state state;
  raw_stack_clear(stack);
  if (!thread_state_find(thread, hint, &state)) {
    stack->kind = thread->is_main ? RAW_STACK_PYTHON : RAW_STACK_NATIVE;
    return;
  }
  stack->thread_state = state.address;
  stack->label = label_reader_of_thread(state.read, state.address);
  bool is_whole = walk_frames(&state, thread_identity_is_caller(thread), stack);
  /* While C code enters the interpreter, the innermost frame pointer is not yet set. The stack is
   * then that of the frame which called the C code. */
  if (!is_whole && state.read(&state.frame, state.outer_frame_address, sizeof(state.frame)) &&
      state.frame != 0) {
    stack->depth = 0;
    stack->entry_count = 0;
    is_whole = walk_frames(&state, false, stack);
  }
  if (is_whole) {
    add_greenlet_callers(thread->handle, state.read, stack);
  }
  stack->kind = is_whole ? RAW_STACK_PYTHON : RAW_STACK_TORN;
}
