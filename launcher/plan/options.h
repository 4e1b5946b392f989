/* profpython's own options: one table gives their parsing, their variables and their help. A wrong
 * option ends the process with a one-line message. */
#ifndef PROFPYTHON_LAUNCHER_OPTIONS_H
#define PROFPYTHON_LAUNCHER_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum {
  OPTIONS_MIN_RATE_HZ = 1,
  OPTIONS_MAX_RATE_HZ = 1000,
};

struct options {
  const char *output;    /* NULL for the default. */
  const char *python;    /* NULL unless it was named. */
  uint64_t duration_us;  /* 0 for no limit. */
  uint32_t attached_pid; /* 0 unless --prof-attach is given. */
  unsigned rate_hz;
  unsigned features; /* Of enum run_feature. */
  bool is_quiet;
  bool is_off;
  bool runs_command;
  bool wants_help;
  bool wants_version;
  unsigned given_mask; /* A bit for each option on the command line, by its row in the table. */
};

/* Reads the options at the start of `arguments`, which ends with NULL. Returns how many. */
int options_parse(struct options *options, char *const *arguments);

/* Takes from the environment what the command line left open. A child has most settings from its
 * root, so it reads only those that concern itself. */
void options_read_variables(struct options *options, bool is_root);

/* Whether PROFPYTHON_OFF is set to a yes. Here a wrong value is not fatal, and counts as a no. */
bool options_variable_says_off(void);

void options_print_help(void);

#endif
