/* The functions or lines that are credited with time or memory, across all counted processes. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_HOT_SPOTS_H
#define PROFPYTHON_REPORT_ANALYSIS_HOT_SPOTS_H

#include "profiler/report/analysis/analysis.h"

enum {
  HOT_SPOT_NOTABLE_CALL_PERCENT = 20
};

struct hot_spot {
  uint32_t function;
  uint32_t line; /* 0 in spots by function. */
  enum owner_kind kind;
  bool is_background; /* A library's code, seen only in threads beside the main program. */
  struct amounts amounts;
  uint64_t amount; /* By which it is ranked. */
  /* The function, of those folded into it, that took the most; or 0. A library's threads go first
   * if they took a notable part. */
  uint32_t call;
  uint64_t call_amount;
};

struct hot_spots {
  struct hot_spot *items; /* The user's own first, then the others; each by falling amount. */
  size_t count;
};

/* The caller frees `items`, even if memory ran out, which gives false. */
bool hot_spots_find(const struct analysis *analysis, enum totals_unit unit, enum measure measure,
                    struct hot_spots *spots);

/* The same, for the sum of each function's lines. That includes the machine code that they call,
 * even where all frames are kept. */
bool hot_spots_find_line_sums(const struct analysis *analysis, enum measure measure,
                              struct hot_spots *spots);

/* The same, for lines ranked by their `waited_us`. */
bool hot_spots_find_waits(const struct analysis *analysis, struct hot_spots *spots);

/* The spot that gets a stack with this credit, without any amount. */
struct hot_spot hot_spot_of(const struct analysis *analysis, enum totals_unit unit,
                            const struct credit *credit);

/* Keeps the `count` hottest spots, in their order. The user's hottest is always among them. */
void hot_spots_keep(struct hot_spots *spots, size_t count);

#endif
