#include "runtime/module/module.h"

#include <stdio.h>

#include "runtime/module/finder_source.h"
#include "runtime/module/label_type.h"
#include "runtime/module/run_control.h"
#include "runtime/program_events.h"
#include "runtime/python/frozen_modules.h"

#define MODULE_NAME "_profpython"

enum {
  FOLDER_SIZE = 4096,
  MAX_OBJECT_HEAD_WORDS = 4,
  GIL_NOT_USED = 1,
};

/* What follows the object's head in a PyModuleDef. */
struct module_definition {
  void *for_interpreter[3];
  const char *name;
  const char *documentation;
  Py_ssize_t state_size;
  struct python_method *methods;
  struct python_slot *slots;
  void *state_functions[3];
};

static char package_folder[FOLDER_SIZE];

static PyObject *is_active(PyObject *module, PyObject *unused) {
  (void)module;
  (void)unused;
  return python.PyBool_FromLong(runtime_is_recording());
}

static PyObject *has_duration(PyObject *module, PyObject *unused) {
  (void)module;
  (void)unused;
  const struct run_settings *settings = runtime_settings();
  return python.PyBool_FromLong(settings != NULL && settings->end_us != 0);
}

static PyObject *set_paused(bool is_paused) {
  void *state = python.PyEval_SaveThread();
  run_control_set_paused(is_paused);
  python.PyEval_RestoreThread(state);
  return python_new_reference(python._Py_NoneStruct);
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
  void *state = python.PyEval_SaveThread();
  struct record_bytes answer = run_control_mark(buffer);
  python.PyEval_RestoreThread(state);
  return python.PyUnicode_DecodeFSDefaultAndSize(answer.data, (Py_ssize_t)answer.size);
}

static PyObject *add_source(PyObject *module, PyObject *arguments) {
  (void)module;
  struct record_given_source source;
  if (!python_read_bytes(python.PyTuple_GetItem(arguments, 2), &source.text) ||
      !python_read_bytes(python.PyTuple_GetItem(arguments, 0), &source.path)) {
    return NULL;
  }
  source.first_line = python.PyLong_AsSize_t(python.PyTuple_GetItem(arguments, 1));
  if (python.PyErr_Occurred() != NULL) {
    return NULL;
  }
  void *state = python.PyEval_SaveThread();
  run_control_add_source(&source);
  python.PyEval_RestoreThread(state);
  return python_new_reference(python._Py_NoneStruct);
}

/* Takes over the reference, which may be NULL. */
static bool add_object(PyObject *module, const char *name, PyObject *object) {
  bool is_added = python.PyModule_AddObjectRef(module, name, object) == 0;
  python.Py_DecRef(object);
  return is_added;
}

static int fill_module(PyObject *module) {
  if (python.PyInterpreterState_Get() != python.PyInterpreterState_Main()) {
    python.PyErr_SetString(*python.PyExc_ImportError,
                           MODULE_NAME " serves the main interpreter only");
    return -1;
  }
  bool is_filled =
      add_object(module, "Label", label_type_make()) &&
      add_object(module, "label_variable", label_type_variable()) &&
      add_object(module, "private_folder", python.PyUnicode_DecodeFSDefault(package_folder)) &&
      add_object(module, "max_source_bytes",
                 python.PyLong_FromSize_t(RUN_CONTROL_MAX_SOURCE_BYTES));
  return is_filled ? 0 : -1;
}

static PyObject *define_module(void) {
  static struct python_method methods[] = {
      {"active", is_active, PYTHON_METHOD_NOARGS, NULL},
      {"pause", pause_run, PYTHON_METHOD_NOARGS, NULL},
      {"resume", resume_run, PYTHON_METHOD_NOARGS, NULL},
      {"has_duration", has_duration, PYTHON_METHOD_NOARGS, NULL},
      {"mark", mark_run, PYTHON_METHOD_NOARGS, NULL},
      {"add_source", add_source, PYTHON_METHOD_VARARGS, NULL},
      {"set_ambient", label_type_set_ambient, PYTHON_METHOD_VARARGS, NULL},
      {0},
  };
  static struct python_slot slots[3];
  static uintptr_t
      words[MAX_OBJECT_HEAD_WORDS + sizeof(struct module_definition) / sizeof(uintptr_t)];
  PyObject *definition = (PyObject *)words;
  if (!python_api_load_for_module()) {
    return NULL;
  }
  if (slots[0].value == NULL) {
    slots[0] =
        (struct python_slot){(int)python_layout.module.exec_slot, PYTHON_SLOT_VALUE(fill_module)};
    slots[1] = (struct python_slot){(int)python_layout.module.gil_slot, (void *)GIL_NOT_USED};
    /* The head must be that of a static object. PyModuleDef_Init then sets its type. */
    memcpy(definition, python._Py_NoneStruct, python_layout.object.size);
    struct module_definition body = {.name = MODULE_NAME, .methods = methods, .slots = slots};
    memcpy(python_body_of(definition), &body, sizeof(body));
  }
  return python.PyModuleDef_Init(definition);
}

void module_offer(const char *private_folder) {
  (void)snprintf(package_folder, sizeof(package_folder), "%s", private_folder);
  (void)python.PyImport_AppendInittab(MODULE_NAME, define_module);
}

static void hide_module(void) {
  PyObject *shown = python.PySys_GetObject("builtin_module_names");
  PyObject *names = shown != NULL ? python.PySequence_List(shown) : NULL;
  PyObject *name = names != NULL ? python.PyUnicode_DecodeFSDefault(MODULE_NAME) : NULL;
  Py_ssize_t position = name != NULL ? python.PySequence_Index(names, name) : -1;
  PyObject *rest = position >= 0 && python.PySequence_DelItem(names, position) == 0
                       ? python.PyList_AsTuple(names)
                       : NULL;
  if (rest == NULL || python.PySys_SetObject("builtin_module_names", rest) != 0) {
    python.PyErr_Clear();
  }
  python.Py_DecRef(rest);
  python.Py_DecRef(name);
  python.Py_DecRef(names);
}

void module_finish_offer(void) {
  /* finder.py says why it stands in for one of pytest's modules. */
  static const struct frozen_module finders[] = {{"profpython", true},
                                                 {"_pytest.setupplan", false}};
  hide_module();
  frozen_modules_add(finders, sizeof(finders) / sizeof(finders[0]), finder_source);
}
