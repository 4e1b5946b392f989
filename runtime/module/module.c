#include "runtime/module/module_api.h"

#include "runtime/module/module.h"

#include "runtime/module/finder_code.h"
#include "runtime/module/label_type.h"
#include "runtime/module/run_control.h"
#include "runtime/program_events.h"
#include "runtime/python/frozen_modules.h"

#define MODULE_NAME "_profpython"

enum {
  FOLDER_SIZE = 4096
};

static char package_folder[FOLDER_SIZE];

static PyObject *is_active(PyObject *module, PyObject *unused) {
  (void)module;
  (void)unused;
  return PyBool_FromLong(runtime_is_recording());
}

static PyObject *set_paused(bool is_paused) {
  PyThreadState *state = PyEval_SaveThread();
  run_control_set_paused(is_paused);
  PyEval_RestoreThread(state);
  return module_new_reference(&_Py_NoneStruct);
}

static PyObject *pause_run(PyObject *module, PyObject *unused) {
  (void)module;
  (void)unused;
  return set_paused(true);
}

static PyObject *resume_run(PyObject *module, PyObject *unused) {
  (void)module;
  (void)unused;
  return set_paused(false);
}

static PyObject *mark_run(PyObject *module, PyObject *unused) {
  (void)module;
  (void)unused;
  char buffer[RUN_CONTROL_BUFFER_BYTES];
  PyThreadState *state = PyEval_SaveThread();
  struct record_bytes answer = run_control_mark(buffer);
  PyEval_RestoreThread(state);
  return PyUnicode_DecodeFSDefaultAndSize(answer.data, (Py_ssize_t)answer.size);
}

static PyObject *add_source(PyObject *module, PyObject *arguments) {
  (void)module;
  struct record_given_source source;
  if (!module_read_bytes(PyTuple_GetItem(arguments, 2), &source.text) ||
      !module_read_bytes(PyTuple_GetItem(arguments, 0), &source.path)) {
    return NULL;
  }
  source.first_line = PyLong_AsSize_t(PyTuple_GetItem(arguments, 1));
  if (PyErr_Occurred() != NULL) {
    return NULL;
  }
  PyThreadState *state = PyEval_SaveThread();
  run_control_add_source(&source);
  PyEval_RestoreThread(state);
  return module_new_reference(&_Py_NoneStruct);
}

/* Takes over the reference, which may be NULL. */
static bool add_object(PyObject *module, const char *name, PyObject *object) {
  bool is_added = PyModule_AddObjectRef(module, name, object) == 0;
  Py_DecRef(object);
  return is_added;
}

static int fill_module(PyObject *module) {
  if (PyInterpreterState_Get() != PyInterpreterState_Main()) {
    PyErr_SetString(PyExc_ImportError, MODULE_NAME " serves the main interpreter only");
    return -1;
  }
  bool is_filled =
      add_object(module, "Label", label_type_make()) &&
      add_object(module, "private_folder", PyUnicode_DecodeFSDefault(package_folder)) &&
      add_object(module, "max_source_bytes", PyLong_FromSize_t(RUN_CONTROL_MAX_SOURCE_BYTES));
  return is_filled ? 0 : -1;
}

static PyObject *define_module(void) {
  static PyMethodDef methods[] = {
      {"active", is_active, METH_NOARGS, "Whether this process is part of a profpython run."},
      {"pause", pause_run, METH_NOARGS, "Stops recording, in every process of the run."},
      {"resume", resume_run, METH_NOARGS, "Starts recording, in every process of the run."},
      {"mark", mark_run, METH_NOARGS, NULL},
      {"add_source", add_source, METH_VARARGS, NULL},
      {"set_ambient", label_type_set_ambient, METH_VARARGS, NULL},
      {0},
  };
  static PyModuleDef_Slot slots[] = {
      {.slot = Py_mod_exec},
#ifdef Py_mod_gil
      {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
      {0},
  };
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = MODULE_NAME,
                                   .m_methods = methods, .m_slots = slots};
  slots[0].value = MODULE_SLOT(fill_module);
  return PyModuleDef_Init(&definition);
}

void module_offer(const char *private_folder) {
  /* finder.py says why it stands in for one of pytest's modules. */
  static const struct frozen_module finders[] = {
      {"profpython", finder_code, sizeof(finder_code), true},
      {"_pytest.setupplan", finder_code, sizeof(finder_code), false},
  };
  (void)snprintf(package_folder, sizeof(package_folder), "%s", private_folder);
  if (PyImport_AppendInittab(MODULE_NAME, define_module) == 0 && MODULE_NEEDS_FINDER) {
    frozen_modules_add(finders, sizeof(finders) / sizeof(finders[0]));
  }
}

void module_hide(void) {
  PyObject *shown = PySys_GetObject("builtin_module_names");
  PyObject *names = shown != NULL ? PySequence_List(shown) : NULL;
  PyObject *name = names != NULL ? PyUnicode_FromString(MODULE_NAME) : NULL;
  Py_ssize_t position = name != NULL ? PySequence_Index(names, name) : -1;
  PyObject *rest =
      position >= 0 && PySequence_DelItem(names, position) == 0 ? PyList_AsTuple(names) : NULL;
  if (rest == NULL || PySys_SetObject("builtin_module_names", rest) != 0) {
    PyErr_Clear();
  }
  Py_DecRef(rest);
  Py_DecRef(name);
  Py_DecRef(names);
}
