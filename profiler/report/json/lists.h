/* The long lists of the JSON report. Private to this folder. */
#ifndef PROFPYTHON_REPORT_JSON_LISTS_H
#define PROFPYTHON_REPORT_JSON_LISTS_H

#include "profiler/report/analysis/line_causes.h"

void json_add_processes(struct buffer *output, const struct analysis *analysis);
void json_add_threads(struct buffer *output, const struct analysis *analysis);

/* `functions` or `lines`, `labels` and `tasks`. False if memory ran out. */
bool json_add_code(struct buffer *output, const struct analysis *analysis, enum totals_unit unit);
bool json_add_labels(struct buffer *output, const struct analysis *analysis);
bool json_add_tasks(struct buffer *output, const struct analysis *analysis);

/* False if memory ran out. */
bool json_add_critical_path(struct buffer *output, const struct analysis *analysis);

/* Adds nothing without --what-if. */
void json_add_prediction(struct buffer *output, const struct analysis *analysis);

/* The field `waits` of a line that has these causes, if it has any. */
void json_add_line_waits(struct buffer *output, const struct analysis *analysis,
                         struct line_causes causes);

/* An array with a sentence for each bit of enum doubt. */
void json_add_doubts(struct buffer *output, uint32_t doubts);

#endif
