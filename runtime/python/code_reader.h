/* Reads code objects and their strings. Needs no GIL, and survives a wrong address, but no code
 * object may be freed meanwhile. What it returns holds for as long as the code object lives. */
#ifndef PROFPYTHON_PYTHON_CODE_READER_H
#define PROFPYTHON_PYTHON_CODE_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/python/layout.h"

struct code_info {
  uintptr_t address;
  uintptr_t name; /* This and `file` are string objects, for code_reader_text. */
  uintptr_t file;
  uintptr_t line_table;
  uint32_t line_table_size;
  uint32_t bytecode_size;
  uint32_t prologue_size;
  int32_t first_line;
};

enum {
  CODE_LINE_HIDDEN = -1,  /* The interpreter's own tracebacks leave such a frame out. */
  CODE_LINE_FOREIGN = -2, /* The instruction is not one of this code's. */
};

/* False if there is no code object at `address`. */
bool code_reader_describe(uintptr_t address, struct code_info *code);

/* The line of a raw frame's instruction, or one of the values above. */
int32_t code_reader_line(const struct code_info *code, uintptr_t instruction);

/* How many bytes of the code's bytecode come before a raw frame's instruction. */
size_t code_reader_offset(const struct code_info *code, uintptr_t instruction);

/* What a raw frame's instruction calls. The interpreter specialises a call that runs often, and its
 * opcode then tells. May run in a signal handler. */
enum opcode_kind code_reader_opcode_kind(uintptr_t code, uintptr_t instruction);

/* Writes as much of the string as fits, as UTF-8 and not terminated. Escaped bytes of a file name
 * become those bytes again. */
bool code_reader_text(uintptr_t string, char *text, size_t capacity, size_t *size);

#endif
