#include "runtime/python/python_internals.h"

#include "runtime/python/coroutine_reader.h"

#if PYTHON_SINCE(14)
#include <internal/pycore_frame.h>
#endif

#ifndef FRAME_STATE_SUSPENDED
#define FRAME_STATE_SUSPENDED(state) ((state) == FRAME_SUSPENDED)
#endif

/* Coroutines, generators and asynchronous generators have the same layout. */
static bool is_generator(struct object_reader *reader, uintptr_t object) {
  uintptr_t type = object_reader_type(reader, object);
  return type == (uintptr_t)&PyCoro_Type || type == (uintptr_t)&PyGen_Type ||
         type == (uintptr_t)&PyAsyncGen_Type;
}

static uintptr_t unwrap(struct object_reader *reader, uintptr_t object) {
  static const char *const wrappers[] = {"async_generator_asend", "async_generator_athrow",
                                         "coroutine_wrapper", "anext_awaitable"};
  for (size_t i = sizeof(wrappers) / sizeof(*wrappers); i-- > 0 && !is_generator(reader, object);) {
    if (object_reader_is_a(reader, object, wrappers[i])) {
      object = object_reader_word(reader, object + sizeof(PyObject));
    }
  }
  return object;
}

#if PYTHON_SINCE(11)

/* The address of the slot that holds what a suspended frame awaits. That is the top of its value
 * stack, or since 3.15 the slot below. */
static uintptr_t find_awaited(uintptr_t address, const _PyInterpreterFrame *frame) {
#if PYTHON_SINCE(14)
  (void)address;
  return (uintptr_t)frame->stackpointer - (PYTHON_SINCE(15) ? 2 : 1) * sizeof(PyObject *);
#else
  return address + offsetof(_PyInterpreterFrame, localsplus) +
         (uintptr_t)(frame->stacktop - 1) * sizeof(PyObject *);
#endif
}

static bool read_generator(struct object_reader *reader, uintptr_t generator,
                           struct coroutine *coroutine) {
  uintptr_t address = generator + offsetof(PyGenObject, gi_iframe);
  _PyInterpreterFrame frame;
  int8_t state;
  uintptr_t code;
  if (!object_reader_copy(reader, &state, generator + offsetof(PyGenObject, gi_frame_state),
                          sizeof(state)) ||
      !object_reader_copy(reader, &frame, address, offsetof(_PyInterpreterFrame, localsplus))) {
    return false;
  }
  memcpy(&code, &frame.FRAME_CODE, sizeof(code));
  *coroutine = (struct coroutine){
      .frame = {.code = python_untag(code), .instruction = (uintptr_t)frame.FRAME_INSTRUCTION},
      .is_suspended = FRAME_STATE_SUSPENDED(state),
  };
  if (coroutine->is_suspended) {
    coroutine->awaited = python_untag(object_reader_word(reader, find_awaited(address, &frame)));
  }
  return coroutine->is_suspended || state == FRAME_EXECUTING;
}

#else

static bool read_generator(struct object_reader *reader, uintptr_t generator,
                           struct coroutine *coroutine) {
  uintptr_t address = object_reader_word(reader, generator + offsetof(PyGenObject, gi_frame));
  PyFrameObject frame;
  if (!object_reader_copy(reader, &frame, address, offsetof(PyFrameObject, f_blockstack)) ||
      frame.f_lasti < 0) {
    return false;
  }
  *coroutine = (struct coroutine){
      .frame = {.code = (uintptr_t)frame.f_code,
                .instruction = (uintptr_t)frame.f_lasti * sizeof(_Py_CODEUNIT)},
      .is_suspended = FRAME_STATE_SUSPENDED(frame.f_state),
  };
  if (coroutine->is_suspended && frame.f_stackdepth > 0) {
    coroutine->awaited =
        object_reader_word(reader, (uintptr_t)frame.f_valuestack +
                                       (uintptr_t)(frame.f_stackdepth - 1) * sizeof(PyObject *));
  }
  return coroutine->is_suspended || frame.f_state == FRAME_EXECUTING;
}

#endif

bool coroutine_reader_read(struct object_reader *reader, uintptr_t object,
                           struct coroutine *coroutine) {
  uintptr_t generator = object != 0 ? unwrap(reader, object) : 0;
  return is_generator(reader, generator) && read_generator(reader, generator, coroutine);
}
