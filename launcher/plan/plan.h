/* Everything that is decided before there is an interpreter. */
#ifndef PROFPYTHON_LAUNCHER_PLAN_H
#define PROFPYTHON_LAUNCHER_PLAN_H

#include "launcher/plan/interpreter.h"
#include "launcher/plan/options.h"
#include "launcher/plan/ticket.h"

enum plan_role {
  PLAN_START_RUN,
  PLAN_JOIN_RUN,
  PLAN_ADOPT, /* Join if this is a supported Python. In any case pass the runtime on. */
  PLAN_RECORD_NOTHING,
  PLAN_STAND_ASIDE, /* The stock interpreter takes over altogether. */
};

struct plan {
  enum plan_role role;
  struct options options;
  struct installation installation;
  struct interpreter interpreter;
  struct ticket ticket; /* Of the run to join. */
  char **arguments;     /* For Python, from the program's name on. */
};

/* Exits on wrong use, or after printing the help. Reuses the array `arguments`. */
void plan_make(struct plan *plan, char **arguments);

/* Answers --prof-version, and exits. */
_Noreturn void plan_print_version(const struct plan *plan, bool is_linked);

#endif
