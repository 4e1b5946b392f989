/* Hands the process over to the stock `python`. For hosting, the runtime is preloaded into it, and
 * the plan travels in its environment. On Windows this process loads the interpreter's DLL. */
#ifndef PROFPYTHON_LAUNCHER_HANDOFF_H
#define PROFPYTHON_LAUNCHER_HANDOFF_H

#include "launcher/plan/plan.h"

_Noreturn void handoff_send(const struct plan *plan);

/* Has the programs that this process executes receive the plan too, in the role PLAN_ADOPT. */
void handoff_to_children(const struct plan *plan);

/* In the host: fills the plan, but for its arguments, and leaves the environment as the user had
 * it. False if this process was not handed one. */
bool handoff_receive(struct plan *plan);

#endif
