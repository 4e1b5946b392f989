/* Where the machine code of the loaded programs and libraries lies. Not for a signal handler. */
#ifndef PROFPYTHON_SYSTEM_LOADED_CODE_H
#define PROFPYTHON_SYSTEM_LOADED_CODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  LOADED_CODE_MAX_SYSTEM_RANGES = 4
};

struct code_range {
  uintptr_t start;
  size_t size;
};

static inline bool code_range_has(struct code_range range, uintptr_t address) {
  return address - range.start < range.size;
}

/* Of the file that holds this address. Empty if there is none. */
struct code_range loaded_code_find(uintptr_t address);

/* Of what works for any caller: the C library, the loader, and the like. Leaves the rest empty. */
void loaded_code_of_system(struct code_range ranges[LOADED_CODE_MAX_SYSTEM_RANGES]);

/* The address of an exported symbol, or NULL. `library` is the system's handle. On Linux it may be
 * NULL, for the program and all that it is linked with. */
void *loaded_code_symbol(void *library, const char *name);

#endif
