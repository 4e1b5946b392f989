/* Reads memory of this process that may have been freed. It fails instead of faulting, without a
 * handler for SIGSEGV, which would collide with faulthandler. May run in a signal handler. */
#ifndef PROFPYTHON_SYSTEM_SAFE_MEMORY_H
#define PROFPYTHON_SYSTEM_SAFE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef bool memory_reader(void *copy, uintptr_t address, size_t size);

bool safe_memory_read(void *copy, uintptr_t address, size_t size);

/* Several times cheaper, for an address that may be wrong but that no other thread is freeing. */
bool safe_memory_read_steady(void *copy, uintptr_t address, size_t size);

/* 0 on failure. */
uintptr_t safe_memory_read_word(uintptr_t address);

#endif
