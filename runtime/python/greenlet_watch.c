#include "runtime/python/greenlet_watch.h"

#include <stdatomic.h>

#include "runtime/python/greenlet_reader.h"
#include "runtime/python/python_api.h"

enum {
  MAX_THREADS = 1024,
  CODE_OF_COROUTINE = 0x80 | 0x100 | 0x200, /* CO_COROUTINE, its iterable kind, async generators. */
  FORK_ROOM_BYTES = OBJECT_READER_BLOCKS * sizeof(uintptr_t),
};

typedef PyObject *constructor(PyObject *type, PyObject *arguments, PyObject *keywords);
typedef void destructor(PyObject *object);

/* A row is free while it has no main greenlet. */
static struct thread_row {
  _Atomic uintptr_t main;
  _Atomic uintptr_t hub;
  _Atomic uintptr_t handle;
} threads[MAX_THREADS];
static atomic_size_t thread_count; /* Of the rows that have ever been used. */

static PyObject *tasks;
static constructor *make_greenlet;
static destructor *free_greenlet;

uintptr_t greenlet_watch_tasks(void) {
  return (uintptr_t)tasks;
}

static size_t row_count(void) {
  size_t count = thread_count;
  return count < MAX_THREADS ? count : MAX_THREADS;
}

static struct thread_row *find_row(uintptr_t main) {
  for (size_t i = 0, count = row_count(); i < count; i++) {
    if (threads[i].main == main) {
      return &threads[i];
    }
  }
  return NULL;
}

struct greenlet_thread greenlet_watch_thread(uintptr_t handle) {
  for (size_t i = 0, count = row_count(); i < count && handle != 0; i++) {
    if (threads[i].handle == handle) {
      return (struct greenlet_thread){threads[i].main, threads[i].hub};
    }
  }
  return (struct greenlet_thread){0};
}

uintptr_t greenlet_watch_hub(uintptr_t main) {
  const struct thread_row *row = find_row(main);
  return row != NULL ? row->hub : 0;
}

static uintptr_t handle_of_caller(void) {
  unsigned long handle;
  memcpy(&handle, (char *)python.PyThreadState_Get() + python_layout.thread.handle, sizeof(handle));
  return handle;
}

static void free_row(struct thread_row *row) {
  row->handle = 0;
  row->hub = 0;
  row->main = 0;
}

/* The calling thread's row. NULL if there are too many threads. */
static struct thread_row *claim_row(uintptr_t main) {
  struct thread_row *row = find_row(main);
  if (row != NULL) {
    return row;
  }
  uintptr_t handle = handle_of_caller();
  for (size_t i = 0, count = row_count(); i < count; i++) {
    if (threads[i].handle == handle) { /* That of a thread which has ended. */
      free_row(&threads[i]);
    }
  }
  for (size_t i = 0; i < MAX_THREADS; i++) {
    uintptr_t none = 0;
    thread_count += i >= thread_count;
    if (atomic_compare_exchange_strong(&threads[i].main, &none, main)) {
      threads[i].handle = handle;
      return &threads[i];
    }
  }
  return NULL;
}

/* Leaves the program's exception as it was, even if memory runs out. */
static void change_tasks(int (*change)(PyObject *set, PyObject *key), uintptr_t greenlet) {
  PyObject *error[3];
  python.PyErr_Fetch(&error[0], &error[1], &error[2]);
  PyObject *key = python.PyLong_FromSize_t(greenlet / GREENLET_WATCH_ADDRESS_UNIT);
  if (key != NULL) {
    (void)change(tasks, key);
    python.Py_DecRef(key);
  }
  python.PyErr_Restore(error[0], error[1], error[2]);
}

static bool has_class(PyObject *object, const char *name) {
  for (const void *type = python_type_of(object); type != NULL;
       type = (const void *)layout_word(type, python_layout.type.base)) {
    const char *whole = (const char *)layout_word(type, python_layout.type.name);
    const char *dot = strrchr(whole, '.');
    if (strcmp(dot != NULL ? dot + 1 : whole, name) == 0) {
      return true;
    }
  }
  return false;
}

/* gevent's hub is a class of greenlet. eventlet's is a plain one that runs a method of its hub. */
static bool is_hub(PyObject *greenlet, PyObject *arguments) {
  bool has_function =
      arguments != NULL && layout_word(arguments, python_layout.object.item_count) > 0;
  PyObject *function = has_function ? python.PyTuple_GetItem(arguments, 0) : NULL;
  return has_class(greenlet, "SwitchOutGreenletWithLoop") ||
         (function != NULL && (uintptr_t)python_type_of(function) == python.PyMethod_Type &&
          has_class((PyObject *)layout_word(function, python_layout.method.self), "BaseHub"));
}

/* A greenlet that a coroutine makes is a bridge, such as SQLAlchemy's. While it is suspended the
 * coroutine's task awaits on its behalf, and the same wait must not count twice. */
