/* Starts a run: its profile, its pipe and its aggregator. */
#ifndef PROFPYTHON_LAUNCHER_RUN_START_H
#define PROFPYTHON_LAUNCHER_RUN_START_H

#include "launcher/plan/plan.h"

struct run_program {
  const char *name;
  const char *python_version;
  bool is_command; /* Given with -c. */
  bool is_missing; /* Python is about to say that there is no such script. */
  /* With --prof-attach: the root, which is then not the caller, and its folder. */
  uint32_t attached_pid;
  const char *working_folder;
  const char *address; /* Of the run's pipe, or NULL for the usual one. */
};

/* Fills the plan's ticket. Exits if a named output cannot be written. After any other failure it
 * warns and returns false. */
bool run_start(struct plan *plan, const struct run_program *program);

#endif
