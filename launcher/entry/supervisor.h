/* --prof-run: a root that runs no Python itself, but a command. */
#ifndef PROFPYTHON_LAUNCHER_SUPERVISOR_H
#define PROFPYTHON_LAUNCHER_SUPERVISOR_H

#include "launcher/plan/plan.h"

/* Runs the command, and exits with its status or by its signal. */
_Noreturn void supervisor_run(struct plan *plan);

#endif
