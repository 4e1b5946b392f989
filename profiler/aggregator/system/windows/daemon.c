#include "profiler/aggregator/system/daemon.h"

#include <windows.h>

#include "profiler/system/run_pipe.h"

/* The aggregator has no console, and so gets no Ctrl-C. It must not show a dialog, as for an empty
 * drive. */
void daemon_prepare(void) {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX);
}

bool daemon_ends_with_container(uint32_t root_pid) {
  (void)root_pid;
  return false;
}
