/* Follows which pages of anonymous mappings are resident, and which line made them so.
 *
 * A plain mapping belongs to the line that made it. A reserve is a mapping out of which a library's
 * own allocator serves many lines, through calls that cannot be hooked. So in a process that has
 * one, each Python thread's work is cut into steps, and after a step with page faults the reserves
 * are scanned. A step ends where a library releases the GIL or takes it back, at a CPU sample, and
 * at each of the next allocations. Any function here may change errno, except where noted. */
#ifndef PROFPYTHON_MEMORY_LINUX_MAPPING_WATCH_H
#define PROFPYTHON_MEMORY_LINUX_MAPPING_WATCH_H

#include "runtime/memory/heap.h"
#include "runtime/memory/linux/mapping_table.h"

/* `allocator` is as in mapping_owner. */
void mapping_watch_add(struct address_range range, uintptr_t allocator);

/* Call it before the range is unmapped. Returns its owner, which is zeroed if it had none. */
struct mapping_owner mapping_watch_remove(struct address_range range);
void mapping_watch_put_back(struct address_range range, struct mapping_owner owner);

/* Call it before and after pages are given back. Returns the range's owner. */
struct mapping_owner mapping_watch_measure_range(struct address_range range);

/* The code at `caller` is about to release the GIL, or with 0 to
 * take it back. Keeps errno. */
void mapping_watch_note_call(uintptr_t caller);

/* These do the work of their namesakes in native_hooks.h. */
void mapping_watch_restart(void);
void mapping_watch_measure(struct heap *heap, bool is_last);
void mapping_watch_note_activity(void);
void mapping_watch_note_allocation(void);

#endif
