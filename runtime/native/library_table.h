/* The libraries of this process. Entries are only ever added, so any thread may read them while
 * another adds, and a fork can keep them. All of this may run in a signal handler. */
#ifndef PROFPYTHON_NATIVE_LIBRARY_TABLE_H
#define PROFPYTHON_NATIVE_LIBRARY_TABLE_H

#include <stdatomic.h>
#include <stddef.h>

#include "profiler/format/native_capture.h"
#include "runtime/native/loader.h"

enum {
  LIBRARY_TABLE_CAPACITY = 4096,
  /* One bit stands for 64 KiB of addresses, and for those a multiple of 16 GiB away. */
  LIBRARY_GRANULE_SHIFT = 16,
  LIBRARY_GRANULE_COUNT = 1 << 18,
  /* Where a number has these bits, it is no address, even with a signature. */
  LIBRARY_NON_ADDRESS_SHIFT = 55,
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

extern atomic_uchar library_granules[LIBRARY_GRANULE_COUNT / 8];

/* Far cheaper, and inline, since it is asked of every word of a stack. It is also true of some
 * addresses near code. */
static inline bool library_table_may_be_code(uint64_t address) {
  uint64_t granule = (address & NATIVE_ADDRESS_MASK) >> LIBRARY_GRANULE_SHIFT;
  unsigned bits = atomic_load_explicit(&library_granules[granule % LIBRARY_GRANULE_COUNT / 8],
                                       memory_order_relaxed);
  return (bits >> granule % 8 & 1) != 0 && granule != 0 &&
         address >> LIBRARY_NON_ADDRESS_SHIFT == 0;
}

/* The path without its folder. */
const char *library_file_name(const struct library *library);

static inline bool library_has(const struct library *library, uint64_t address) {
  return (address & NATIVE_ADDRESS_MASK) - library->loaded.start <
         library->loaded.end - library->loaded.start;
}

#endif
