#include "runtime/module/label_type.h"

#include "runtime/module/label_table.h"
#include "runtime/python/label_reader.h"

/* A profpython.label. It has no state beyond its name, so any number of threads and tasks may be
 * inside one. */
struct label_object {
  PyObject head;
  PyObject *given_name;
  PyObject *encoded_name; /* The bytes of a name that is not valid Unicode. Otherwise NULL. */
  struct label_name name;
};

/* The value of the context variable, made each time that a label is entered. It never changes. */
struct scope {
  PyObject head;
  struct label_mark mark;
  uint64_t name_hash;
  const struct label *ambient; /* The ambient label when the scope began, or NULL. */
  struct scope *outer;         /* Or NULL. */
};

/* These last as long as the process, since the sampler may be reading them. */
static PyObject *variable;
static PyTypeObject *scope_type;
static struct scope *no_scope;

static void free_object(PyObject *object) {
  PyTypeObject *type = Py_TYPE(object);
  type->tp_free(object);
  Py_DecRef((PyObject *)type);
}

/* Frees outer scopes in a loop, not by recursion: labels that were entered and never left can make
 * a very long chain. */
static void free_scope(PyObject *object) {
  struct scope *outer = ((struct scope *)object)->outer;
  free_object(object);
  while (outer != NULL && Py_REFCNT(&outer->head) == 1) {
    struct scope *next = outer->outer;
    outer->outer = NULL;
    Py_DecRef(&outer->head);
    outer = next;
  }
  Py_DecRef((PyObject *)outer);
}

/* A new reference, or NULL with an exception set. */
static struct scope *current_scope(void) {
  PyObject *value = NULL;
  if (PyContextVar_Get(variable, &no_scope->head, &value) != 0) {
    return NULL;
  }
  if (Py_TYPE(value) != scope_type) {
    Py_DecRef(value);
    value = module_new_reference(&no_scope->head);
  }
  return (struct scope *)value;
}

