/* CPython's private structures, from its own headers, and the fields that moved between versions.
 * Include it first. Private to this folder. */
#ifndef PROFPYTHON_PYTHON_PYTHON_INTERNALS_H
#define PROFPYTHON_PYTHON_PYTHON_INTERNALS_H

#define Py_BUILD_CORE_MODULE 1

#include "runtime/python/python_api.h"

#define PYTHON_SINCE(minor) (PY_MINOR_VERSION >= (minor))

#include <internal/pycore_interp.h>
#include <internal/pycore_pystate.h>
#include <internal/pycore_runtime.h>
#if PYTHON_SINCE(14)
#include <internal/pycore_audit.h>
#include <internal/pycore_interpframe_structs.h>
#elif PYTHON_SINCE(11)
#include <internal/pycore_frame.h>
#endif

#ifdef __ELF__
#pragma weak _PyRuntime
#endif

#if PYTHON_SINCE(11)
#define INTERPRETER_FIRST_THREAD threads.head
#define CODE_NAME co_qualname
#define CODE_NAME_ATTRIBUTE "co_qualname"
#else
#define INTERPRETER_FIRST_THREAD tstate_head
#define CODE_NAME co_name
#define CODE_NAME_ATTRIBUTE "co_name"
#endif

#if PYTHON_SINCE(12)
#define RUNTIME_FIRST_AUDIT_HOOK audit_hooks.head
#else
#define RUNTIME_FIRST_AUDIT_HOOK audit_hook_head
#endif

#if PYTHON_SINCE(13)
#define FRAME_CODE f_executable
#define FRAME_INSTRUCTION instr_ptr
#else
#define FRAME_CODE f_code
#define FRAME_INSTRUCTION prev_instr
#endif

/* Since 3.14 a frame's references have flags in their lowest bits. */
static inline uintptr_t python_untag(uintptr_t reference) {
  return reference & ~(uintptr_t)3;
}

#endif
