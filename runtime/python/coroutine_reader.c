#include "runtime/python/coroutine_reader.h"

#include "runtime/python/frame_reader.h"
#include "runtime/python/task_library.h"

struct coroutine {
  struct raw_frame frame;
  bool is_suspended; /* False if it is running. */
  uintptr_t awaited; /* The object that it awaits, or 0. */
};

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

/* Takes a coroutine, a generator of either kind, or what wraps one to be awaited. False for
 * anything else, and for one that has not begun or has ended. */
static bool read_link(struct object_reader *reader, uintptr_t object, struct coroutine *coroutine) {
  uintptr_t generator = object != 0 ? unwrap(reader, object) : 0;
  return is_generator(reader, generator) && read_generator(reader, generator, coroutine);
}

static void reverse(struct raw_frame *frames, size_t count) {
  for (size_t i = 0; i < count / 2; i++) {
    struct raw_frame outer = frames[i];
    frames[i] = frames[count - 1 - i];
    frames[count - 1 - i] = outer;
  }
}

bool coroutine_reader_add_chain(struct object_reader *reader, uintptr_t object,
                                struct raw_stack *stack) {
  struct raw_frame *frames = stack->frames + stack->depth;
  size_t room = RAW_STACK_END_FRAMES - stack->depth;
  size_t count = 0;
  size_t kept_count = 0;
  bool is_suspended = false;
  struct coroutine coroutine = {.awaited = object};
  while (count < room && read_link(reader, coroutine.awaited, &coroutine)) {
    is_suspended |= count == 0 && coroutine.is_suspended;
    frames[count++] = coroutine.frame;
    if (count == 1 || task_library_of_code(reader, coroutine.frame.code) == TASK_LIBRARY_NONE) {
      kept_count = count;
    }
  }
  reverse(frames, kept_count);
  stack->depth += kept_count;
  return is_suspended;
}
