#include "runtime/python/python_internals.h"

#include "runtime/python/stack_key.h"

#include "runtime/python/label_reader.h"
#include "runtime/python/raw_stack.h"

enum {
  MAX_DEPTH = 16 * RAW_STACK_MAX_FRAMES
};

THREAD_LOCAL atomic_bool stack_key_are_frames_abandoned;

/* Cheaper than hash_add: only one multiplication for each frame depends on the frame before. */
static void add_frame(struct stack_key *key, uintptr_t code, uintptr_t instruction) {
  const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15);
  uint64_t hash = (key->hash ^ (code * multiplier + instruction)) * multiplier;
  key->hash = hash ^ hash >> 32;
  key->depth++;
}

#if PYTHON_SINCE(11)

static void add_frames(struct stack_key *key, const PyThreadState *state) {
#if PYTHON_SINCE(13)
  const _PyInterpreterFrame *frame = state->current_frame;
#else
  const _PyInterpreterFrame *frame = state->cframe->current_frame;
#endif
  for (; frame != NULL && key->depth < MAX_DEPTH; frame = frame->previous) {
    uintptr_t code;
    memcpy(&code, &frame->FRAME_CODE, sizeof(code));
    /* The frames by which C code enters are only partly filled in. */
    if (frame->owner <= FRAME_OWNED_BY_FRAME_OBJECT) {
      add_frame(key, code, (uintptr_t)frame->FRAME_INSTRUCTION);
    }
  }
}

#else

static void add_frames(struct stack_key *key, const PyThreadState *state) {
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

struct stack_key stack_key_of_caller(void) {
  const PyThreadState *state = PyGILState_GetThisThreadState();
  struct stack_key key = {.thread_state = (uintptr_t)state};
  if (state != NULL && !stack_key_are_frames_abandoned) {
    key.hash = (uintptr_t)label_reader_of_thread(read_directly, key.thread_state);
    add_frames(&key, state);
  }
  return key;
}

bool stack_key_has_thread_state(void) {
  return PyGILState_GetThisThreadState() != NULL;
}
