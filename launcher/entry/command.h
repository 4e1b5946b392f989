/* Runs the command of --prof-run, so that its caller can hardly tell that something stands between.
 * `arguments` starts with the command's name. */
#ifndef PROFPYTHON_LAUNCHER_COMMAND_H
#define PROFPYTHON_LAUNCHER_COMMAND_H

#include "profiler/format/record.h"

/* Exits as a shell would, unless there is such a command. */
void command_check(char *const *arguments);

_Noreturn void command_become(char *const *arguments);

/* Returns the pid. From here on, signals are kept for command_wait. */
uint32_t command_start(char *const *arguments);

/* Passes signals on until the command has ended. Returns a status for command_end_alike, and fills
 * in what the system tells of that end. */
int command_wait(uint32_t pid, struct record_reaped *reaped);

_Noreturn void command_end_alike(int status);

#endif
