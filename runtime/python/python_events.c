#include "runtime/python/python_events.h"

#include "runtime/python/python_api.h"
#include "runtime/system/safe_memory.h"

enum {
  MAX_MOVE_BYTES = 1024 /* How far a patch release may have moved the list of audit hooks. */
};

struct audit_hook_entry {
  uintptr_t next;
  python_audit_hook *hook;
  const void *context;
};

static void (*code_free_callback)(uintptr_t code);
static void (*fork_callback)(void);
static void (*free_code)(PyObject *code);

static void announce_and_free_code(PyObject *code) {
  code_free_callback((uintptr_t)code);
  free_code(code);
}

/* Wraps the code type's destructor. From 3.12 on a code watcher would do, but an interpreter allows
 * only a few, and each watches that interpreter alone. */
void python_events_on_code_free(void (*callback)(uintptr_t code)) {
  code_free_callback = callback;
  void (**destructor)(PyObject *) = (void *)(python.PyCode_Type + python_layout.type.destructor);
  free_code = *destructor;
  *destructor = announce_and_free_code;
}

static PyObject *announce_fork(PyObject *self, PyObject *unused) {
  (void)self;
  (void)unused;
  fork_callback();
  return python_new_reference(python._Py_NoneStruct);
}

bool python_events_on_fork(void (*callback)(void)) {
  static struct python_method method = {"profpython", announce_fork, PYTHON_METHOD_NOARGS, NULL};
  fork_callback = callback;

  PyObject *module = python.PyImport_ImportModule("posix");
  PyObject *enrol =
      module != NULL ? python.PyObject_GetAttrString(module, "register_at_fork") : NULL;
  PyObject *hook = python.PyCMethod_New(&method, NULL, NULL, NULL);
  PyObject *arguments = python.PyTuple_New(0);
  PyObject *keywords = python.PyDict_New();
  PyObject *result = NULL;
  if (enrol != NULL && hook != NULL && arguments != NULL && keywords != NULL &&
      python.PyDict_SetItemString(keywords, "after_in_child", hook) == 0) {
    result = python.PyObject_Call(enrol, arguments, keywords);
  }

  PyObject *owned[] = {result, keywords, arguments, hook, enrol, module};
  for (size_t i = 0; i < sizeof(owned) / sizeof(owned[0]); i++) {
    python.Py_DecRef(owned[i]);
  }
  python.PyErr_Clear();
  return result != NULL;
}

static bool remove_first_hook(uintptr_t list, const void *context) {
  struct audit_hook_entry entry;
  if (!safe_memory_read(&entry, safe_memory_read_word(list), sizeof(entry)) ||
      entry.context != context) {
    return false;
  }
  /* The entry is not freed: the caller may be that very hook. */
  *(uintptr_t *)list = entry.next;
  return true;
}

void python_events_remove_audit_hook(const void *context) {
  uintptr_t expected = python._PyRuntime + python_layout.runtime.audit_hooks;
  for (size_t move = 0; move <= MAX_MOVE_BYTES; move += sizeof(uintptr_t)) {
    if (remove_first_hook(expected + move, context) ||
        remove_first_hook(expected - move, context)) {
      return;
    }
  }
}
