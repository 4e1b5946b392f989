/* Where a timer has interrupted the calling thread. It holds only while the handler runs. */
#ifndef PROFPYTHON_SYSTEM_INTERRUPTION_H
#define PROFPYTHON_SYSTEM_INTERRUPTION_H

#include <stdbool.h>
#include <stdint.h>

struct interruption {
  uintptr_t instruction; /* The next one in the program's own code; 0 if that is unknown. */
  bool was_in_kernel;
  uint64_t tick_ns;   /* How long ticks have found the thread running; 0 if unknown. */
  uint64_t kernel_ns; /* The part of that in the kernel. */
  void *registers;    /* In the system's own form, or NULL. */
};

#endif
