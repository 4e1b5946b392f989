#include "runtime/python/mutex_watch.h"

#include "runtime/python/python_api.h"
#include "runtime/system/safe_memory.h"

#define QUEUE_TYPE_NAME "_queue.SimpleQueue"

enum {
  MUTEX_LOCKED = 1,
  THREAD_HANDLE_RUNNING = 3,
};

/* The body of an RLock. */
struct recursive_mutex {
  struct lock_stamp stamp;
  uint64_t owner;
  size_t level; /* How often it has been acquired again. */
};

/* The part of _thread's ThreadHandle that leads up to the event that `join` waits for. */
struct thread_handle {
  uint64_t identifier;
  uintptr_t system_handle; /* 0 for the main thread. */
  int has_system_handle;
  int state;
  uint8_t mutex;
  uint8_t is_exiting;
};

/* No calling convention of a method has more parameters, and all pass them in registers. */
typedef PyObject *any_method(PyObject *self, uintptr_t first, uintptr_t second, uintptr_t third);

struct wrapped_method {
  any_method *original;
  bool may_nest;
};

#define WRAPPER_SLOTS(X) X(0) X(1) X(2) X(3) X(4) X(5)
#define COUNT_SLOT(slot) +1 /* NOLINT(bugprone-macro-parentheses): a term of a sum */

enum {
  WRAPPER_COUNT = WRAPPER_SLOTS(COUNT_SLOT)
};

static struct wrapped_method wrapped[WRAPPER_COUNT];
static THREAD_LOCAL struct lock_stamp *acquiring;

static inline PyObject *acquire(const struct wrapped_method *method, PyObject *self,
                                uintptr_t first, uintptr_t second, uintptr_t third) {
  struct lock_stamp *stamp = python_body_of(self);
  struct lock_stamp *outer = acquiring; /* Python's signal handlers run inside a wait. */
  acquiring = stamp;
  PyObject *result = method->original(self, first, second, third);
  acquiring = outer;
  if (result != NULL && result != python._Py_FalseStruct &&
      (!method->may_nest || ((const struct recursive_mutex *)stamp)->level == 0)) {
    lock_stamp_take(stamp);
  }
  return result;
}

#define DEFINE_WRAPPER(slot)                                                                       \
  static PyObject *acquire_##slot(PyObject *self, uintptr_t first, uintptr_t second,               \
                                  uintptr_t third) {                                               \
    return acquire(&wrapped[slot], self, first, second, third);                                    \
  }
WRAPPER_SLOTS(DEFINE_WRAPPER)

#define NAME_WRAPPER(slot) acquire_##slot,
static any_method *const wrappers[WRAPPER_COUNT] = {WRAPPER_SLOTS(NAME_WRAPPER)};

/* Names for one function keep sharing one, since bound methods are compared by that. */
static void wrap(struct python_method *method, bool may_nest) {
  any_method *original = (any_method *)(void (*)(void))method->function;
  for (size_t slot = 0; slot < WRAPPER_COUNT; slot++) {
    if (wrapped[slot].original == NULL || wrapped[slot].original == original) {
      wrapped[slot] = (struct wrapped_method){original, may_nest};
      method->function = (__typeof__(method->function))(void (*)(void))wrappers[slot];
      return;
    }
  }
}

static PyObject *call_attribute(PyObject *object, const char *name) {
  PyObject *function = object != NULL ? python.PyObject_GetAttrString(object, name) : NULL;
  PyObject *result = function != NULL ? python.PyObject_CallFunctionObjArgs(function, NULL) : NULL;
  python.Py_DecRef(function);
  return result;
}

/* Whether a new lock starts with a PyMutex, after which it leaves the rest of a word unused. */
static bool starts_with_mutex(PyObject *lock) {
  if (lock == NULL || layout_word(python_body_of(lock), 0) != 0) {
    return false;
  }
  python.Py_DecRef(call_attribute(lock, "acquire"));
  bool is_mutex = layout_word(python_body_of(lock), 0) == MUTEX_LOCKED;
  python.Py_DecRef(call_attribute(lock, "release"));
  return is_mutex;
}

static void watch_type(PyObject *module, const char *maker, bool is_recursive) {
  PyObject *lock = call_attribute(module, maker);
  struct python_method *method =
      starts_with_mutex(lock) ? python.PyType_GetSlot(python_type_of(lock), PYTHON_SLOT_METHODS)
                              : NULL;
  for (; method != NULL && method->name != NULL; method++) {
    if (strncmp(method->name, "acquire", strlen("acquire")) == 0 ||
        strcmp(method->name, "__enter__") == 0) {
      wrap(method, is_recursive);
    } else if (strcmp(method->name, "_acquire_restore") == 0) {
      wrap(method, false);
    }
  }
  python.Py_DecRef(lock);
  python.PyErr_Clear();
}

void mutex_watch_start(void) {
  if (mutex_watch_has_parking()) {
    PyObject *module = python.PyImport_ImportModule("_thread");
    watch_type(module, "allocate_lock", false);
    watch_type(module, "RLock", true);
    python.Py_DecRef(module);
  }
}

/* Parking came with the attachment of threads, in 3.13. */
bool mutex_watch_has_parking(void) {
  return python_layout.thread.attachment != 0;
}

bool mutex_watch_is_acquiring(uintptr_t address) {
  return address != 0 && address == (uintptr_t)acquiring;
}

bool mutex_watch_is_queue(uintptr_t address) {
  const struct python_layout *layout = &python_layout;
  char name[sizeof(QUEUE_TYPE_NAME)];
  uintptr_t type = address % sizeof(uintptr_t) == 0
                       ? safe_memory_read_word(address - layout->object.size + layout->object.type)
                       : 0;
  return safe_memory_read(name, safe_memory_read_word(type + layout->type.name), sizeof(name)) &&
         memcmp(name, QUEUE_TYPE_NAME, sizeof(name)) == 0;
}

uintptr_t mutex_watch_joined_thread(uintptr_t address) {
  struct thread_handle handle;
  uintptr_t start = address - offsetof(struct thread_handle, is_exiting);
  bool is_handle = start % sizeof(uintptr_t) == 0 &&
                   safe_memory_read(&handle, start, sizeof(handle)) &&
                   handle.state == THREAD_HANDLE_RUNNING &&
                   handle.system_handle == (handle.has_system_handle != 0 ? handle.identifier : 0);
  return is_handle ? (uintptr_t)handle.identifier : 0;
}
