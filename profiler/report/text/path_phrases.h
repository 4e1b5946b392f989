/* The rows of the critical path, as the path view and the HTML report both word them. */
#ifndef PROFPYTHON_REPORT_TEXT_PATH_PHRASES_H
#define PROFPYTHON_REPORT_TEXT_PATH_PHRASES_H

#include "profiler/report/buffer.h"
#include "profiler/report/prediction/path_rows.h"

/* The others are summed as "lines under 1%". */
bool path_row_is_listed(const struct analysis *analysis, const struct path_row *row);

/* Such as "from 0.61 s, several workers ran". The row has a function. */
void phrase_path_row(struct buffer *text, const struct analysis *analysis,
                     const struct path_row *row);

#endif
