/* What each line waited for: the model's waits, summed by the lines that the text views credit. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_LINE_CAUSES_H
#define PROFPYTHON_REPORT_ANALYSIS_LINE_CAUSES_H

#include "profiler/report/analysis/hot_spots.h"
#include "profiler/report/analysis/wait_cause.h"

enum cause_detail {
  /* For a reader. The addresses or paths of one kind are one cause, apart from one that has most of
   * their time. A lambda's or comprehension's line counts for the function in which it is written.
   */
  CAUSES_MERGED,
  CAUSES_SEPARATE, /* For a program. Neither is done. */
};

/* The cause names the other side only if that is known for most of this time, and a place only if
 * that has most of what is known. */
struct line_cause {
  uint32_t function;
  uint32_t line;
  uint64_t waited_us;
  struct wait_cause cause;
};

/* Zeroed, it is empty. */
struct line_causes {
  struct line_cause *items; /* By function and line, and then longest first. */
  size_t count;
  size_t capacity;
  struct wait_party *parties; /* Those of all the causes. */
};

/* Counts what the selection keeps, without idle waiting. Free the causes even if memory ran out,
 * which gives false. */
bool line_causes_find(const struct analysis *analysis, enum cause_detail detail,
                      struct line_causes *causes);

/* The causes of one line. The result borrows them, and is not to be freed. */
struct line_causes line_causes_at(const struct line_causes *causes, uint32_t function,
                                  uint32_t line);

/* The cause that explains most of a line's MEASURE_BLOCKED or MEASURE_GIL_WAIT, or NULL. */
const struct line_cause *line_causes_main(const struct line_causes *causes,
                                          const struct hot_spot *line, enum measure measure);

/* How long the line was blocked because others were in its way: for a lock, or for room to write.
 * 0 unless that is its main cause. */
uint64_t line_causes_contended_us(const struct line_causes *causes, const struct hot_spot *line);

void line_causes_free(struct line_causes *causes);

#endif
