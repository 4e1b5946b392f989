/* Gives a run's workers their pools, and its tasks their submissions. Private to the reader. */
#ifndef PROFPYTHON_MODEL_READING_TASK_JOINING_H
#define PROFPYTHON_MODEL_READING_TASK_JOINING_H

#include "profiler/model/reading/task_loader.h"

/* Leaves the tasks in the order of the model's list, and the loader able to take no more records.
 * False if memory ran out. */
bool task_joining_run(struct task_loader *loader, struct profile *profile);

/* Drops the submissions from before this time, but for those of the loader's tasks and those whose
 * jobs still wait for a worker. False if memory ran out. */
bool task_joining_drop_submissions(struct task_loader *loader, const struct profile *profile,
                                   uint64_t before_unix_us);

#endif
