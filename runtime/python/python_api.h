/* The part of CPython's C API that the runtime uses, declared here so that one build serves every
 * version. Each symbol is looked up by name when the process starts: `python.PyTuple_New(0)`.
 * Nothing may be used unless python_build_open() has found a supported interpreter. */
#ifndef PROFPYTHON_PYTHON_PYTHON_API_H
#define PROFPYTHON_PYTHON_PYTHON_API_H

#include <wchar.h>

#include "profiler/format/record.h"
#include "runtime/python/layout.h"

typedef struct python_object PyObject;
typedef intptr_t Py_ssize_t;

/* What follows has the same layout and values in every supported version. */

struct python_status {
  int type;
  const char *function;
  const char *message;
  int exit_code;
};

/* Room for any version's PyConfig. */
struct python_config {
  _Alignas(uint64_t) char bytes[1024];
};

struct python_method {
  const char *name;
  PyObject *(*function)(PyObject *self, PyObject *arguments);
  int flags;
  const char *documentation;
};

/* Of a type or a module. */
struct python_slot {
  int number;
  void *value;
};

struct python_type_spec {
  const char *name;
  int size;
  int item_size;
  unsigned flags;
  struct python_slot *slots;
};

struct python_allocator {
  void *context;
  void *(*malloc)(void *context, size_t size);
  void *(*calloc)(void *context, size_t count, size_t size);
  void *(*realloc)(void *context, void *pointer, size_t size);
  void (*free)(void *context, void *pointer);
};

enum {
  PYTHON_METHOD_VARARGS = 0x1,
  PYTHON_METHOD_NOARGS = 0x4,
  PYTHON_METHOD_FASTCALL = 0x80,

  PYTHON_TYPE_DISALLOW_INSTANTIATION = 1 << 7,
  PYTHON_TYPE_BASETYPE = 1 << 10,
  PYTHON_TYPE_LONG_SUBCLASS = 1 << 24,
  PYTHON_TYPE_UNICODE_SUBCLASS = 1 << 28,
  PYTHON_TYPE_DICT_SUBCLASS = 1 << 29,
  PYTHON_TYPE_INLINE_VALUES = 1 << 2, /* Since 3.13. */
  PYTHON_TYPE_MANAGED_DICT = 1 << 4,  /* Since 3.11. */

  PYTHON_SLOT_DEALLOC = 52,
  PYTHON_SLOT_METHODS = 64,
  PYTHON_SLOT_NEW = 65,
  PYTHON_SLOT_REPR = 66,
  PYTHON_SLOT_GETSET = 73,
  PYTHON_SLOT_FREE = 74,

  PYTHON_DOMAIN_RAW = 0,
  PYTHON_DOMAIN_MEMORY = 1,
  PYTHON_DOMAIN_OBJECT = 2,

  PYTHON_FILE_INPUT = 257,
};

/* A slot holds a function as a pointer to data, which ISO C allows only by way of an integer. */
#define PYTHON_SLOT_VALUE(function) ((void *)(uintptr_t)(function))

/* The start of a PyHash_FuncDef. */
struct python_hash {
  Py_ssize_t (*of_bytes)(const void *data, Py_ssize_t size);
};

typedef int python_audit_hook(const char *event, PyObject *arguments, void *context);

#define PYTHON_TYPE_TYPE_SUBCLASS (UINT32_C(1) << 31)

