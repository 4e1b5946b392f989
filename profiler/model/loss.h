/* What a profile knows that it lacks, and why. */
#ifndef PROFPYTHON_MODEL_LOSS_H
#define PROFPYTHON_MODEL_LOSS_H

#include "profiler/model/profile.h"

/* For scripts, such as "disk_full". */
const char *loss_name(enum loss_cause cause);

/* Follows "The profile is incomplete: ", and has no full stop. */
const char *loss_text(enum loss_cause cause);

bool loss_has_hit(const struct profile *profile, uint32_t process, enum loss_cause cause);

/* False if a file is cut off, a host is missing, or anything was lost. */
bool profile_is_complete(const struct profile *profile);

#endif
