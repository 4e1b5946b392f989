/* The critical path, summed by the user's innermost line or function. */
#ifndef PROFPYTHON_REPORT_PREDICTION_PATH_ROWS_H
#define PROFPYTHON_REPORT_PREDICTION_PATH_ROWS_H

#include "profiler/report/analysis/hot_spots.h"
#include "profiler/report/graph/path.h"

/* What time on the path went into. */
enum path_part {
  PATH_RUNNING,
  PATH_CORE_WAIT,
  PATH_GIL_WAIT,
  PATH_BLOCKED,
  PATH_HANDOVER, /* From when the other side was done until the waiter woke. */
  PATH_PART_COUNT,
};

struct path_row {
  uint32_t function; /* 0 for time in which no thread was seen. */
  uint32_t line;     /* 0 in rows by function. */
  enum owner_kind kind;
  uint64_t time_us;
  uint64_t parts_us[PATH_PART_COUNT];
  uint64_t first_us; /* When the path first comes here, from the start of the profile. */
  /* Of its longest stretch. */
  uint64_t longest_us;
  uint32_t process;
  uint32_t thread;                 /* 0 in a process that is not profiled. */
  const struct profile_wait *wait; /* Or NULL. */
  bool has_other_threads;
};

/* The rows sum to the elapsed time. The path is the whole run's, so a report that picks processes
 * or samples has none. */
struct path_rows {
  struct path_row *items; /* In the order in which the path reaches them. */
  size_t count;
  size_t capacity;
};

/* The caller frees `items`, even if memory ran out, which gives false. */
bool path_rows_find(const struct analysis *analysis, enum totals_unit unit, struct path_rows *rows);

/* The same, of a path that was found already. */
bool path_rows_sum(const struct analysis *analysis, const struct graph *graph,
                   const struct path *path, enum totals_unit unit, struct path_rows *rows);

#endif
