/* For the ways out of a process that no hook sees. */
#ifndef PROFPYTHON_HOOKS_WINDOWS_PROCESS_HOOKS_H
#define PROFPYTHON_HOOKS_WINDOWS_PROCESS_HOOKS_H

/* Ends the recording, and waits for the sampler thread, which the exit would otherwise kill in the
 * middle of its own. */
void process_hooks_before_exit(void);

#endif
