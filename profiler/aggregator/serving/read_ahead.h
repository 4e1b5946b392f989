/* Reads the profile while it grows, so that the exit summary has only the rest to read. That
 * happens on a thread of its own, which lasts only as long as there is something to read: the loop
 * must stay free for the pipes. */
#ifndef PROFPYTHON_AGGREGATOR_SERVING_READ_AHEAD_H
#define PROFPYTHON_AGGREGATOR_SERVING_READ_AHEAD_H

#include "profiler/aggregator/writer/profile_writer.h"
#include "profiler/report/exit_summary.h"

struct read_ahead;

/* Starts a reading if one is due. `*ahead` is NULL until the first. */
void read_ahead_update(struct read_ahead **ahead, const struct profile_writer *writer);

/* Waits for a reading that is under way, frees `ahead`, and gives what it has read. Takes NULL too.
 * May run on any thread. */
struct exit_summary_head read_ahead_end(struct read_ahead *ahead);

#endif
