/* Finds the frames in a copy of a thread's machine stack.
 *
 * It follows the tables that compilers leave for exceptions, and so needs no frame pointers. Past
 * code that has none, such as assembly or what a JIT compiler wrote, it searches the stack for an
 * address that follows a fitting call, and from which the tables unwind further. */
#ifndef PROFPYTHON_NATIVE_UNWINDER_H
#define PROFPYTHON_NATIVE_UNWINDER_H

#include "profiler/format/record.h"
#include "profiler/native/address_space.h"

struct unwinder {
  struct library_store *store;
  const struct address_space *space;
  const struct native_word *words; /* By falling address. */
  size_t word_count;
  struct record_numbers entries; /* As in the record. */
  /* The bytes from a call of the interpreter to the end of its frame, which are the same throughout
   * a process. The unwinder learns the figure, which is 0 until then. */
  uint64_t *entry_reach;
};

struct machine_frame {
  uint64_t instruction; /* In a caller, this lies within the call. */
  uint64_t stack_pointer;
};

/* `registers` are as a process sends them. Gives the innermost frames first, and their count. */
size_t unwinder_run(const struct unwinder *unwinder, const uint64_t registers[NATIVE_MAX_REGISTERS],
                    struct machine_frame *frames, size_t capacity);

#endif
