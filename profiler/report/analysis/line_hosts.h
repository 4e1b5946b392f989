/* A line with a lambda, a comprehension or a generator expression is run by several functions. Text
 * views give it one row, under its host: the function in which it is written. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_LINE_HOSTS_H
#define PROFPYTHON_REPORT_ANALYSIS_LINE_HOSTS_H

#include "profiler/report/analysis/code_index.h"

struct line_hosts {
  const struct profile *profile;
  const struct code_index *code;
  struct intern_table lines; /* Those that an anonymous function ran. */
  uint32_t *functions;       /* By line. */
  size_t function_capacity;
};

/* Borrows its arguments. Free the hosts even if memory ran out, which gives false. */
bool line_hosts_find(struct line_hosts *hosts, const struct profile *profile,
                     const struct code_index *code);

/* The host of the frame's line if its function is anonymous, and else that function. */
uint32_t line_hosts_function(const struct line_hosts *hosts, const struct profile_stack *frame);

void line_hosts_free(struct line_hosts *hosts);

#endif
