/* The tasks of pools in the Chrome trace. Each worker's are slices on a track of their own, since
 * their times need not nest in its sampled frames. */
#ifndef PROFPYTHON_REPORT_EXPORT_CHROME_TASKS_H
#define PROFPYTHON_REPORT_EXPORT_CHROME_TASKS_H

#include "profiler/report/export/unique_ids.h"

/* Adds events to the trace's array, after those of all tracks. False if memory ran out. */
bool chrome_add_tasks(struct export_source *source, struct unique_ids *ids, struct buffer *output);

#endif
