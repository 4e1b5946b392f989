/* What the kernel tells of another thread of this process. But for the clock, these are for the
 * hidden thread only. */
#ifndef PROFPYTHON_SYSTEM_THREAD_PROBE_H
#define PROFPYTHON_SYSTEM_THREAD_PROBE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/system/interruption.h"

/* In nanoseconds, so that two readings differ if the thread ran at all. 0 if it has ended. */
uint64_t thread_probe_cpu_ns(uint32_t native_id);

/* Each poll of a thread lies between these two. Where the clock is too coarse to show that a thread
 * stood still, as on Windows, it is suspended meanwhile: take no lock then, not even the heap's. */
void thread_probe_hold(uint32_t native_id);
void thread_probe_release(void);

/* Where a thread that is held was stopped. Where threads are not stopped, only its tick clocks. */
struct interruption thread_probe_position(uint32_t native_id);

/* Whether it is on a core or waiting for one. `guess` if that cannot be told. */
bool thread_probe_is_runnable(uint32_t native_id, bool guess);

/* Writes the name that the kernel has for it, not terminated. Returns its size, or 0. */
size_t thread_probe_read_name(uint32_t native_id, char *name, size_t capacity);

/* The address of the lock or condition on which it is blocked. 0 if none, or if that cannot be
 * told. */
uintptr_t thread_probe_wait_address(uint32_t native_id);

/* How long it has waited for a core, in the waits that have ended. False if that cannot be told. */
bool thread_probe_read_queued_us(uint32_t native_id, uint64_t *queued_us);

/* How often the caller has blocked. For any thread, and may run in a signal handler. */
uint64_t thread_probe_own_block_count(void);

/* Closes what was kept open to make the probes cheap. */
void thread_probe_close_files(void);

/* Moves the caller to the thread's core, which takes the thread off it for a moment. */
void thread_probe_take_core(uint32_t native_id);

/* Lets the caller run anywhere again. */
void thread_probe_leave_core(void);

#endif
