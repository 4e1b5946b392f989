/* Follows which pages of anonymous mappings get touched, and for whom.
 *
 * A plain mapping belongs to the line that made it. A reserve, out of which a library's own
 * allocator serves many lines, has no calls to hook. So while one is growing the watch is alert:
 * each malloc shows on which line the program is, and when that changes, the pages touched since go
 * to the line before. All of it takes a bounded share of the time. It may change errno. */
#ifndef PROFPYTHON_MEMORY_LINUX_MAPPING_WATCH_H
#define PROFPYTHON_MEMORY_LINUX_MAPPING_WATCH_H

#include "runtime/memory/heap.h"

struct removed_mapping {
  uint32_t site; /* 0 if nothing was known there. */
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

/* As in native_hooks.h. */
void mapping_watch_restart(void);
void mapping_watch_measure(struct heap *heap, bool is_last);
void mapping_watch_note_activity(void);

#endif
