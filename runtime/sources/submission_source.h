/* Sees a thread submit a job to a pool. Every pool makes a lock for the job's future or result, so
 * the allocator of the interpreter's two types of lock is wrapped. Any other new lock costs a look
 * at six frames. */
#ifndef PROFPYTHON_SOURCES_SUBMISSION_SOURCE_H
#define PROFPYTHON_SOURCES_SUBMISSION_SOURCE_H

#include "runtime/pools/job_table.h"
#include "runtime/sink/sink.h"

/* How the source reaches the present recording. */
struct submission_access {
  struct sampled_thread *(*own_thread)(void);
  /* Takes the sink's lock, unless it gives NULL. */
  struct sink *(*enter)(struct job_table **jobs);
};

/* Call once, with the GIL. */
void submission_source_start(struct submission_access access);

/* False until the program has imported `threading`, as all pools do. May run in a signal handler.
 */
bool submission_source_may_have_pools(void);

#endif
