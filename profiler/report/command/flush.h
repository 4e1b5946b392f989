/* Brings the profile of a run that is still recording up to date. */
#ifndef PROFPYTHON_REPORT_COMMAND_FLUSH_H
#define PROFPYTHON_REPORT_COMMAND_FLUSH_H

#include <stdbool.h>

/* If the open profile's run is still recording on this host, has its aggregator write out all that
 * it was sent. Waits a few seconds at most. True if the aggregator answered. With `awaits_polls`,
 * it first gives the run's samplers the time to find threads that have only just begun to wait. */
bool flush_profile(int descriptor, bool awaits_polls);

#endif
