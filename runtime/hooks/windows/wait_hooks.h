/* The functions in which the interpreter and multiprocessing wait. Each hook leaves a wait note. */
#ifndef PROFPYTHON_HOOKS_WINDOWS_WAIT_HOOKS_H
#define PROFPYTHON_HOOKS_WINDOWS_WAIT_HOOKS_H

/* Call once, while the process has one thread. */
void wait_hooks_install(void);

#endif
