#include "runtime/python/python_internals.h"

#include "runtime/python/call_kind.h"

#include <opcode.h>

#include "runtime/system/safe_memory.h"

static const uint8_t kinds[UINT8_MAX + 1] = {
    [CALL_FUNCTION_EX] = CALL_KIND_ANY,
    [IMPORT_NAME] = CALL_KIND_ANY,
#if PYTHON_SINCE(12)
    [CALL] = CALL_KIND_ANY,
    [INSTRUMENTED_CALL] = CALL_KIND_ANY,
    [INSTRUMENTED_CALL_FUNCTION_EX] = CALL_KIND_ANY,
    [CALL_BUILTIN_CLASS] = CALL_KIND_C,
    [CALL_BUILTIN_FAST_WITH_KEYWORDS] = CALL_KIND_C,
    [CALL_METHOD_DESCRIPTOR_FAST_WITH_KEYWORDS] = CALL_KIND_C,
#endif
#if PYTHON_SINCE(15)
    [CALL_EX_NON_PY_GENERAL] = CALL_KIND_ANY,
#endif
#if PYTHON_SINCE(14)
    [CALL_KW_NON_PY] = CALL_KIND_ANY,
#endif
#if PYTHON_SINCE(13)
    [CALL_KW] = CALL_KIND_ANY,
    [INSTRUMENTED_CALL_KW] = CALL_KIND_ANY,
    [CALL_NON_PY_GENERAL] = CALL_KIND_ANY, /* Such as a class with an __init__. */
    [CALL_BUILTIN_FAST] = CALL_KIND_C,
    [CALL_BUILTIN_O] = CALL_KIND_C,
    [CALL_METHOD_DESCRIPTOR_FAST] = CALL_KIND_C,
    [CALL_METHOD_DESCRIPTOR_NOARGS] = CALL_KIND_C,
    [CALL_METHOD_DESCRIPTOR_O] = CALL_KIND_C,
#elif PYTHON_SINCE(12)
    [CALL_NO_KW_BUILTIN_FAST] = CALL_KIND_C,
    [CALL_NO_KW_BUILTIN_O] = CALL_KIND_C,
    [CALL_NO_KW_METHOD_DESCRIPTOR_FAST] = CALL_KIND_C,
    [CALL_NO_KW_METHOD_DESCRIPTOR_NOARGS] = CALL_KIND_C,
    [CALL_NO_KW_METHOD_DESCRIPTOR_O] = CALL_KIND_C,
#elif PYTHON_SINCE(11)
    [CALL] = CALL_KIND_ANY,
    [CALL_ADAPTIVE] = CALL_KIND_ANY,
    [PRECALL_BUILTIN_CLASS] = CALL_KIND_C,
    [PRECALL_BUILTIN_FAST_WITH_KEYWORDS] = CALL_KIND_C,
    [PRECALL_METHOD_DESCRIPTOR_FAST_WITH_KEYWORDS] = CALL_KIND_C,
    [PRECALL_NO_KW_BUILTIN_FAST] = CALL_KIND_C,
    [PRECALL_NO_KW_BUILTIN_O] = CALL_KIND_C,
    [PRECALL_NO_KW_METHOD_DESCRIPTOR_FAST] = CALL_KIND_C,
    [PRECALL_NO_KW_METHOD_DESCRIPTOR_NOARGS] = CALL_KIND_C,
    [PRECALL_NO_KW_METHOD_DESCRIPTOR_O] = CALL_KIND_C,
#else
    [CALL_FUNCTION] = CALL_KIND_ANY,    [CALL_FUNCTION_KW] = CALL_KIND_ANY,
    [CALL_METHOD] = CALL_KIND_ANY,
#endif
};

static uintptr_t find_instruction(struct raw_frame frame) {
#if PYTHON_SINCE(11)
  return frame.instruction;
#else
  uintptr_t bytecode = safe_memory_read_word(frame.code + offsetof(PyCodeObject, co_code));
  return bytecode + offsetof(PyBytesObject, ob_sval) + frame.instruction;
#endif
}

enum call_kind call_kind_of(struct raw_frame frame) {
  uint8_t opcode;
  bool is_read = safe_memory_read_steady(&opcode, find_instruction(frame), sizeof(opcode));
  return is_read ? kinds[opcode] : CALL_KIND_NONE;
}
