/* The little that is read from instructions, for code that has no tables to unwind it by. */
#ifndef PROFPYTHON_NATIVE_ELF_MACHINE_CODE_H
#define PROFPYTHON_NATIVE_ELF_MACHINE_CODE_H

#include <stddef.h>

#include "profiler/native/library_file.h"

enum {
  MACHINE_CODE_CALL_BYTES = 8,
  MACHINE_CODE_PROLOGUE_BYTES = 128,
};

/* `code` is what lies before `address`. Sets `target` for a direct call. */
enum call_site_kind machine_code_find_call(const uint8_t code[MACHINE_CODE_CALL_BYTES],
                                           uint64_t address, uint64_t *target);

/* From the start of a function, as far as it has run: see library_file_guess_frame. */
struct frame_formula machine_code_guess_frame(const uint8_t *code, size_t size);

#endif
