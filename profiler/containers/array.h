/* Growth for plain C arrays. */
#ifndef PROFPYTHON_CONTAINERS_ARRAY_H
#define PROFPYTHON_CONTAINERS_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

/* Makes room for `count` items. `items` is the address of the array's pointer, which starts as NULL
 * and is the caller's to free. New room is not cleared. On failure nothing changes. */
bool array_reserve(void *items, size_t *capacity, size_t count, size_t item_size);

#endif
