/* What only Linux tells of another thread. For the hidden thread only. */
#ifndef PROFPYTHON_SYSTEM_LINUX_THREAD_PROBE_H
#define PROFPYTHON_SYSTEM_LINUX_THREAD_PROBE_H

#include "runtime/system/thread_probe.h"

enum {
  THREAD_PROBE_TEXT_SIZE = 1024
};

/* Its `syscall` file in /proc. */
bool thread_probe_read_system_call(uint32_t native_id, char text[THREAD_PROBE_TEXT_SIZE]);

#endif
