/* Starts or joins a run, as the plan says, and leaves the ticket for this process's children. */
#ifndef PROFPYTHON_LAUNCHER_RUN_ENTRY_H
#define PROFPYTHON_LAUNCHER_RUN_ENTRY_H

#include "launcher/run/run_start.h"
#include "runtime/run_settings.h"

/* The runtime's settings, or NULL if nothing is to be recorded. Call once. `program` may be
 * NULL for a process that joins. */
const struct run_settings *run_enter(struct plan *plan, const struct run_program *program);

/* Tells the run of the plan's ticket, if there is one, why this process is no part of it. `python`
 * is the interpreter's version, or empty. */
void run_decline(const struct plan *plan, enum obstacle obstacle, const char *python);

#endif
