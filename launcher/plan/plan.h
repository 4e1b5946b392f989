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

/* For a plan whose interpreter was a wrapper that has started profpython again, with these
 * arguments: chooses the next interpreter, and keeps the rest. */
void plan_remake(struct plan *plan, char **arguments);

/* Whether it joins as the very interpreter that it was told to run, as a stock `python` does. On
 * Windows that is how a run takes in a child that was to be a python.exe. */
bool plan_is_adopted(const struct plan *plan);

/* Whether sys.executable is to become the launcher. */
bool plan_replaces_executable(const struct plan *plan);

/* Answers --prof-version, and exits. `python` is the interpreter's version, or empty. */
_Noreturn void plan_print_version(const struct plan *plan, bool is_linked, const char *python);

#endif
