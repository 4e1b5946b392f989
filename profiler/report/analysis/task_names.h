/* Names a worker after the task or actor on which it spent its time, such as "Ray actor Counter".
 * libraries.c says which frames call those. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_TASK_NAMES_H
#define PROFPYTHON_REPORT_ANALYSIS_TASK_NAMES_H

#include "profiler/report/analysis/code_index.h"
#include "profiler/report/buffer.h"

struct task_names {
  const struct profile *profile;
  const struct code_index *code;
  struct task_call *calls; /* By stack. */
  uint64_t *tally_us;      /* By function. All zero between calls. */
};

/* Borrows the profile and the index. Free the names even if memory ran out, which gives false. */
bool task_names_build(struct task_names *names, const struct profile *profile,
                      const struct code_index *code);

/* Adds nothing, and gives false, if the process was never sampled in a task. */
bool task_names_add(struct task_names *names, const struct profile_process *process,
                    struct buffer *name);

void task_names_free(struct task_names *names);

#endif
