#include "runtime/python/python_internals.h"

#include "runtime/python/frame_walker.h"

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

#if PYTHON_SINCE(11)

enum {
  FRAME_HEAD_BYTES = offsetof(_PyInterpreterFrame, localsplus),
  REFERENCE_TAG_BITS = 3, /* Set in code references since 3.14. */
};

/* A copy of one chunk of the interpreter's frame stack. Callers lie below their callees in a chunk,
 * so one copy serves for all the frames in it. */
struct chunk_window {
  memory_reader *read;
  char *bytes;
  uintptr_t start;
  size_t size;
  uintptr_t next_chunk;
};

static bool read_frame(struct chunk_window *window, uintptr_t address, _PyInterpreterFrame *frame) {
  uintptr_t end = address + FRAME_HEAD_BYTES;
  if (address < window->start || end - window->start > window->size) {
    uintptr_t chunk = window->next_chunk;
    if (chunk == 0 || address < chunk || end - chunk > RAW_STACK_WINDOW_BYTES) {
      /* The frame is in a generator, or on the C stack. */
      return window->read(frame, address, FRAME_HEAD_BYTES);
    }
    window->start = chunk;
    window->size = end - chunk;
    if (!window->read(window->bytes, window->start, window->size)) {
      return false;
    }
    memcpy(&window->next_chunk, window->bytes + offsetof(_PyStackChunk, previous),
           sizeof(uintptr_t));
  }
  memcpy(frame, window->bytes + (address - window->start), FRAME_HEAD_BYTES);
  return true;
}

static bool runs_code(const _PyInterpreterFrame *frame) {
  return frame->owner == FRAME_OWNED_BY_THREAD || frame->owner == FRAME_OWNED_BY_GENERATOR;
}

/* Whether C code entered the interpreter here, as it did at the outer end of every whole stack. */
static bool is_entry(const _PyInterpreterFrame *frame) {
#if PYTHON_SINCE(12)
  return frame->owner > FRAME_OWNED_BY_FRAME_OBJECT;
#else
  /* A stale frame may have any byte here, and reading that as a bool is undefined. */
  return *(const unsigned char *)&frame->is_entry == 1 && runs_code(frame);
#endif
}

static struct raw_frame raw_frame_of(const _PyInterpreterFrame *frame) {
  uintptr_t code;
  memcpy(&code, &frame->FRAME_CODE, sizeof(code));
  return (struct raw_frame){.code = code & ~(uintptr_t)REFERENCE_TAG_BITS,
                            .instruction = (uintptr_t)frame->FRAME_INSTRUCTION};
}

static bool has_stacked_frames(const struct thread_state *state) {
  return state->chunk_top - state->chunk > sizeof(_PyStackChunk);
}

static bool is_popped(const struct thread_state *state, uintptr_t address) {
  return address >= state->chunk_top && address < state->chunk_limit;
}

/* False if the stack is torn. For a few instructions of each call its links are stale, and lead to
 * a frame that has returned or to a generator that is suspended. */
static bool walk_frames(const struct thread_state *state, bool is_own, struct raw_stack *stack) {
  (void)is_own;
  struct chunk_window window = {
      .read = state->read, .bytes = stack->window, .next_chunk = state->chunk};
  struct walk_guard guard = {0};
  bool lacks_stacked_frames = has_stacked_frames(state);
  _PyInterpreterFrame frame;
  for (uintptr_t address = state->frame; address != 0; address = (uintptr_t)frame.previous) {
    if (address % sizeof(void *) != 0 || is_popped(state, address) ||
        !walk_guard_allows(&guard, address) || !read_frame(&window, address, &frame)) {
      return false;
    }
    if (runs_code(&frame)) {
      raw_stack_add_caller(stack, raw_frame_of(&frame));
      lacks_stacked_frames &= frame.owner != FRAME_OWNED_BY_THREAD;
    } else if (!is_entry(&frame)) {
      return false;
    }
    if (is_entry(&frame)) {
      raw_stack_add_entry(stack, address);
    } else if (frame.previous == NULL) {
      return false;
    }
  }
  return stack->depth == 0 || !lacks_stacked_frames;
}

#else

enum {
  FRAME_HEAD_BYTES = offsetof(PyFrameObject, f_blockstack)
};

/* On 3.10 frames are objects on the heap, and each is complete before it is linked. So once the
 * first has proved to be a frame, a thread may read the rest of its own stack without a system call
 * for each. */
static bool walk_frames(const struct thread_state *state, bool is_own, struct raw_stack *stack) {
  struct walk_guard guard = {0};
  PyFrameObject frame;
  for (uintptr_t address = state->frame; address != 0; address = (uintptr_t)frame.f_back) {
    if (is_own && stack->depth > 0) {
      memcpy(&frame, (const void *)address, FRAME_HEAD_BYTES);
    } else if (!state->read(&frame, address, FRAME_HEAD_BYTES)) {
      return false;
    }
    if (frame.ob_base.ob_base.ob_type != &PyFrame_Type || !walk_guard_allows(&guard, address)) {
      return false;
    }
    uintptr_t offset = frame.f_lasti > 0 ? (uintptr_t)frame.f_lasti * sizeof(_Py_CODEUNIT) : 0;
    raw_stack_add_caller(stack, (struct raw_frame){(uintptr_t)frame.f_code, offset});
    raw_stack_add_entry(stack, 0);
  }
  return true;
}

#endif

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
  stack->kind = is_whole ? RAW_STACK_PYTHON : RAW_STACK_TORN;
}
