/* Zeroed memory straight from the kernel, which costs nothing until it is touched. The runtime
 * stays off the heap, where a thread of its own would get an arena of its own. */
#ifndef PROFPYTHON_SYSTEM_PAGES_H
#define PROFPYTHON_SYSTEM_PAGES_H

#include <stddef.h>

/* NULL on failure. */
void *pages_allocate(size_t size);
void pages_free(void *pages, size_t size);

#endif