static bool set_scope(struct scope *scope) {
  PyObject *token = PyContextVar_Set(variable, &scope->head);
  Py_DecRef(token);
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

static bool begin_scope(struct scope *outer, uint64_t name_hash, const struct label *label,
                        const struct label *ambient) {
  struct scope *scope = (struct scope *)PyType_GenericAlloc(scope_type, 0);
  if (scope == NULL) {
    return false;
  }
  scope->mark = (struct label_mark){label, ~(uintptr_t)label};
  scope->name_hash = name_hash;
  scope->ambient = ambient;
  scope->outer = (struct scope *)module_new_reference(&outer->head);
  bool is_set = set_scope(scope);
  Py_DecRef(&scope->head);
  return is_set;
}

static PyObject *enter_label(PyObject *self, PyObject *unused) {
  (void)unused;
  struct label_name name = ((struct label_object *)self)->name;
  const struct label *ambient = label_reader_ambient();
  struct scope *outer = current_scope();
  bool is_entered =
      outer != NULL &&
      begin_scope(outer, name.hash, label_table_nest(present_label(outer, ambient), name), ambient);
  Py_DecRef((PyObject *)outer);
  return is_entered ? module_new_reference(&_Py_NoneStruct) : NULL;
}

/* Leaves the innermost scope of this name, if there is one. A generator may leave its label out of
 * turn, or in a context that never entered it. */
static PyObject *exit_label(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
  (void)arguments;
  (void)count;
  struct scope *innermost = current_scope();
  if (innermost == NULL) {
    return NULL;
  }
  struct scope *scope = innermost;
  while (scope != no_scope && scope->name_hash != ((struct label_object *)self)->name.hash) {
    scope = scope->outer;
  }
  bool is_left = scope == no_scope || set_scope(scope->outer);
  Py_DecRef(&innermost->head);
  return is_left ? module_new_reference(&_Py_NoneStruct) : NULL;
}

/* `name` borrows from `string`, or else from the new reference in `encoded`. */
static bool read_name(PyObject *string, PyObject **encoded, struct label_name *name) {
  if (!PyUnicode_Check(string)) {
    PyErr_SetString(PyExc_TypeError, "a label's name must be a str");
    return false;
  }
  Py_ssize_t size = 0;
  struct record_bytes text = {.data = PyUnicode_AsUTF8AndSize(string, &size)};
  text.size = (size_t)size;
  if (text.data == NULL) {
    PyErr_Clear();
    *encoded = PyUnicode_AsEncodedString(string, "utf-8", "backslashreplace");
    if (!module_read_bytes(*encoded, &text)) {
      return false;
    }
  }
  *name = label_table_name(text);
  return true;
}

static PyObject *new_label(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  if (PyTuple_Size(arguments) != 1 || keywords != NULL) {
    PyErr_SetString(PyExc_TypeError, "label() takes exactly one positional argument, the name");
    return NULL;
  }
  struct label_object *label = (struct label_object *)type->tp_alloc(type, 0);
  if (label == NULL) {
    return NULL;
  }
  label->given_name = module_new_reference(PyTuple_GetItem(arguments, 0));
  if (!read_name(label->given_name, &label->encoded_name, &label->name)) {
    Py_DecRef(&label->head);
    return NULL;
  }
  return &label->head;
}

static void free_label(PyObject *self) {
  Py_DecRef(((struct label_object *)self)->given_name);
  Py_DecRef(((struct label_object *)self)->encoded_name);
  free_object(self);
}

static PyObject *get_name(PyObject *self, void *unused) {
  (void)unused;
  return module_new_reference(((struct label_object *)self)->given_name);
}

static bool make_variable(void) {
  PyType_Slot slots[] = {{Py_tp_dealloc, MODULE_SLOT(free_scope)}, {0}};
  PyType_Spec spec = {.name = "profpython.Scope",
                      .basicsize = sizeof(struct scope),
                      .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                      .slots = slots};
  scope_type = (PyTypeObject *)PyType_FromSpec(&spec);
  no_scope = scope_type != NULL ? (struct scope *)PyType_GenericAlloc(scope_type, 0) : NULL;
  variable = no_scope != NULL ? PyContextVar_New("profpython.label", NULL) : NULL;
  if (variable != NULL) {
    label_reader_watch((uintptr_t)variable);
  }
  return variable != NULL;
}

PyObject *label_type_make(void) {
  static PyMethodDef methods[] = {
      {"__enter__", enter_label, METH_NOARGS, NULL},
      {"__exit__", (PyCFunction)(void (*)(void))exit_label, METH_FASTCALL, NULL},
      {0},
  };
  static PyGetSetDef attributes[] = {{.name = "name", .get = get_name}, {0}};
  PyType_Slot slots[] = {
      {Py_tp_new, MODULE_SLOT(new_label)},
      {Py_tp_dealloc, MODULE_SLOT(free_label)},
      {Py_tp_methods, methods},
      {Py_tp_getset, attributes},
      {0},
  };
  PyType_Spec spec = {.name = "profpython.Label",
                      .basicsize = sizeof(struct label_object),
                      .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                      .slots = slots};
  return variable != NULL || make_variable() ? PyType_FromSpec(&spec) : NULL;
}

PyObject *label_type_set_ambient(PyObject *module, PyObject *names) {
  (void)module;
  const struct label *label = NULL;
  for (Py_ssize_t i = 0; i < PyTuple_Size(names); i++) {
    PyObject *encoded = NULL;
    struct label_name name;
    bool is_read = read_name(PyTuple_GetItem(names, i), &encoded, &name);
    label = is_read ? label_table_nest_always(label, name) : NULL;
    Py_DecRef(encoded);
    if (!is_read) {
      return NULL;
    }
  }
  label_reader_set_ambient(label, (uintptr_t)PyThreadState_Get());
  /* A pytest fixture may hold a label of its own open from one test to the next. That label moves
   * inside the new ambient one. */
  struct scope *scope = current_scope();
  bool is_moved = scope == no_scope ||
                  (scope != NULL &&
                   begin_scope(scope->outer, scope->name_hash, present_label(scope, label), label));
  Py_DecRef((PyObject *)scope);
  return is_moved ? module_new_reference(&_Py_NoneStruct) : NULL;
}