/* clang-format off */
/* F(result, name, parameters) is a function, and V(type, name) the address of a variable. */
#define PYTHON_SYMBOLS(F, V) \
  V(uintptr_t, PyAsyncGen_Type) \
  V(uintptr_t, PyCFunction_Type) \
  V(uintptr_t, PyCell_Type) \
  V(uintptr_t, PyCode_Type) \
  V(uintptr_t, PyContext_Type) \
  V(uintptr_t, PyCoro_Type) \
  V(uintptr_t, PyFrame_Type) \
  V(uintptr_t, PyFunction_Type) \
  V(uintptr_t, PyGen_Type) \
  V(uintptr_t, PyList_Type) \
  V(uintptr_t, PyMemberDescr_Type) \
  V(uintptr_t, PyMethod_Type) \
  V(uintptr_t, PyModule_Type) \
  V(uintptr_t, PySet_Type) \
  V(uintptr_t, PyTuple_Type) \
  V(uintptr_t, PyType_Type) \
  V(uintptr_t, _PyRuntime) \
  V(uintptr_t, _Py_HashSecret) \
  V(PyObject *, _Py_FalseStruct) \
  V(PyObject *, _Py_NoneStruct) \
  V(const void **, PyImport_FrozenModules) \
  F(int, PyBytes_AsStringAndSize, (PyObject *, char **, Py_ssize_t *)) \
  F(PyObject *, PyCMethod_New, (struct python_method *, PyObject *, PyObject *, PyObject *)) \
  F(void, PyConfig_Clear, (struct python_config *)) \
  F(void, PyConfig_InitPythonConfig, (struct python_config *)) \
  F(struct python_status, PyConfig_Read, (struct python_config *)) \
  F(struct python_status, PyConfig_SetArgv, (struct python_config *, Py_ssize_t, wchar_t *const *)) \
  F(struct python_status, PyConfig_SetBytesArgv, (struct python_config *, Py_ssize_t, char *const *)) \
  F(struct python_status, PyConfig_SetBytesString, (struct python_config *, void *, const char *)) \
  F(struct python_status, PyConfig_SetString, (struct python_config *, void *, const wchar_t *)) \
  F(PyObject *, PyDict_GetItemString, (PyObject *, const char *)) \
  F(PyObject *, PyDict_New, (void)) \
  F(int, PyDict_SetItemString, (PyObject *, const char *, PyObject *)) \
  F(void, PyErr_Clear, (void)) \
  F(void, PyErr_Fetch, (PyObject **, PyObject **, PyObject **)) \
  F(PyObject *, PyErr_Occurred, (void)) \
  F(void, PyErr_Restore, (PyObject *, PyObject *, PyObject *)) \
  F(PyObject *, PyEval_GetFrame, (void)) \
  F(PyObject *, PyFrame_GetBack, (PyObject *)) \
  F(PyObject *, PyFrame_GetCode, (PyObject *)) \
  F(int, PyFrame_GetLineNumber, (PyObject *)) \
  F(void *, PyGILState_GetThisThreadState, (void)) \
  F(const struct python_hash *, PyHash_GetFuncDef, (void)) \
  F(int, PyImport_AppendInittab, (const char *, PyObject *(*)(void))) \
  F(PyObject *, PyImport_GetModuleDict, (void)) \
  F(PyObject *, PyImport_ImportModule, (const char *)) \
  F(void *, PyInterpreterState_Get, (void)) \
  F(void *, PyInterpreterState_Head, (void)) \
  F(void *, PyInterpreterState_Main, (void)) \
  F(PyObject *, PyList_AsTuple, (PyObject *)) \
  F(PyObject *, PyList_GetItem, (PyObject *, Py_ssize_t)) \
  F(PyObject *, PyLong_FromSize_t, (size_t)) \
  F(PyObject *, PyMarshal_WriteObjectToString, (PyObject *, int)) \
  F(void, PyMem_GetAllocator, (int, struct python_allocator *)) \
  F(void, PyMem_SetAllocator, (int, struct python_allocator *)) \
  F(PyObject *, PyModule_GetDict, (PyObject *)) \
  F(PyObject *, PyObject_Call, (PyObject *, PyObject *, PyObject *)) \
  F(PyObject *, PyObject_CallFunctionObjArgs, (PyObject *, ...)) \
  F(void, PyObject_GC_UnTrack, (void *)) \
  F(PyObject *, PyObject_GetAttrString, (PyObject *, const char *)) \
  F(int, PySequence_DelItem, (PyObject *, Py_ssize_t)) \
  F(Py_ssize_t, PySequence_Index, (PyObject *, PyObject *)) \
  F(PyObject *, PySequence_List, (PyObject *)) \
  F(int, PySet_Add, (PyObject *, PyObject *)) \
  F(int, PySet_Clear, (PyObject *)) \
  F(int, PySet_Discard, (PyObject *, PyObject *)) \
  F(PyObject *, PySet_New, (PyObject *)) \
  F(int, PyStatus_Exception, (struct python_status)) \
  F(struct python_status, PyStatus_NoMemory, (void)) \
  F(int, PySys_AddAuditHook, (python_audit_hook *, void *)) \
  F(PyObject *, PySys_GetObject, (const char *)) \
  F(int, PySys_SetObject, (const char *, PyObject *)) \
  F(void *, PyThreadState_Get, (void)) \
  F(uint64_t, PyThreadState_GetID, (void *)) \
  F(PyObject *, PyTuple_GetItem, (PyObject *, Py_ssize_t)) \
  F(PyObject *, PyTuple_New, (Py_ssize_t)) \
  F(unsigned long, PyType_GetFlags, (PyObject *)) \
  F(void *, PyType_GetSlot, (PyObject *, int)) \
  F(const char *, PyUnicode_AsUTF8AndSize, (PyObject *, Py_ssize_t *)) \
  F(int, PyUnicode_CompareWithASCIIString, (PyObject *, const char *)) \
  F(PyObject *, PyUnicode_DecodeFSDefault, (const char *)) \
  F(Py_ssize_t, PyUnicode_GetLength, (PyObject *)) \
  F(PyObject *, PyUnicode_InternFromString, (const char *)) \
  F(uint32_t, PyUnicode_ReadChar, (PyObject *, Py_ssize_t)) \
  F(PyObject *, Py_BuildValue, (const char *, ...)) \
  F(PyObject *, Py_CompileString, (const char *, const char *, int)) \
  F(void, Py_DecRef, (PyObject *)) \
  F(void, Py_ExitStatusException, (struct python_status)) \
  F(void, Py_IncRef, (PyObject *)) \
  F(struct python_status, Py_InitializeFromConfig, (struct python_config *)) \
  F(int, Py_IsInitialized, (void)) \
  F(int, Py_RunMain, (void)) \
  F(const char *, _PyMem_GetCurrentAllocatorName, (void))

