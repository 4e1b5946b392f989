#include "runtime/python/python_internals.h"

#include "runtime/python/python_events.h"

#include "runtime/system/safe_memory.h"

static void (*code_free_callback)(uintptr_t code);
static void (*fork_callback)(void);
static destructor free_code;

static void announce_and_free_code(PyObject *code) {
  code_free_callback((uintptr_t)code);
  free_code(code);
}

/* Wraps the code type's destructor. From 3.12 on a code watcher would do, but an interpreter allows
 * only a few, and each watches that interpreter alone. */
void python_events_on_code_free(void (*callback)(uintptr_t code)) {
  code_free_callback = callback;
  free_code = PyCode_Type.tp_dealloc;
  PyCode_Type.tp_dealloc = announce_and_free_code;
}

static PyObject *announce_fork(PyObject *self, PyObject *unused) {
  (void)self;
  (void)unused;
  fork_callback();
  Py_IncRef(&_Py_NoneStruct);
  return &_Py_NoneStruct;
}

bool python_events_on_fork(void (*callback)(void)) {
  static PyMethodDef method = {
      .ml_name = "profpython", .ml_meth = announce_fork, .ml_flags = METH_NOARGS};
  fork_callback = callback;

  PyObject *module = PyImport_ImportModule("posix");
  PyObject *enrol = module != NULL ? PyObject_GetAttrString(module, "register_at_fork") : NULL;
  PyObject *hook = PyCMethod_New(&method, NULL, NULL, NULL);
  PyObject *arguments = PyTuple_New(0);
  PyObject *keywords = PyDict_New();
  PyObject *result = NULL;
  if (enrol != NULL && hook != NULL && arguments != NULL && keywords != NULL &&
      PyDict_SetItemString(keywords, "after_in_child", hook) == 0) {
    result = PyObject_Call(enrol, arguments, keywords);
  }

  PyObject *owned[] = {result, keywords, arguments, hook, enrol, module};
  for (size_t i = 0; i < sizeof(owned) / sizeof(owned[0]); i++) {
    Py_DecRef(owned[i]);
  }
  PyErr_Clear();
  return result != NULL;
}

void python_events_remove_audit_hook(const void *context) {
  /* If a patch release has moved the list, this finds no such entry, and the hook stays. */
  _Py_AuditHookEntry **head = &_PyRuntime.RUNTIME_FIRST_AUDIT_HOOK;
  _Py_AuditHookEntry *entry = (_Py_AuditHookEntry *)safe_memory_read_word((uintptr_t)head);
  _Py_AuditHookEntry copy;
  if (safe_memory_read(&copy, (uintptr_t)entry, sizeof(copy)) && copy.userData == context) {
    /* The entry is not freed: the caller may be that very hook. */
    *head = copy.next;
  }
}
