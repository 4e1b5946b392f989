/* What reports say about processes that were killed. */
#ifndef PROFPYTHON_REPORT_TEXT_DEATHS_H
#define PROFPYTHON_REPORT_TEXT_DEATHS_H

#include "profiler/report/analysis/analysis.h"
#include "profiler/report/text/screen.h"

/* Whether the process was killed, and not in an orderly shutdown. */
bool deaths_is_unexpected(const struct analysis *analysis, uint32_t id);

/* How the process was killed. False if it was not, or if that is how such a process usually ends.
 */
bool deaths_describe(const struct analysis *analysis, uint32_t id,
                     char text[MEMORY_DEATH_TEXT_BYTES]);

/* Each adds what is known of a killed process's memory, if anything: ", having reached 4.1 GB", and
 * " It held 3.9 GB from job.py:12." */
void deaths_add_size(struct buffer *text, const struct analysis *analysis, uint32_t id);
void deaths_add_holding(struct buffer *text, const struct analysis *analysis, uint32_t id);

/* Describes the unexpected death that most likely caused the others, and names some of those. */
void deaths_warn(const struct analysis *analysis, bool skips_workers, struct screen *screen);

#endif
