/* What each process was for. A forked worker has its parent's command line, and a brief one may
 * have no samples. So the frames that a process ran, and those that started it, count first. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_ROLES_H
#define PROFPYTHON_REPORT_ANALYSIS_ROLES_H

#include "profiler/report/analysis/code_index.h"

struct process_role {
  uint32_t role;   /* From 1. Processes with the same role share it. */
  bool is_main;    /* The root, or what it became by exec. */
  bool is_helper;  /* Does none of the program's work. */
  bool is_in_pool; /* Runs a library's loop, and so is ended by that library. */
  bool is_daemon;  /* A helper whose descendants share its role. */
  bool is_prelude; /* Takes the role of what it becomes by exec. */
  bool runs_users_command;
};

struct roles {
  struct process_role *processes; /* By id. */
  struct intern_table names;      /* By role. */
};

/* Free the roles even if memory ran out, which gives false. */
bool roles_assign(struct roles *roles, const struct profile *profile,
                  const struct code_index *code);

struct record_bytes roles_name(const struct roles *roles, uint32_t role);

/* Whether the process is a pool's worker, or a `multiprocessing.Process`. It may be 0. */
bool roles_is_worker(const struct roles *roles, uint32_t process);

void roles_free(struct roles *roles);

#endif
