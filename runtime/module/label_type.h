/* The context manager that profpython.label is built on. All of it needs the GIL. */
#ifndef PROFPYTHON_MODULE_LABEL_TYPE_H
#define PROFPYTHON_MODULE_LABEL_TYPE_H

#include "runtime/module/module_api.h"

/* A new reference to the type, or NULL with an exception set. */
PyObject *label_type_make(void);

/* The module's set_ambient(*names): nests the names, and makes that the label of all in this
 * process that has none of its own. */
PyObject *label_type_set_ambient(PyObject *module, PyObject *names);

#endif
