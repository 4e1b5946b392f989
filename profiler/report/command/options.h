/* The command line of profpython-report. */
#ifndef PROFPYTHON_REPORT_COMMAND_OPTIONS_H
#define PROFPYTHON_REPORT_COMMAND_OPTIONS_H

#include "profiler/report/report.h"

struct command_options {
  struct report_options report;
  const struct report_format *format;
  const char *output_path; /* NULL for standard output. */
  const char **paths;      /* The strings are those of `argv`. */
  size_t path_count;
  uint32_t pid; /* Of a running process to show instead of files, or 0. */
  bool has_view;
  struct profile_selection selection;
  struct ownership ownership; /* From the project in the working folder, and the command line. */
  const char *base_path;      /* Or NULL. */
  double limit_percent;       /* Of growth over the base. */
  bool has_limit;
  bool wants_browser;
  bool wants_live;
  bool wants_help;
  bool wants_version;
};

/* Prints a message and gives false on wrong use. Free the options even then. */
bool options_parse(int argc, char **argv, struct command_options *options);

/* A profile is read into the first, and then given to the second, which is false if memory ran out.
 */
struct profile options_empty_profile(const struct command_options *options);
bool options_apply(const struct command_options *options, struct profile *profile);

void options_free(struct command_options *options);

void options_add_help(struct buffer *text);

#endif
