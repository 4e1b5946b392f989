/* What the summary may show, and its sections. */
#ifndef PROFPYTHON_REPORT_TEXT_SUMMARY_H
#define PROFPYTHON_REPORT_TEXT_SUMMARY_H

#include "profiler/report/analysis/hot_spots.h"
#include "profiler/report/analysis/label_totals.h"
#include "profiler/report/analysis/library_calls.h"
#include "profiler/report/analysis/line_causes.h"
#include "profiler/report/findings/findings.h"
#include "profiler/report/text/screen.h"

enum {
  SUMMARY_MAX_ROWS = 7 /* Of one section. */
};

/* Each list holds only what is worth a row. */
struct summary {
  const struct analysis *analysis;
  bool mostly_waits;
  bool has_contention;        /* A line of `waits` had others in its way. */
  size_t working_group_count; /* The groups that are not set aside. */
  struct findings findings;
  struct label_totals labels;
  struct hot_spots functions;
  bool is_hottest_off_path; /* The first of `functions` hardly adds to the elapsed time. */
  struct hot_spots lines;
  struct library_calls calls;
  struct hot_spots waits;
  struct line_causes causes;
  struct hot_spots holders; /* Of memory at the peak, unless that is what `lines` shows. */
  struct hot_spots leaks;
};

/* Free the summary even if memory ran out, which gives false. */
bool summary_gather(struct summary *summary, const struct analysis *analysis);
void summary_free(struct summary *summary);

/* Each writes a heading and `row_count` rows: at least 1, and no more than there is to show. */
void summary_write_processes(const struct summary *summary, size_t row_count,
                             struct screen *screen);
void summary_write_functions(const struct summary *summary, size_t row_count,
                             struct screen *screen);
void summary_write_lines(const struct summary *summary, size_t row_count, struct screen *screen);
void summary_write_calls(const struct summary *summary, size_t row_count, struct screen *screen);
void summary_write_waits(const struct summary *summary, size_t row_count, struct screen *screen);
void summary_write_holders(const struct summary *summary, size_t row_count, struct screen *screen);
void summary_write_leaks(const struct summary *summary, size_t row_count, struct screen *screen);

/* `lacks_findings` says that some were left unexplained. */
void summary_write_footer(const struct summary *summary, bool lacks_findings,
                          struct screen *screen);

#endif
