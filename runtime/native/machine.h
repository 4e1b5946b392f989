/* A thread's registers. */
#ifndef PROFPYTHON_NATIVE_MACHINE_H
#define PROFPYTHON_NATIVE_MACHINE_H

#include <stddef.h>

#include "profiler/format/native_capture.h"
#include "runtime/system/interruption.h"

struct machine_state {
  uintptr_t instruction;
  uintptr_t stack_pointer;
  bool waits_for_thread; /* It is blocked on a lock or a condition. */
  size_t register_count;
  uint64_t registers[NATIVE_MAX_REGISTERS]; /* 0 where unknown. */
};

/* Both are false if the system does not tell. The first is for a signal handler. The second is for
 * the hidden thread, and learns only the instruction and the stack pointer. */
bool machine_state_of_interrupted(const struct interruption *interruption,
                                  struct machine_state *state);
bool machine_state_of_blocked(uint32_t native_id, struct machine_state *state);

#endif
