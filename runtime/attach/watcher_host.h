/* What the leader and its watchers need of the system, as processes. */
#ifndef PROFPYTHON_ATTACH_WATCHER_HOST_H
#define PROFPYTHON_ATTACH_WATCHER_HOST_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/attach/watcher.h"

/* From here on, Ctrl-C and its like are requests to stop. Where a watcher is this program started
 * again, it does its work here, and exits. */
void watcher_host_prepare(void);

/* How often the leader can afford to look for new processes. */
uint64_t watcher_host_scan_period_us(void);

/* Sleeps until that time on the monotonic clock. False, at once, after a request to stop. */
bool watcher_host_sleep_until(uint64_t time_us);

/* Calls watcher_run in a new process, which is asked to stop when this one ends. Returns its pid,
 * or 0. */
uint32_t watcher_host_start(const struct watch_order *order);

/* The pid of a watcher that has ended, or 0 if none has. `has_watched` is what watcher_run
 * returned. */
uint32_t watcher_host_reap(bool *has_watched);

void watcher_host_ask_to_stop(uint32_t pid);
void watcher_host_kill(uint32_t pid);

#endif
