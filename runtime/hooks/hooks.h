/* The runtime follows threads, forks, exits and signals by standing in for a few functions of the C
 * library, in this folder. Each passes its call on unchanged. The executable, or the preloaded
 * library, comes first in the search for symbols, so they need no installing. */
#ifndef PROFPYTHON_HOOKS_HOOKS_H
#define PROFPYTHON_HOOKS_HOOKS_H

#include <stdbool.h>

/* Asks for the events that have no such function. Call once. */
bool hooks_watch_process(void);
bool hooks_watch_threads(void);

/* Has runtime_end_thread called when the calling thread ends. */
void hooks_watch_caller(void);

#endif
