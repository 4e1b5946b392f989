/* What only Windows's probes have. */
#ifndef PROFPYTHON_SYSTEM_WINDOWS_THREAD_PROBE_H
#define PROFPYTHON_SYSTEM_WINDOWS_THREAD_PROBE_H

#include "runtime/system/thread_probe.h"

/* From here on the probes are of another process's threads. Those are never suspended, since one
 * would stay so if this process were killed. */
void thread_probe_aim_at(uint32_t pid);

#endif
