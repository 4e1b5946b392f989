/* The rest of CPython's public API that this folder calls, weak for the reason that python_api.h
 * gives. Include it first. Private to this folder. */
#ifndef PROFPYTHON_MODULE_MODULE_API_H
#define PROFPYTHON_MODULE_MODULE_API_H

#define PY_SSIZE_T_CLEAN

#include "runtime/python/python_api.h"

#ifdef __ELF__
#pragma weak PyBool_FromLong
#pragma weak PyBytes_AsStringAndSize
#pragma weak PyContextVar_Get
#pragma weak PyContextVar_New
#pragma weak PyContextVar_Set
#pragma weak PyErr_Occurred
#pragma weak PyErr_SetString
#pragma weak PyEval_RestoreThread
#pragma weak PyEval_SaveThread
#pragma weak PyExc_ImportError
#pragma weak PyExc_TypeError
#pragma weak PyImport_AppendInittab
#pragma weak PyInterpreterState_Get
#pragma weak PyList_AsTuple
#pragma weak PyLong_AsSize_t
#pragma weak PyLong_FromSize_t
#pragma weak PyModuleDef_Init
#pragma weak PyModule_AddObjectRef
#pragma weak PyObject_Free
#pragma weak PySequence_DelItem
#pragma weak PySequence_Index
#pragma weak PySequence_List
#pragma weak PySys_GetObject
#pragma weak PyThreadState_Get
#pragma weak PyTuple_Size
#pragma weak PyType_FromSpec
#pragma weak PyType_GenericAlloc
#pragma weak PyUnicode_AsEncodedString
#pragma weak PyUnicode_AsUTF8AndSize
#pragma weak PyUnicode_DecodeFSDefaultAndSize
#pragma weak PyUnicode_FromString
#endif

#include <stdbool.h>

#include "profiler/format/record.h"

/* A slot holds a function as a pointer to data, which ISO C allows only by way of an integer. */
#define MODULE_SLOT(function) ((void *)(uintptr_t)(function))

static inline PyObject *module_new_reference(PyObject *object) {
  Py_IncRef(object);
  return object;
}

/* Borrows the content of a bytes object. False with an exception set. */
static inline bool module_read_bytes(PyObject *object, struct record_bytes *bytes) {
  char *data = NULL;
  Py_ssize_t size = 0;
  bool is_read = object != NULL && PyBytes_AsStringAndSize(object, &data, &size) == 0;
  *bytes = (struct record_bytes){data, (size_t)size};
  return is_read;
}

#endif
