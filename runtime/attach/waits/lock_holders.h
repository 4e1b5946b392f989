/* Keeps track of the locks that each thread of the target holds. The holders of shared locks go to
 * the aggregator, since another process's watcher may see who waits for them. */
#ifndef PROFPYTHON_ATTACH_WAITS_LOCK_HOLDERS_H
#define PROFPYTHON_ATTACH_WAITS_LOCK_HOLDERS_H

#include "runtime/attach/waits/lock_reader.h"
#include "runtime/sink/sink.h"

/* For each live thread in each round. It reads a thread that has run, if that is due. */
void lock_holders_update(struct sink *sink, struct sampled_thread *thread, uint64_t now_us);

/* Makes the thread's next update due, if it has run. */
void lock_holders_hasten(const struct sampled_thread *thread);

/* The native id of the only thread that holds this plain lock, or 0. */
uint32_t lock_holders_find(const struct thread_table *threads, uintptr_t lock);

/* As lock_reader_find_awaited, for a thread that is blocked. */
struct python_lock lock_holders_read_awaited(struct sampled_thread *thread, uintptr_t semaphore,
                                             uintptr_t parked_for);

#endif
