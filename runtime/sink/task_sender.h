/* Turns what is known of pools' tasks and submissions into records. Its user holds the sink's lock.
 */
#ifndef PROFPYTHON_SINK_TASK_SENDER_H
#define PROFPYTHON_SINK_TASK_SENDER_H

#include "runtime/stream/stream.h"
#include "runtime/threads/thread_table.h"

/* The process's latest submissions, which were all made at one place. Starts zeroed. */
struct submission_series {
  uint64_t place; /* A hash, or 0 if the next submission must be read afresh. */
  struct record_pipe_submission unsent;
};

void task_sender_send(struct stream *stream, struct sampled_thread *thread,
                      const struct worker_report *report);

/* Sends what is unsent. The series may go on. */
void task_sender_flush(struct outbox *outbox, struct submission_series *series);

#endif
