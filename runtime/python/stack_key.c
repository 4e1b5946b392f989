#include "runtime/python/python_internals.h"

#include "runtime/python/stack_key.h"

#include "runtime/python/label_reader.h"
#include "runtime/python/raw_stack.h"
#include "runtime/system/safe_memory.h"

enum {
  MAX_DEPTH = 16 * RAW_STACK_MAX_FRAMES
};

/* Cheaper than hash_add: only one multiplication for each frame depends on the frame before. */
static void add_frame(struct stack_key *key, uintptr_t code, uintptr_t instruction) {
  const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15);
  uint64_t hash = (key->hash ^ (code * multiplier + instruction)) * multiplier;
  key->hash = hash ^ hash >> 32;
  key->depth++;
}

#if PYTHON_SINCE(11)

/* The memory that can be read without asking the kernel. */
struct known_memory {
  uintptr_t stack_start; /* The part of the thread's machine stack that is in use. */
  uintptr_t stack_end;
  const _PyStackChunk *chunk; /* Of the interpreter's frame stack: that of the last frame. */
};

static bool lies_in_chunk(const _PyStackChunk *chunk, uintptr_t address, size_t size) {
  return chunk != NULL && address - (uintptr_t)chunk <= chunk->size - size;
}

/* Some links between frames lie on the machine stack. A thread that is ended from under its Python
 * frames, as by pthread_exit or cancellation, then runs cleanup handlers and destructors that
 * overwrite those links, and may allocate. So no link is trusted. */
static bool is_readable(struct known_memory *known, const void *pointer, size_t size,
                        struct stack_key *key) {
  uintptr_t address = (uintptr_t)pointer;
  if (address == 0 || address % sizeof(void *) != 0) {
    return false;
  }
  if (lies_in_chunk(known->chunk, address, size) ||
      (address >= known->stack_start && address <= known->stack_end - size)) {
    return true;
  }
  if (known->chunk != NULL && lies_in_chunk(known->chunk->previous, address, size)) {
    known->chunk = known->chunk->previous;
    return true;
  }
  _PyInterpreterFrame copy;
  key->probe_count++;
  return safe_memory_read_steady(&copy, address, size);
}

static void add_frames(struct stack_key *key, const PyThreadState *state,
                       const struct thread_identity *caller) {
  const size_t head_bytes = offsetof(_PyInterpreterFrame, localsplus);
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  bool is_on_own_stack = caller->stack_top - here < caller->stack_size;
  struct known_memory known = {.stack_start = here,
                               .stack_end = is_on_own_stack ? caller->stack_top : here,
                               .chunk = state->datastack_chunk};
#if PYTHON_SINCE(13)
  const _PyInterpreterFrame *frame = state->current_frame;
#else
  const _PyInterpreterFrame *frame = is_readable(&known, state->cframe, sizeof(_PyCFrame), key)
                                         ? state->cframe->current_frame
                                         : NULL;
#endif
  for (size_t steps = 0; steps < MAX_DEPTH && is_readable(&known, frame, head_bytes, key);
       steps++, frame = frame->previous) {
    uintptr_t code;
    memcpy(&code, &frame->FRAME_CODE, sizeof(code));
    /* The frames by which C code enters are only partly filled in. */
    if (frame->owner <= FRAME_OWNED_BY_FRAME_OBJECT) {
      add_frame(key, code, (uintptr_t)frame->FRAME_INSTRUCTION);
    }
  }
}

#else

/* Frames are objects on the heap, which outlast a thread that is ended from under them. */
static void add_frames(struct stack_key *key, const PyThreadState *state,
                       const struct thread_identity *caller) {
  (void)caller;
  for (const PyFrameObject *frame = state->frame; frame != NULL && key->depth < MAX_DEPTH;
       frame = frame->f_back) {
    add_frame(key, (uintptr_t)frame->f_code, (uintptr_t)frame->f_lasti);
  }
}

#endif

static bool read_directly(void *copy, uintptr_t address, size_t size) {
  memcpy(copy, (const void *)address, size);
  return true;
}

struct stack_key stack_key_of_caller(const struct thread_identity *caller) {
  const PyThreadState *state = PyGILState_GetThisThreadState();
  struct stack_key key = {.thread_state = (uintptr_t)state};
  if (state != NULL) {
    key.hash = (uintptr_t)label_reader_of_thread(read_directly, key.thread_state);
    add_frames(&key, state, caller);
  }
  return key;
}

bool stack_key_has_thread_state(void) {
  return PyGILState_GetThisThreadState() != NULL;
}
