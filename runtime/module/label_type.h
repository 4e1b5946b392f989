/* The context manager that profpython.label is built on. All of it needs the GIL. */
#ifndef PROFPYTHON_MODULE_LABEL_TYPE_H
#define PROFPYTHON_MODULE_LABEL_TYPE_H

#include "runtime/python/python_api.h"

/* A new reference to the type, or NULL with an exception set. */
PyObject *label_type_make(void);

/* After that: a new reference to the context variable that holds the labels. */
PyObject *label_type_variable(void);

/* The module's set_ambient(*names). It nests the names, and makes the result the ambient label:
 * that of all work in this process that has no label of its own. */
PyObject *label_type_set_ambient(PyObject *module, PyObject *names);

#endif
