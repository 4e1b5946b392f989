/* Runs the command of --prof-run, so that its caller can hardly tell that profpython stands in
 * between. `arguments` starts with the command's name. */
#ifndef PROFPYTHON_HANDOFF_COMMAND_H
#define PROFPYTHON_HANDOFF_COMMAND_H

#include "profiler/format/record.h"

/* If there is no such command, exits with the status that a shell would give. */
void command_check(char *const *arguments);

_Noreturn void command_become(char *const *arguments);

/* Returns the command's pid. From here on, signals are blocked until command_wait takes them. */
uint32_t command_start(char *const *arguments);

/* Passes signals on until the command has ended. Returns a status for command_end_alike, and fills
 * in what the system tells of that end. */
int command_wait(uint32_t pid, struct record_reaped *reaped);

_Noreturn void command_end_alike(int status);

#endif
