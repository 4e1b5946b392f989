/* Tells which code objects are functions that the table of libraries reads a value from. It keeps
 * its answers in memory that all threads share without a lock. May run in a signal handler. */
#ifndef PROFPYTHON_LIBRARIES_KNOWN_CODE_H
#define PROFPYTHON_LIBRARIES_KNOWN_CODE_H

#include <stdatomic.h>

#include "profiler/libraries/known_values.h"
#include "runtime/python/object_reader.h"
#include "runtime/python/raw_stack.h"

enum {
  KNOWN_CODE_SLOTS = 2048
};

/* Each holds a code object's address, and above that the number of its row, if it has one. */
extern _Atomic uint64_t known_code_slots[KNOWN_CODE_SLOTS];

static inline _Atomic uint64_t *known_code_slot(uintptr_t code) {
  return &known_code_slots[(code >> 4 ^ code >> 15) % KNOWN_CODE_SLOTS];
}

/* True if the code has been seen to have no row. This is all that most frames cost. */
static inline bool known_code_is_plain(uintptr_t code) {
  return atomic_load_explicit(known_code_slot(code), memory_order_relaxed) == code;
}

/* The first row with a value for the frame's code, or NULL. */
const struct known_value *known_code_find(struct object_reader *reader, struct raw_frame frame);

/* The same, but false unless the code has been looked up already. It reads nothing. */
bool known_code_recall(uintptr_t code, const struct known_value **row);

/* The next row for the same function, or NULL. */
const struct known_value *known_code_next(const struct known_value *row);

/* Whether any code has been seen from a file that handles requests, as while it was imported. */
bool known_code_has_met_web_framework(void);

/* Call before a code object is freed: another may take its address. */
void known_code_forget(uintptr_t code);

#endif
