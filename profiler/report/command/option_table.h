/* Each option of profpython-report, once: for parsing, the help, the manual and completion. */
#ifndef PROFPYTHON_REPORT_COMMAND_OPTION_TABLE_H
#define PROFPYTHON_REPORT_COMMAND_OPTION_TABLE_H

#include "profiler/report/command/options.h"

/* An option takes one of a list of choices, or any value, or none. */
struct command_option {
  const char *name;
  const char *short_name;
  const char *(*choice_at)(size_t index); /* NULL past the last. */
  void (*choose)(struct command_options *options, size_t index);
  const char *value_name;
  bool takes_path;
  bool (*set)(struct command_options *options, const char *value); /* False for a wrong value. */
  size_t flag_offset;
  const char *limits; /* On its value, for the message about a wrong one. May be NULL. */
  const char *help;
};

/* NULL past the last. */
const struct command_option *command_option_at(size_t index);

bool command_option_takes_value(const struct command_option *option);

/* Such as "--process=ID" or "--view=summary|tree". */
void command_option_add_syntax(struct buffer *text, const struct command_option *option);

#endif
