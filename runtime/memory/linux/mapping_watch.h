/* Follows which pages of anonymous mappings get touched, and by which line.
 *
 * A plain mapping belongs to the line that made it. A reserve is a mapping out of which a library's
 * own allocator serves many lines, through calls that cannot be hooked. So while a reserve is
 * growing, the watch is alert: each malloc shows on which line the program is, and when that
 * changes, the pages touched meanwhile go to the line before. All this takes a bounded share of the
 * time. Any function here may change errno. */
#ifndef PROFPYTHON_MEMORY_LINUX_MAPPING_WATCH_H
#define PROFPYTHON_MEMORY_LINUX_MAPPING_WATCH_H

#include "runtime/memory/heap.h"

struct removed_mapping {
  uint32_t site; /* 0 if no mapping was known there. */
  bool is_reserve;
};

extern atomic_bool mapping_watch_alert;

static inline bool mapping_watch_is_alert(void) {
  return atomic_load_explicit(&mapping_watch_alert, memory_order_relaxed);
}

/* These take the heap's lock themselves. */
void mapping_watch_add(uintptr_t start, size_t size, bool is_reserve);
struct removed_mapping mapping_watch_remove(uintptr_t start, size_t size);
void mapping_watch_put_back(uintptr_t start, size_t size, struct removed_mapping removed);
void mapping_watch_measure_range(uintptr_t start, size_t size);
void mapping_watch_note_caller(void);

/* These three do the work of their namesakes in native_hooks.h. */
void mapping_watch_restart(void);
void mapping_watch_measure(struct heap *heap, bool is_last);
void mapping_watch_note_activity(void);

#endif
