/* The libraries of this process. Entries are only ever added, so any thread may read them while
 * another adds, and a fork can keep them. All of this may run in a signal handler. */
#ifndef PROFPYTHON_NATIVE_LIBRARY_TABLE_H
#define PROFPYTHON_NATIVE_LIBRARY_TABLE_H

#include <stdatomic.h>
#include <stddef.h>

#include "profiler/format/native_capture.h"
#include "runtime/native/loader.h"

enum {
  LIBRARY_TABLE_CAPACITY = 4096
};

struct library {
  struct loaded_library loaded;
  enum native_role role;
  uint32_t index;
  atomic_uint rank; /* Of those that have had the same addresses, the highest has them now. */
};

/* Takes in what was loaded since the last time, unless another thread is doing so. */
void library_table_refresh(void);

/* Changes whenever the table does. */
unsigned library_table_version(void);

/* NULL if no library has code there. */
const struct library *library_table_find(uint64_t address);

/* Far cheaper. It is also true of some addresses near code. */
bool library_table_may_be_code(uint64_t address);

/* The path without its folder. */
const char *library_file_name(const struct library *library);

static inline bool library_has(const struct library *library, uint64_t address) {
  return (address & NATIVE_ADDRESS_MASK) - library->loaded.start <
         library->loaded.end - library->loaded.start;
}

#endif