/* Looked up only when the program imports the runtime's module. */
#define PYTHON_MODULE_SYMBOLS(F, V) \
  V(PyObject **, PyExc_ImportError) \
  V(PyObject **, PyExc_TypeError) \
  F(PyObject *, PyBool_FromLong, (long)) \
  F(int, PyContextVar_Get, (PyObject *, PyObject *, PyObject **)) \
  F(PyObject *, PyContextVar_New, (const char *, PyObject *)) \
  F(PyObject *, PyContextVar_Set, (PyObject *, PyObject *)) \
  F(void, PyErr_SetString, (PyObject *, const char *)) \
  F(void, PyEval_RestoreThread, (void *)) \
  F(void *, PyEval_SaveThread, (void)) \
  F(size_t, PyLong_AsSize_t, (PyObject *)) \
  F(PyObject *, PyModuleDef_Init, (void *)) \
  F(int, PyModule_AddObjectRef, (PyObject *, const char *, PyObject *)) \
  F(Py_ssize_t, PyObject_Hash, (PyObject *)) \
  F(Py_ssize_t, PyTuple_Size, (PyObject *)) \
  F(PyObject *, PyType_FromSpec, (struct python_type_spec *)) \
  F(PyObject *, PyType_GenericAlloc, (PyObject *, Py_ssize_t)) \
  F(PyObject *, PyUnicode_AsEncodedString, (PyObject *, const char *, const char *)) \
  F(PyObject *, PyUnicode_DecodeFSDefaultAndSize, (const char *, Py_ssize_t))

/* NULL in the versions that lack them. */
#define PYTHON_OPTIONAL_SYMBOLS(F, V) \
  V(const int *, _Py_tracemalloc_config) \
  F(int, Py_IsFinalizing, (void)) \
  F(int, _Py_IsFinalizing, (void)) \
  F(void *, _PyThreadState_UncheckedGet, (void))

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations. */
#define PYTHON_DECLARE_FUNCTION(result, name, parameters) result (*name) parameters;
#define PYTHON_DECLARE_VARIABLE(type, name) type name;
/* NOLINTEND(bugprone-macro-parentheses) */

struct python_api {
  const char *(*Py_GetVersion)(void);
  PYTHON_SYMBOLS(PYTHON_DECLARE_FUNCTION, PYTHON_DECLARE_VARIABLE)
  PYTHON_MODULE_SYMBOLS(PYTHON_DECLARE_FUNCTION, PYTHON_DECLARE_VARIABLE)
  PYTHON_OPTIONAL_SYMBOLS(PYTHON_DECLARE_FUNCTION, PYTHON_DECLARE_VARIABLE)
};
/* clang-format on */

extern struct python_api python;

/* Looks up Py_GetVersion alone, in `library` as loaded_code_symbol takes it. False if there is no
 * CPython. The other two then look up their lists there, and are false if a symbol is missing. */
bool python_api_open(void *library);
bool python_api_load(void);
bool python_api_load_for_module(void);

/* An address in the machine code of the executable or library that holds the interpreter. */
uintptr_t python_code_address(void);

static inline PyObject *python_type_of(PyObject *object) {
  return (PyObject *)layout_word(object, python_layout.object.type);
}

/* What follows an object's head. */
static inline void *python_body_of(PyObject *object) {
  return (char *)object + python_layout.object.size;
}

static inline bool python_is_string(PyObject *object) {
  return (python.PyType_GetFlags(python_type_of(object)) & PYTHON_TYPE_UNICODE_SUBCLASS) != 0;
}

static inline PyObject *python_new_reference(PyObject *object) {
  python.Py_IncRef(object);
  return object;
}

/* Borrows the content of a bytes object, which may be NULL. False with an exception set. */
static inline bool python_read_bytes(PyObject *object, struct record_bytes *bytes) {
  char *data = NULL;
  Py_ssize_t size = 0;
  bool is_read = object != NULL && python.PyBytes_AsStringAndSize(object, &data, &size) == 0;
  *bytes = (struct record_bytes){data, (size_t)size};
  return is_read;
}

#endif
