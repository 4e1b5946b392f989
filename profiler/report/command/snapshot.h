/* A running job's profiles as they stood at one time. Taking one prints nothing, and may happen
 * on any thread. */
#ifndef PROFPYTHON_REPORT_COMMAND_SNAPSHOT_H
#define PROFPYTHON_REPORT_COMMAND_SNAPSHOT_H

#include "profiler/report/command/input.h"
#include "profiler/report/command/options.h"
#include "profiler/report/live/live_totals.h"

enum {
  SNAPSHOT_BEGINNING_BYTES = 32
};

/* What is kept from one snapshot to the next. Starts zeroed, but for its files and options. */
struct snapshot_source {
  const struct input_files *files;
  const struct command_options *options;
  struct profile_follower *follower;
  uint64_t read_bytes;
  char beginning[SNAPSHOT_BEGINNING_BYTES];
};

void snapshot_source_free(struct snapshot_source *source);

struct snapshot {
  struct profile profile;
  struct report_options options;
  struct analysis analysis;
  struct live_totals totals;
};

/* NULL if all the runs have ended, or on any failure: an
 * ordinary report then says which. */
struct snapshot *snapshot_take(struct snapshot_source *source);

/* Merges one file into `profile`, and sets `is_running` if its run goes on. */
bool snapshot_read_file(struct profile *profile, const char *path, bool *is_running);

/* Takes NULL too. */
void snapshot_free(struct snapshot *snapshot);

#endif