static bool is_caller_a_coroutine(void) {
  PyObject *frame = python.PyEval_GetFrame();
  PyObject *code = frame != NULL ? python.PyFrame_GetCode(frame) : NULL;
  bool is_coroutine =
      code != NULL && (layout_int(code, python_layout.code.flags) & CODE_OF_COROUTINE) != 0;
  python.Py_DecRef(code);
  return is_coroutine;
}

static PyObject *make_and_note(PyObject *type, PyObject *arguments, PyObject *keywords) {
  PyObject *greenlet = make_greenlet(type, arguments, keywords);
  uintptr_t main = greenlet != NULL ? greenlet_reader_main_of_new((uintptr_t)greenlet) : 0;
  struct thread_row *row = main != 0 ? claim_row(main) : NULL;
  if (row == NULL) {
    return greenlet;
  }
  if (is_hub(greenlet, arguments)) {
    row->hub = (uintptr_t)greenlet;
    /* Without a hub the main greenlet never waits: it is the caller of whichever runs. */
    change_tasks(python.PySet_Add, main);
  } else if (!is_caller_a_coroutine()) {
    change_tasks(python.PySet_Add, (uintptr_t)greenlet);
  }
  return greenlet;
}

static void forget_and_free(PyObject *object) {
  /* Without a GIL, a collection may run while this waits for the set, and would free the object a
   * second time. */
  python.PyObject_GC_UnTrack(object);
  uintptr_t greenlet = (uintptr_t)object;
  for (size_t i = 0, count = row_count(); i < count; i++) {
    if (threads[i].main == greenlet) {
      free_row(&threads[i]);
    } else if (threads[i].hub == greenlet) {
      threads[i].hub = 0;
    }
  }
  change_tasks(python.PySet_Discard, greenlet);
  free_greenlet(object);
}

static constructor **constructor_of(PyObject *type) {
  return (constructor **)((char *)type + python_layout.type.constructor);
}

/* A subclass copies the constructor, and greenlet.__new__ refuses one whose copy differs. Only a
 * free-threaded build comes here so late that there are any. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the classes. */
static void wrap_constructors(PyObject *type, PyObject *list_subclasses) {
  if (*constructor_of(type) == make_greenlet) {
    *constructor_of(type) = make_and_note;
  }
  PyObject *subclasses = python.PyObject_CallFunctionObjArgs(list_subclasses, type, NULL);
  size_t count = subclasses != NULL ? layout_word(subclasses, python_layout.object.item_count) : 0;
  for (size_t i = 0; i < count; i++) {
    wrap_constructors(python.PyList_GetItem(subclasses, (Py_ssize_t)i), list_subclasses);
  }
  python.Py_DecRef(subclasses);
}

/* Nothing here runs Python code. */
static PyObject *find_type(void) {
  PyObject *module =
      python.PyDict_GetItemString(python.PyImport_GetModuleDict(), "greenlet._greenlet");
  bool is_module = module != NULL && (uintptr_t)python_type_of(module) == python.PyModule_Type;
  PyObject *type =
      is_module ? python.PyDict_GetItemString(python.PyModule_GetDict(module), "greenlet") : NULL;
  bool is_found =
      type != NULL && (uintptr_t)python_type_of(type) == python.PyType_Type &&
      strcmp((const char *)layout_word(type, python_layout.type.name), "greenlet.greenlet") == 0;
  return is_found && greenlet_reader_fits_type((uintptr_t)type) ? type : NULL;
}

bool greenlet_watch_try_to_start(void) {
  static atomic_bool is_started;
  PyObject *type = is_started ? NULL : find_type();
  if (type == NULL || atomic_exchange(&is_started, true)) {
    return false;
  }
  PyObject *list_subclasses =
      python.PyObject_GetAttrString((PyObject *)python.PyType_Type, "__subclasses__");
  tasks = list_subclasses != NULL ? python.PySet_New(NULL) : NULL;
  if (tasks != NULL) {
    python.PyObject_GC_UnTrack(tasks); /* So that gc.get_objects does not show it. */
    destructor **slot = (destructor **)((char *)type + python_layout.type.destructor);
    free_greenlet = *slot;
    *slot = forget_and_free;
    make_greenlet = *constructor_of(type);
    wrap_constructors(type, list_subclasses);
  }
  python.Py_DecRef(list_subclasses);
  python.PyErr_Clear();
  return tasks != NULL;
}

void greenlet_watch_follow_fork(void) {
  if (tasks == NULL) {
    return;
  }
  uintptr_t handle = handle_of_caller();
  for (size_t i = 0, count = row_count(); i < count; i++) {
    if (threads[i].handle != handle) {
      free_row(&threads[i]);
    }
  }
  char room[FORK_ROOM_BYTES];
  struct object_reader reader;
  object_reader_start(&reader, safe_memory_read, room, sizeof(room));
  struct greenlet_thread thread = greenlet_watch_thread(handle);
  uintptr_t current = greenlet_reader_current(&reader, thread.main);
  (void)python.PySet_Clear(tasks);
  if (current != 0 && thread.hub != 0 && current != thread.hub) {
    change_tasks(python.PySet_Add, current);
  }
}
