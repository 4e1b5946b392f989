/* Why a process is not profiled, in words, and what to do about it. */
#ifndef PROFPYTHON_MODEL_OBSTACLE_H
#define PROFPYTHON_MODEL_OBSTACLE_H

#include "profiler/model/profile.h"

/* Completes what the records say of a process with what follows from its parent, which must have
 * been completed before. */
void obstacle_complete(const struct profile *profile, struct profile_process *process);

/* Such as "static program". NULL for a process that is profiled. */
const char *obstacle_reason(const struct profile *profile, const struct profile_process *process);

/* A sentence. NULL unless the process is a Python that is not profiled for a known reason. */
const char *obstacle_cure(const struct profile_process *process);

#endif
