/* Names a semaphore that processes share, each at an address of its own. */
#ifndef PROFPYTHON_ATTACH_WAITS_SEMAPHORE_KEY_H
#define PROFPYTHON_ATTACH_WAITS_SEMAPHORE_KEY_H

#include <stdint.h>

/* The key of waits for the semaphore at this address in the target, or 0. */
uint64_t semaphore_key_find(uintptr_t address);

#endif
