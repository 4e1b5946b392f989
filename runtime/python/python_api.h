/* CPython's public API, for the files that call it.
 *
 * Every symbol is weak, so that the code still loads when its interpreter has been removed or
 * replaced, and can say so. Nothing may be called unless python_build_matches(). A symbol that is
 * missing from this list fails the build. */
#ifndef PROFPYTHON_PYTHON_PYTHON_API_H
#define PROFPYTHON_PYTHON_PYTHON_API_H

#include <Python.h>
#include <frameobject.h>

#ifdef __ELF__
#pragma weak PyAsyncGen_Type
#pragma weak PyCFunction_Type
#pragma weak PyCMethod_New
#pragma weak PyCode_Type
#pragma weak PyConfig_Clear
#pragma weak PyConfig_InitPythonConfig
#pragma weak PyConfig_Read
#pragma weak PyConfig_SetBytesArgv
#pragma weak PyConfig_SetBytesString
#pragma weak PyContext_Type
#pragma weak PyCoro_Type
#pragma weak PyDict_GetItemString
#pragma weak PyDict_New
#pragma weak PyDict_SetItemString
#pragma weak PyErr_Clear
#pragma weak PyErr_Occurred
#pragma weak PyEval_GetFrame
#pragma weak PyFrame_GetBack
#pragma weak PyFrame_GetCode
#pragma weak PyFrame_GetLineNumber
#pragma weak PyFrame_Type
#pragma weak PyFunction_Type
#pragma weak PyGILState_GetThisThreadState
#pragma weak PyGen_Type
#pragma weak PyImport_GetModuleDict
#pragma weak PyImport_ImportModule
#pragma weak PyInterpreterState_Get
#pragma weak PyInterpreterState_Head
#pragma weak PyInterpreterState_Main
#pragma weak PyList_Type
#pragma weak PyMethod_Type
#pragma weak PyModule_GetDict
#pragma weak PyModule_Type
#pragma weak PyObject_Call
#pragma weak PyObject_GetAttrString
#pragma weak PySet_Type
#pragma weak PyStatus_Exception
#pragma weak PySys_AddAuditHook
#pragma weak PySys_SetObject
#pragma weak PyTuple_GetItem
#pragma weak PyTuple_New
#pragma weak PyTuple_Type
#pragma weak PyUnicode_AsUTF8
#pragma weak PyUnicode_CompareWithASCIIString
#pragma weak PyUnicode_DecodeFSDefault
#pragma weak PyUnicode_GetLength
#pragma weak PyUnicode_InternFromString
#pragma weak PyUnicode_ReadChar
#pragma weak Py_DecRef
#pragma weak Py_ExitStatusException
#pragma weak Py_GetVersion
#pragma weak Py_IncRef
#pragma weak Py_InitializeFromConfig
#pragma weak Py_IsInitialized
#pragma weak Py_RunMain
#pragma weak _Py_NoneStruct
#if PY_MINOR_VERSION < 12
#pragma weak _PyThreadState_UncheckedGet
#endif
#endif

#endif
