#include "runtime/attach/waits/lock_reader.h"

#include "runtime/accounting/amounts.h"
#include "runtime/attach/waits/value_stack.h"
#include "runtime/python/python_api.h"
#include "runtime/python/string_reader.h"
#include "runtime/python/value_reader.h"

#define EXIT_NAME "__exit__"

enum {
  MAX_FRAMES = 256,
  MAX_SLOTS = 32,
  CONDITION_FRAMES = 2, /* `wait`, and the function that takes the lock again. */
};

/* The body of _multiprocessing's SemLock. Each process has its own. */
struct shared_lock {
  uintptr_t semaphore;
  unsigned long last_taker;
  int taken_count;
  int max_value;
};

static uintptr_t body_of(uintptr_t object) {
  return object + python_layout.object.size;
}

static struct shared_lock read_shared(struct object_reader *reader, uintptr_t object) {
  struct shared_lock body;
  return object_reader_copy(reader, &body, body_of(object), sizeof(body)) ? body
                                                                          : (struct shared_lock){0};
}

static struct python_lock classify(struct object_reader *reader, uintptr_t object) {
  static const struct {
    const char *type_name;
    enum lock_kind kind;
  } private_types[] = {{"_thread.lock", LOCK_PLAIN},
                       {"_thread.RLock", LOCK_REENTRANT},
                       {"_queue.SimpleQueue", LOCK_SIMPLE_QUEUE}};
  for (size_t i = 0; i < sizeof(private_types) / sizeof(*private_types); i++) {
    if (object_reader_is_a(reader, object, private_types[i].type_name)) {
      return (struct python_lock){private_types[i].kind, object};
    }
  }
  if (!object_reader_is_a(reader, object, "_multiprocessing.SemLock")) {
    return (struct python_lock){0};
  }
  struct shared_lock body = read_shared(reader, object);
  return (struct python_lock){body.max_value == 1 ? LOCK_SHARED : LOCK_SHARED_COUNTER,
                              body.semaphore};
}

/* The object to which a method is bound. Anything else stands for itself. */
static uintptr_t unbind(struct object_reader *reader, uintptr_t object) {
  if (object_reader_type(reader, object) == python.PyMethod_Type) {
    return object_reader_word(reader, object + python_layout.method.self);
  }
  return object_reader_is_a(reader, object, "builtin_function_or_method")
             ? object_reader_word(reader, object + python_layout.c_function.self)
             : object;
}

/* A loop over `iter(queue.get, None)` has the method inside its iterator. */
static uintptr_t open_iterator(struct object_reader *reader, uintptr_t object) {
  return object_reader_is_a(reader, object, "callable_iterator")
             ? object_reader_word(reader, body_of(object))
             : object;
}

/* Each of these types begins with a pointer to its semaphore, or with its mutex, or a pointer to
 * that. */
static bool is_built_on(struct object_reader *reader, uintptr_t object, uintptr_t semaphore,
                        uintptr_t parked_for) {
  uintptr_t first = object_reader_word(reader, body_of(object));
  return first == semaphore ||
         (parked_for != 0 && (body_of(object) == parked_for || first == parked_for));
}

/* The lock is an operand of the call or the `with` at which the thread stands. */
struct python_lock lock_reader_find_awaited(struct object_reader *reader,
                                            const struct raw_stack *stack, uintptr_t semaphore,
                                            uintptr_t parked_for) {
  struct raw_frame frame = stack->frames[0];
  uintptr_t start = stack->depth > 0 ? value_stack_start(reader, frame) : 0;
  for (size_t i = 0; start != 0 && i < MAX_SLOTS; i++) {
    uintptr_t object = unbind(reader, open_iterator(reader, value_stack_item(reader, start, i)));
    struct python_lock lock = object != 0 && is_built_on(reader, object, semaphore, parked_for)
                                  ? classify(reader, object)
                                  : (struct python_lock){0};
    if (lock.kind == LOCK_PLAIN &&
        value_reader_local(reader, frame, record_text("waiter")) == object &&
        value_reader_local(reader, frame, record_text("saved_state")) != 0) {
      lock.kind = LOCK_SIGNAL;
    }
    if (lock.kind != LOCK_UNKNOWN) {
      return lock;
    }
  }
  return (struct python_lock){0};
}

