/* Recognises a call instruction from its end. */
#ifndef PROFPYTHON_NATIVE_ELF_CALL_SITE_H
#define PROFPYTHON_NATIVE_ELF_CALL_SITE_H

#include "profiler/native/library_file.h"

enum {
  CALL_SITE_BYTES = 8
};

/* `code` is what lies before `address`. Sets `target` for a direct call. */
enum call_site_kind call_site_decode(const uint8_t code[CALL_SITE_BYTES], uint64_t address,
                                     uint64_t *target);

#endif
