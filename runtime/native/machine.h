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

/* What a hook knows of the call that it passes on, which is enough to unwind from there. */
struct call_site_state {
  uintptr_t function; /* The one that it stands in for. */
  void *const
      *frame; /* Its own frame record: the caller's frame pointer, and the return address. */
  uintptr_t caller_stack_pointer;
};

/* All are false if the system does not tell. The first is for a signal handler. The second is for
 * the hidden thread, and learns only the instruction and the stack pointer. The third gives the
 * state on entry to the function, as if the hook's caller had called it. */
bool machine_state_of_interrupted(const struct interruption *interruption,
                                  struct machine_state *state);
bool machine_state_of_blocked(uint32_t native_id, struct machine_state *state);
bool machine_state_of_call(const struct call_site_state *site, struct machine_state *state);

#endif
