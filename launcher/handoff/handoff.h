/* Hands the process over to the stock `python`. For a hosted run, the runtime is preloaded into it,
 * and the plan travels in its environment. On Windows this process loads the interpreter's DLL
 * instead. */
#ifndef PROFPYTHON_LAUNCHER_HANDOFF_H
#define PROFPYTHON_LAUNCHER_HANDOFF_H

#include "launcher/plan/plan.h"

/* As plan_make, unless this launcher was started by the wrapper that an earlier one took for
 * `python`. Then it takes up that one's plan. */
void handoff_make_plan(struct plan *plan, char **arguments);

_Noreturn void handoff_send(struct plan *plan);

/* Has the programs that this process executes receive the plan too, in the role PLAN_ADOPT. */
void handoff_to_children(const struct plan *plan);

#endif
