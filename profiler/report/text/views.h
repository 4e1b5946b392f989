/* The views of the text report, and the headings that they share. Private to this folder. */
#ifndef PROFPYTHON_REPORT_TEXT_VIEWS_H
#define PROFPYTHON_REPORT_TEXT_VIEWS_H

#include "profiler/report/analysis/analysis.h"
#include "profiler/report/hangs/hangs.h"
#include "profiler/report/text/screen.h"

/* Each writes what follows the title. False if memory ran out. */
bool summary_view_write(const struct analysis *analysis, struct screen *screen);
bool tree_view_write(const struct analysis *analysis, struct screen *screen);
bool lines_view_write(const struct analysis *analysis, struct screen *screen);
bool processes_view_write(const struct analysis *analysis, struct screen *screen);
bool threads_view_write(const struct analysis *analysis, struct screen *screen);
bool labels_view_write(const struct analysis *analysis, struct screen *screen);
bool stacks_view_write(const struct analysis *analysis, struct screen *screen);
bool tasks_view_write(const struct analysis *analysis, struct screen *screen);
bool findings_view_write(const struct analysis *analysis, struct screen *screen);
bool path_view_write(const struct analysis *analysis, struct screen *screen);
bool prediction_view_write(const struct analysis *analysis, struct screen *screen);

/* Wall time, CPU time, cores and memory. */
void view_write_title(const struct analysis *analysis, struct screen *screen);

/* A blank line, and a heading that names the measure of what follows. */
void view_write_heading(struct screen *screen, const char *heading, const char *measure);

/* The same, with a remark if there is room for it. Frees the remark. */
void view_write_remarked_heading(struct screen *screen, const char *heading, enum measure measure,
                                 struct buffer *remark);

/* The same, with how the whole of the measure divides into its parts. */
void view_write_split_heading(const struct analysis *analysis, struct screen *screen,
                              const char *heading, enum measure measure);

/* What the reader should know before trusting the numbers, if anything. */
void view_write_warnings(const struct analysis *analysis, struct screen *screen);

/* The same, for a view that tells of these hangs, and so of the workers that died. */
void view_write_warnings_beside(const struct analysis *analysis, const struct hangs *hangs,
                                struct screen *screen);

/* Those of the warnings that say which data is missing. */
void view_write_losses(const struct analysis *analysis, struct screen *screen);

/* Whether those warnings count the lost samples, which they do not if there are only a few. */
bool view_warns_of_lost_samples(const struct analysis *analysis);

/* Says what a long view leaves out: what is under `least_share`, and what is folded. */
void view_write_omissions(const struct analysis *analysis, struct screen *screen,
                          const char *least_share);

#endif
