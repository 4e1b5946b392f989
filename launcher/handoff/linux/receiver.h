/* The end of a handoff: the process that the runtime was preloaded into. That may be a wrapper,
 * such as a pyenv shim, through which the plan travels on until it reaches the interpreter. */
#ifndef PROFPYTHON_LAUNCHER_HANDOFF_LINUX_RECEIVER_H
#define PROFPYTHON_LAUNCHER_HANDOFF_LINUX_RECEIVER_H

#include "launcher/plan/plan.h"

/* Fills the plan, except for its arguments, and restores the user's environment. False if this
 * process was not handed a plan, or is a launcher that will take the plan up itself. */
bool receiver_take_plan(struct plan *plan);

/* Whether a process that holds an interpreter is the one that the plan is meant for, and is neither
 * a wrapper nor a wrapper's helper. If so, it completes the plan. */
bool receiver_claim(struct plan *plan, char **arguments);

/* Has the programs that this process executes receive the plan as it is. */
void receiver_pass_on(const struct plan *plan);

#endif
