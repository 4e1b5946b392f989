#include "runtime/module/label_type.h"

#include <stdatomic.h>

#include "runtime/module/label_table.h"
#include "runtime/program_events.h"
#include "runtime/python/label_reader.h"
#include "runtime/system/console.h"
#include "runtime/system/thread_local.h"

/* The body of a profpython.label. It has no state beyond its name, so any number of threads and
 * tasks may be inside one. */
struct label_object {
  PyObject *given_name;
  PyObject *encoded_name; /* The bytes of a name that is not valid Unicode. Otherwise NULL. */
  struct label_name name;
};

/* The body of the context variable's value, made each time that a label is entered. It never
 * changes. */
struct scope {
  struct label_mark mark;
  uint64_t name_hash;
  const struct label *ambient; /* The ambient label when the scope began, or NULL. */
  PyObject *outer;             /* Or NULL. */
};

struct attribute {
  const char *name;
  PyObject *(*get)(PyObject *self, void *closure);
  void *set, *documentation, *closure;
};

/* These last as long as the process, since the sampler may be reading them. */
static PyObject *variable;
static PyObject *scope_type;
static PyObject *no_scope;

static struct label_object *as_label(PyObject *object) {
  return python_body_of(object);
}

static struct scope *as_scope(PyObject *object) {
  return python_body_of(object);
}

static void free_object(PyObject *object) {
  PyObject *type = python_type_of(object);
  ((void (*)(void *))(uintptr_t)python.PyType_GetSlot(type, PYTHON_SLOT_FREE))(object);
  python.Py_DecRef(type);
}

/* Frees outer scopes in a loop, not by recursion: labels that were entered and never left can make
 * a very long chain. A nested call only leaves its outer scope for that loop. */
static void free_scope(PyObject *object) {
  static THREAD_LOCAL PyObject **next_of_loop;
  PyObject *next = as_scope(object)->outer;
  free_object(object);
  if (next_of_loop != NULL) {
    *next_of_loop = next;
    return;
  }
  next_of_loop = &next;
  while (next != NULL) {
    PyObject *outer = next;
    next = NULL;
    python.Py_DecRef(outer);
  }
  next_of_loop = NULL;
}

/* A new reference, or NULL with an exception set. */
static PyObject *current_scope(void) {
  PyObject *value = NULL;
  if (python.PyContextVar_Get(variable, no_scope, &value) != 0) {
    return NULL;
  }
  if (python_type_of(value) != scope_type) {
    python.Py_DecRef(value);
    value = python_new_reference(no_scope);
  }
  return value;
}

static bool set_scope(PyObject *scope) {
  PyObject *token = python.PyContextVar_Set(variable, scope);
  python.Py_DecRef(token);
  return token != NULL;
}

/* The scope's label, moved inside `ambient` if the ambient label has changed since the scope
 * began. */
static const struct label *present_label(const struct scope *scope, const struct label *ambient) {
  return scope->ambient == ambient
             ? scope->mark.label
             : label_table_move(scope->mark.label, scope->ambient ? scope->ambient->depth : 0,
                                ambient);
}

/* A context's layout is private, and can be checked only once a label is in one. */
static void check_first_label(const struct label *label) {
  static const char warning[] = "labels cannot be read in this build of Python";
  static atomic_bool is_checked;
  if (!is_checked && !atomic_exchange(&is_checked, true) && runtime_is_recording() &&
      label_reader_of_thread(safe_memory_read, (uintptr_t)python.PyThreadState_Get()) != label) {
    console_warn(warning, strlen(warning));
  }
}

static bool begin_scope(PyObject *outer, uint64_t name_hash, const struct label *label,
                        const struct label *ambient) {
  PyObject *scope = python.PyType_GenericAlloc(scope_type, 0);
  if (scope == NULL) {
    return false;
  }
  *as_scope(scope) = (struct scope){.mark = {label, ~(uintptr_t)label},
                                    .name_hash = name_hash,
                                    .ambient = ambient,
                                    .outer = python_new_reference(outer)};
  bool is_set = set_scope(scope);
  python.Py_DecRef(scope);
  if (is_set) {
    check_first_label(label);
  }
  return is_set;
}

static PyObject *enter_label(PyObject *self, PyObject *unused) {
  (void)unused;
  struct label_name name = as_label(self)->name;
  const struct label *ambient = label_reader_ambient();
  PyObject *outer = current_scope();
  bool is_entered =
      outer != NULL &&
      begin_scope(outer, name.hash, label_table_nest(present_label(as_scope(outer), ambient), name),
                  ambient);
  python.Py_DecRef(outer);
  return is_entered ? python_new_reference(python._Py_NoneStruct) : NULL;
}

/* Leaves the innermost scope of this name, if there is one. A generator may leave its label out of
 * turn, or in a context that never entered it. */
static PyObject *exit_label(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)arguments;
  (void)count;
  PyObject *innermost = current_scope();
  if (innermost == NULL) {
    return NULL;
  }
  PyObject *scope = innermost;
  while (scope != no_scope && as_scope(scope)->name_hash != as_label(self)->name.hash) {
    scope = as_scope(scope)->outer;
  }
  bool is_left = scope == no_scope || set_scope(as_scope(scope)->outer);
  python.Py_DecRef(innermost);
  return is_left ? python_new_reference(python._Py_NoneStruct) : NULL;
}

