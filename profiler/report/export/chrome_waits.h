/* The waits of the Chrome trace. Each thread's are slices on a track of their own, since their
 * exact times need not nest in its sampled frames. A flow leads from whoever ended a wait to the
 * waiter.
 */
#ifndef PROFPYTHON_REPORT_EXPORT_CHROME_WAITS_H
#define PROFPYTHON_REPORT_EXPORT_CHROME_WAITS_H

#include "profiler/report/export/unique_ids.h"

/* Adds events to the trace's array, after those of all tracks. False if memory ran out. */
bool chrome_add_waits(struct export_source *source, struct unique_ids *ids, struct buffer *output);

#endif
