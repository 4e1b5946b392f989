/* What a process tells the aggregator of a thread's machine stack, for it to unwind. Both ends are
 * on one machine, so these travel as they lie in memory. */
#ifndef PROFPYTHON_FORMAT_NATIVE_CAPTURE_H
#define PROFPYTHON_FORMAT_NATIVE_CAPTURE_H

#include <stdint.h>

enum {
  NATIVE_MAX_REGISTERS = 33, /* In DWARF's order. The last two on ARM are sp and pc. */
  NATIVE_MAX_WORDS = 4096,
  NATIVE_MAX_ENTRIES = 256,
  NATIVE_ENTRY_WIDTH = 2, /* address, count of Python frames outside it */
  /* Each lane remembers the last stack sent on it, so that the next sends only what differs. */
  NATIVE_LANE_COUNT = 32,
  /* A hash of this many bytes at the start of a library tells whether a file is the one that was
   * loaded. */
  NATIVE_FINGERPRINT_BYTES = 1024,
};

/* Leaves out the signature that ARM may put in a return address. */
#define NATIVE_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

/* A word of the stack that points at code, or further up the stack. An unwinder needs no other. */
struct native_word {
  uint64_t address;
  uint64_t value;
};

enum native_role {
  NATIVE_ROLE_LIBRARY = 0,
  NATIVE_ROLE_INTERPRETER = 1,
  NATIVE_ROLE_PROFILER = 2,
  NATIVE_ROLE_RUNTIME = 3, /* The C or C++ library, which starts threads for others. */
};

#endif