/* `name` borrows from `string`, or else from the new reference in `encoded`. */
static bool read_name(PyObject *string, PyObject **encoded, struct label_name *name) {
  if (!python_is_string(string)) {
    python.PyErr_SetString(*python.PyExc_TypeError, "a label's name must be a str");
    return false;
  }
  Py_ssize_t size = 0;
  struct record_bytes text = {.data = python.PyUnicode_AsUTF8AndSize(string, &size)};
  text.size = (size_t)size;
  if (text.data == NULL) {
    python.PyErr_Clear();
    *encoded = python.PyUnicode_AsEncodedString(string, "utf-8", "backslashreplace");
    if (!python_read_bytes(*encoded, &text)) {
      return false;
    }
  }
  *name = label_table_name(text);
  return true;
}

static PyObject *new_label(PyObject *type, PyObject *arguments, PyObject *keywords) {
  if (python.PyTuple_Size(arguments) != 1 || keywords != NULL) {
    python.PyErr_SetString(*python.PyExc_TypeError,
                           "label() takes exactly one positional argument, the name");
    return NULL;
  }
  PyObject *self = python.PyType_GenericAlloc(type, 0);
  if (self == NULL) {
    return NULL;
  }
  struct label_object *label = as_label(self);
  label->given_name = python_new_reference(python.PyTuple_GetItem(arguments, 0));
  if (!read_name(label->given_name, &label->encoded_name, &label->name)) {
    python.Py_DecRef(self);
    return NULL;
  }
  return self;
}

static void free_label(PyObject *self) {
  python.Py_DecRef(as_label(self)->given_name);
  python.Py_DecRef(as_label(self)->encoded_name);
  free_object(self);
}

static PyObject *get_name(PyObject *self, void *unused) {
  (void)unused;
  return python_new_reference(as_label(self)->given_name);
}

static bool make_variable(void) {
  struct python_slot slots[] = {{PYTHON_SLOT_DEALLOC, PYTHON_SLOT_VALUE(free_scope)}, {0}};
  struct python_type_spec spec = {.name = "profpython.Scope",
                                  .size = (int)(python_layout.object.size + sizeof(struct scope)),
                                  .flags = PYTHON_TYPE_DISALLOW_INSTANTIATION,
                                  .slots = slots};
  scope_type = python.PyType_FromSpec(&spec);
  no_scope = scope_type != NULL ? python.PyType_GenericAlloc(scope_type, 0) : NULL;
  variable = no_scope != NULL ? python.PyContextVar_New("profpython.label", NULL) : NULL;
  if (variable != NULL) {
    label_reader_watch((uintptr_t)variable, (uint64_t)python.PyObject_Hash(variable));
  }
  return variable != NULL;
}

PyObject *label_type_make(void) {
  static struct python_method methods[] = {
      {"__enter__", enter_label, PYTHON_METHOD_NOARGS, NULL},
      {"__exit__", (PyObject * (*)(PyObject *, PyObject *))(void (*)(void))exit_label,
       PYTHON_METHOD_FASTCALL, NULL},
      {0},
  };
  static struct attribute attributes[] = {{.name = "name", .get = get_name}, {0}};
  struct python_slot slots[] = {
      {PYTHON_SLOT_NEW, PYTHON_SLOT_VALUE(new_label)},
      {PYTHON_SLOT_DEALLOC, PYTHON_SLOT_VALUE(free_label)},
      {PYTHON_SLOT_METHODS, methods},
      {PYTHON_SLOT_GETSET, attributes},
      {0},
  };
  struct python_type_spec spec = {
      .name = "profpython.Label",
      .size = (int)(python_layout.object.size + sizeof(struct label_object)),
      .flags = PYTHON_TYPE_BASETYPE,
      .slots = slots};
  return variable != NULL || make_variable() ? python.PyType_FromSpec(&spec) : NULL;
}

PyObject *label_type_variable(void) {
  return python_new_reference(variable);
}

PyObject *label_type_set_ambient(PyObject *module, PyObject *names) {
  (void)module;
  const struct label *label = NULL;
  for (Py_ssize_t i = 0; i < python.PyTuple_Size(names); i++) {
    PyObject *encoded = NULL;
    struct label_name name;
    bool is_read = read_name(python.PyTuple_GetItem(names, i), &encoded, &name);
    label = is_read ? label_table_nest_always(label, name) : NULL;
    python.Py_DecRef(encoded);
    if (!is_read) {
      return NULL;
    }
  }
  label_reader_set_ambient(label, (uintptr_t)python.PyThreadState_Get());
  /* A pytest fixture may hold a label of its own open from one test to the next. That label moves
   * inside the new ambient one. */
  PyObject *scope = current_scope();
  bool is_moved = scope == no_scope ||
                  (scope != NULL && begin_scope(as_scope(scope)->outer, as_scope(scope)->name_hash,
                                                present_label(as_scope(scope), label), label));
  python.Py_DecRef(scope);
  return is_moved ? python_new_reference(python._Py_NoneStruct) : NULL;
}
