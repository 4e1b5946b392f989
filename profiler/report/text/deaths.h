/* What the text views say about processes that were killed. Private to this folder. */
#ifndef PROFPYTHON_REPORT_TEXT_DEATHS_H
#define PROFPYTHON_REPORT_TEXT_DEATHS_H

#include "profiler/report/analysis/analysis.h"
#include "profiler/report/text/screen.h"

/* Whether the process was killed, and not in an orderly shutdown. */
bool deaths_is_unexpected(const struct analysis *analysis, uint32_t id);

/* Describes the unexpected death that most likely caused the others, and counts those. */
void deaths_warn(const struct analysis *analysis, struct screen *screen);

#endif
