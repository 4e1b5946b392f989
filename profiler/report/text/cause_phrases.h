/* What the text views and the page say that a line waited for. */
#ifndef PROFPYTHON_REPORT_TEXT_CAUSE_PHRASES_H
#define PROFPYTHON_REPORT_TEXT_CAUSE_PHRASES_H

#include "profiler/report/analysis/line_causes.h"

/* For a line that is listed for its waiting: "for 127.0.0.1:5432", or "70% for 127.0.0.1:5432".
 * Adds nothing unless one cause explains most of that waiting, and says more than the source does.
 */
void phrase_line_cause(struct buffer *text, const struct analysis *analysis,
                       const struct line_causes *causes, const struct hot_spot *line);

/* The least wait that is worth telling under a line. */
uint64_t phrase_least_wait_us(const struct analysis *analysis);

/* Such as "waited 2.10 s for the lock that 3 workers held at store.py:41, 0.40 s for a core", of
 * the waits of at least `least_us`. Adds nothing if there are none. */
void phrase_line_waits(struct buffer *text, const struct analysis *analysis,
                       const struct line_causes *causes, const struct hot_spot *line,
                       uint64_t least_us);

#endif