static bool is_exit_function(struct object_reader *reader, uintptr_t function) {
  const struct python_layout *layout = &python_layout;
  uintptr_t name_field = 0;
  if (object_reader_type(reader, function) == python.PyFunction_Type) {
    name_field = object_reader_word(reader, function + layout->function.code) + layout->code.name;
  } else if (object_reader_is_a(reader, function, "method_descriptor")) {
    name_field = body_of(function) + sizeof(uintptr_t); /* It follows the class. */
  }
  return name_field != 0 && string_reader_equals(reader, object_reader_word(reader, name_field),
                                                 record_text(EXIT_NAME));
}

static bool is_exit_method(struct object_reader *reader, uintptr_t method) {
  const struct python_layout *layout = &python_layout;
  if (object_reader_type(reader, method) == python.PyMethod_Type) {
    return is_exit_function(reader, object_reader_word(reader, method + layout->method.function));
  }
  char name[sizeof(EXIT_NAME)];
  uintptr_t definition = object_reader_word(reader, method + layout->c_function.definition);
  return object_reader_copy(reader, name, object_reader_word(reader, definition), sizeof(name)) &&
         memcmp(name, EXIT_NAME, sizeof(name)) == 0;
}

/* The object whose `with` block this slot belongs to, or 0. Since 3.14 its `__exit__` is not bound,
 * and the object follows in the next slot. */
static uintptr_t find_manager(struct object_reader *reader, uintptr_t start, size_t index) {
  uintptr_t item = value_stack_item(reader, start, index);
  uintptr_t self = unbind(reader, item);
  if (self != item) {
    return is_exit_method(reader, item) ? self : 0;
  }
  return is_exit_function(reader, item) ? value_stack_item(reader, start, index + 1) : 0;
}

/* Conditions and multiprocessing's locks pass `with` on to a lock inside them. */
static uintptr_t unwrap(struct object_reader *reader, uintptr_t object) {
  if (object_reader_is_a(reader, object, "Condition") ||
      object_reader_is_a(reader, object, "SynchronizedBase")) {
    object = value_reader_own_attribute(reader, object, record_text("_lock"));
  }
  return object_reader_is_a(reader, object, "SemLock")
             ? value_reader_own_attribute(reader, object, record_text("_semlock"))
             : object;
}

/* A thread that waits for a Condition has let go of its lock, although it is still in the block. */
static uintptr_t find_lent_lock(struct object_reader *reader, const struct raw_stack *stack) {
  for (size_t i = 0; i < smaller(stack->depth, CONDITION_FRAMES); i++) {
    if (value_reader_local(reader, stack->frames[i], record_text("saved_state")) != 0) {
      return unwrap(reader, value_reader_local(reader, stack->frames[i], record_text("self")));
    }
  }
  return 0;
}

/* A forked child has its parent's frames, but its count of a shared lock begins at 0. */
static bool has_taken_shared(struct object_reader *reader, uintptr_t object, uintptr_t handle) {
  struct shared_lock body = read_shared(reader, object);
  return body.taken_count > 0 && body.last_taker == handle;
}

size_t lock_reader_list_held(struct object_reader *reader, const struct raw_stack *stack,
                             uintptr_t handle, struct python_lock *locks, size_t capacity) {
  size_t count = 0;
  for (size_t level = 0; level < smaller(stack->depth, MAX_FRAMES); level++) {
    size_t depth = smaller(value_stack_block_depth(reader, stack->frames[level]), MAX_SLOTS);
    uintptr_t start = depth > 0 ? value_stack_start(reader, stack->frames[level]) : 0;
    for (size_t i = 0; i < depth && count < capacity; i++) {
      uintptr_t object = unwrap(reader, find_manager(reader, start, i));
      struct python_lock lock = classify(reader, object);
      if ((lock.kind == LOCK_PLAIN && object != find_lent_lock(reader, stack)) ||
          (lock.kind == LOCK_SHARED && has_taken_shared(reader, object, handle))) {
        locks[count++] = lock;
      }
    }
  }
  return count;
}

uintptr_t lock_reader_find_end_lock(struct object_reader *reader, const struct raw_stack *stack) {
  uintptr_t thread = stack->depth > 0 ? value_reader_local(reader, raw_stack_kept_frame(stack, 0),
                                                           record_text("self"))
                                      : 0;
  uintptr_t lock = value_reader_own_attribute(reader, thread, record_text("_tstate_lock"));
  return classify(reader, lock).kind == LOCK_PLAIN ? lock : 0;
}

/* It follows the semaphore or the mutex. */
uintptr_t lock_reader_owner(struct python_lock lock) {
  return safe_memory_read_word(body_of(lock.address) + sizeof(uintptr_t));
}
