/* Starts or joins a run, as the plan says, and leaves the ticket for this process's children. */
#ifndef PROFPYTHON_LAUNCHER_RUN_ENTRY_H
#define PROFPYTHON_LAUNCHER_RUN_ENTRY_H

#include "launcher/run/run_start.h"
#include "runtime/run_settings.h"

/* The runtime's settings, or NULL if nothing is to be recorded. Call once. Only a root needs
 * `program`. */
const struct run_settings *run_enter(struct plan *plan, const struct run_program *program);

#endif
