#include "runtime/python/coroutine_reader.h"

#include "runtime/python/frame_reader.h"

/* Coroutines, generators and asynchronous generators have the same layout. */
static bool is_generator(struct object_reader *reader, uintptr_t object) {
  uintptr_t type = object_reader_type(reader, object);
  return type == python.PyCoro_Type || type == python.PyGen_Type || type == python.PyAsyncGen_Type;
}

static uintptr_t unwrap(struct object_reader *reader, uintptr_t object) {
  static const char *const wrappers[] = {"async_generator_asend", "async_generator_athrow",
                                         "coroutine_wrapper", "anext_awaitable"};
  for (size_t i = sizeof(wrappers) / sizeof(*wrappers); i-- > 0 && !is_generator(reader, object);) {
    if (object_reader_is_a(reader, object, wrappers[i])) {
      object = object_reader_word(reader, object + python_layout.object.size);
    }
  }
  return object;
}

/* The address of the slot of the value stack that holds what a suspended frame awaits. */
static uintptr_t find_awaited(uintptr_t address, const char *head) {
  const struct python_layout *layout = &python_layout;
  uintptr_t end = layout->frame.stack_pointer != 0 ? layout_word(head, layout->frame.stack_pointer)
                                                   : address + layout->frame.locals;
  if (layout->frame.stack_depth != 0) {
    int32_t depth = layout_int(head, layout->frame.stack_depth);
    if (depth <= 0) {
      return 0;
    }
    end += (uintptr_t)depth * sizeof(PyObject *);
  }
  return end - layout->frame.awaited_depth * sizeof(PyObject *);
}

static bool read_generator(struct object_reader *reader, uintptr_t generator,
                           struct coroutine *coroutine) {
  const struct python_layout *layout = &python_layout;
  uintptr_t address = generator + layout->generator.frame;
  uintptr_t state_address = generator + layout->generator.state;
  if (frame_reader_has_objects()) {
    address = object_reader_word(reader, address);
    state_address = address + layout->frame.state;
  }
  char head[LAYOUT_HEAD_BYTES];
  uint8_t state;
  if (!object_reader_copy(reader, &state, state_address, sizeof(state)) ||
      !object_reader_copy(reader, head, address, layout->frame.size)) {
    return false;
  }
  *coroutine = (struct coroutine){
      .frame = frame_reader_decode(head).raw,
      .is_suspended = state == layout->generator.suspended || state == layout->generator.delegating,
  };
  coroutine->frame.address = address;
  if (coroutine->is_suspended) {
    coroutine->awaited =
        frame_reader_untag(object_reader_word(reader, find_awaited(address, head)));
  }
  return coroutine->is_suspended || state == layout->generator.executing;
}

bool coroutine_reader_read(struct object_reader *reader, uintptr_t object,
                           struct coroutine *coroutine) {
  uintptr_t generator = object != 0 ? unwrap(reader, object) : 0;
  return is_generator(reader, generator) && read_generator(reader, generator, coroutine);
}
