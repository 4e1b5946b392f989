/* Hooks for the system's own allocators, on a system where they can be followed. */
#ifndef PROFPYTHON_MEMORY_NATIVE_HOOKS_H
#define PROFPYTHON_MEMORY_NATIVE_HOOKS_H

#include <stdbool.h>

struct heap;

/* Call it once, when there is a heap. False if the system forbids it. */
bool native_hooks_install(void);

/* Call it in a forked child, before its heap begins. */
void native_hooks_restart(void);

/* With the sink's lock and the heap's: charges the pages of mappings that have been touched. Unless
 * `is_last`, it keeps to a budget. */
void native_hooks_measure(struct heap *heap, bool is_last);

/* These two note that the calling thread may have touched pages. The first is for a CPU sample, and
 * may run in a signal handler. The second is for a watched allocation. Both keep errno. */
void native_hooks_note_activity(void);
void native_hooks_note_allocation(void);

#endif
