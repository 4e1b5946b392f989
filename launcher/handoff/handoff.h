/* Hands the process over to the stock `python`. For a hosted run, the runtime is preloaded into it,
 * and the plan travels in its environment. On Windows this process loads the interpreter's DLL
 * instead. */
#ifndef PROFPYTHON_LAUNCHER_HANDOFF_H
#define PROFPYTHON_LAUNCHER_HANDOFF_H

#include "launcher/plan/plan.h"

_Noreturn void handoff_send(const struct plan *plan);

/* Has the programs that this process executes receive the plan too, in the role PLAN_ADOPT. */
void handoff_to_children(const struct plan *plan);

/* For the process that the runtime was preloaded into: fills the plan, except for its arguments,
 * and restores the user's environment. False if this process was not handed a plan. */
bool handoff_receive(struct plan *plan);

#endif
