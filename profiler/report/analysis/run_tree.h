/* One tree for a whole run: each group of equal processes hangs under the function that started it,
 * and has its own calls below it. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_RUN_TREE_H
#define PROFPYTHON_REPORT_ANALYSIS_RUN_TREE_H

#include "profiler/report/analysis/call_tree.h"

/* A group of processes, or a call in one. Row 0 is the root. */
struct run_row {
  uint32_t parent;
  uint32_t node;    /* In the call tree. 0 for a group. */
  uint32_t process; /* A group's first. */
  uint32_t process_count;
  uint64_t self;
  uint64_t total;       /* With all rows below it. */
  uint32_t first_child; /* By falling total. */
  uint32_t next_sibling;
};

struct run_tree {
  struct call_tree calls;
  struct intern_table keys; /* Its ids are those of the rows. */
  struct run_row *rows;
  size_t row_capacity;
};

/* Links only the rows that have at least `least`, which is not 0. False if memory ran out. The
 * tree must be freed even then. */
bool run_tree_build(struct run_tree *tree, const struct analysis *analysis, uint64_t least);

void run_tree_free(struct run_tree *tree);

#endif
