/* What the leader and its watchers need of the system, as processes. */
#ifndef PROFPYTHON_ATTACH_WATCHER_HOST_H
#define PROFPYTHON_ATTACH_WATCHER_HOST_H

#include <stdbool.h>
#include <stdint.h>

/* NULL, or why this system cannot attach. From here on, Ctrl-C and its like are requests to stop.
 */
const char *watcher_host_prepare(void);

/* Sleeps until that time on the monotonic clock. False, at once, after a request to stop. */
bool watcher_host_sleep_until(uint64_t time_us);

/* Runs `watch` in a new process, which is asked to stop when this one ends. Returns its pid, or 0.
 */
uint32_t watcher_host_start(bool (*watch)(const void *context), const void *context);

/* The pid of a watcher that has ended, or 0 if none has. `has_watched` is what `watch` returned. */
uint32_t watcher_host_reap(bool *has_watched);

void watcher_host_ask_to_stop(uint32_t pid);
void watcher_host_kill(uint32_t pid);

#endif
