/* --prof-memory, as the rest of the runtime sees it. Without the option nothing is hooked. */
#ifndef PROFPYTHON_MEMORY_MEMORY_H
#define PROFPYTHON_MEMORY_MEMORY_H

#include "runtime/memory/heap.h"
#include "runtime/memory/native_hooks.h"

/* Call it with the GIL once recording has started, and again in each forked child. Does nothing
 * unless the run has the option. */
void memory_start(struct sampler *sampler, const struct run_settings *settings);

#endif
