/* Tells which profile the command chose, since the newest one may be older than the last run. */
#ifndef PROFPYTHON_REPORT_COMMAND_CHOICE_H
#define PROFPYTHON_REPORT_COMMAND_CHOICE_H

#include "profiler/model/profile.h"

/* `root` is the id of the file's first process, if it has any. */
void choice_announce(const char *path, const struct profile *profile, uint32_t root);

#endif
