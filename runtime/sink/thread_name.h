/* Keeps the stream told of a thread's name: that of its threading.Thread, or for a thread that runs
 * no Python the kernel's. No hook tells of a new name, so it is read again now and then. Needs the
 * sink's lock, and may run in a signal handler. */
#ifndef PROFPYTHON_SINK_THREAD_NAME_H
#define PROFPYTHON_SINK_THREAD_NAME_H

#include "runtime/stream/outbox.h"
#include "runtime/threads/thread_table.h"

/* Call with each observation of the thread. */
void thread_name_update(struct sampled_thread *thread, struct clock_reading now,
                        struct outbox *outbox);

#endif
