#include "runtime/memory/linux/mapping_watch.h"

#include <errno.h>
#include <sys/resource.h>

#include "profiler/system/clock.h"
#include "runtime/memory/linux/mapping_table.h"
#include "runtime/program_events.h"
#include "runtime/python/stack_key.h"
#include "runtime/system/pages.h"

enum {
  TIME_PER_COST = 100,
  MOST_CREDIT_US = 20 * US_PER_MS,
  /* The watch stays alert for so many calls of malloc after a reserve has grown. */
  ALERT_CALLS = 1000,
};

/* Under the heap's lock. */
struct watch {
  int64_t credit_us;
  uint64_t credited_us;
  long fault_count; /* The process's page faults when the whole table was last measured. */
  unsigned calls_left;
  struct mapping_toucher toucher;
  struct mapping_table table;
};

atomic_bool mapping_watch_alert;
static atomic_bool has_reserves;
static struct watch *watch; /* NULL until the first mapping. */

void mapping_watch_restart(void) {
  if (watch != NULL) {
    pages_free(watch, sizeof(*watch));
  }
  watch = NULL;
  has_reserves = false;
  mapping_watch_alert = false;
}

void mapping_watch_note_activity(void) {
  if (has_reserves) {
    mapping_watch_alert = true;
  }
}

static bool has_credit(uint64_t now_us) {
  uint64_t earned_us =
      now_us > watch->credited_us ? (now_us - watch->credited_us) / TIME_PER_COST : 0;
  int64_t credit_us = watch->credit_us + (int64_t)earned_us;
  watch->credited_us += earned_us * TIME_PER_COST;
  watch->credit_us = credit_us < MOST_CREDIT_US ? credit_us : MOST_CREDIT_US;
  return watch->credit_us > 0;
}

static void stay_alert(void) {
  watch->calls_left = ALERT_CALLS;
  mapping_watch_alert = true;
}

/* No page is touched for the first time without a fault. */
static bool has_faulted(void) {
  struct rusage usage;
  long earlier_count = watch->fault_count;
  if (getrusage(RUSAGE_SELF, &usage) != 0) {
    return true;
  }
  watch->fault_count = usage.ru_minflt + usage.ru_majflt;
  return watch->fault_count != earlier_count;
}

static void measure_growth(struct heap *heap, bool is_forced) {
  if (!has_faulted() && !is_forced) {
    return;
  }
  /* Timed by the CPU clock. By the wall clock, losing the core here would use up the credit of
   * several seconds. */
  uint64_t start_us = clock_thread_cpu_us();
  struct mapping_span all = {.end = watch->table.count};
  if (mapping_table_measure(&watch->table, all, &heap->account, watch->toucher, true)) {
    stay_alert();
  }
  watch->credit_us -= (int64_t)(clock_thread_cpu_us() - start_us);
}

void mapping_watch_measure(struct heap *heap, bool is_last) {
  if (watch == NULL || !(has_credit(clock_monotonic_us()) || is_last)) {
    return;
  }
  bool is_guess = watch->toucher.is_guess;
  watch->toucher.is_guess = is_guess && !is_last; /* At the end, a guess has to do. */
  measure_growth(heap, is_last);
  watch->toucher.is_guess = is_guess;
}

static void follow_caller(struct heap *heap) {
  uint32_t site = heap_find_site(heap, true);
  watch->credit_us -= (int64_t)(heap->cost_ns / NS_PER_US);
  if (watch->toucher.is_guess) {
    /* Pages that were touched while the watch was not alert are most likely the work of the line
     * that is still running. */
    watch->toucher = (struct mapping_toucher){.site = site};
    measure_growth(heap, watch->calls_left > 0);
  } else if (site != watch->toucher.site) {
    measure_growth(heap, false);
    watch->toucher.site = site;
  }
}

static void relax(void) {
  mapping_watch_alert = false;
  if (watch != NULL) {
    watch->toucher.is_guess = true;
  }
}

/* A library's own threads are ignored. They touch pages for the line that waits for them, and their
 * stacks do not say which that is. */
void mapping_watch_note_caller(void) {
  int error = errno;
  struct heap *heap = stack_key_has_thread_state() ? heap_enter() : NULL;
  if (heap != NULL) {
    if (watch == NULL || !has_credit(clock_monotonic_us())) {
      relax();
    } else if (stack_key_of_caller(runtime_own_identity()).depth > 0) {
      follow_caller(heap);
      if (watch->calls_left == 0) {
        relax();
      } else {
        watch->calls_left--;
      }
    }
    (void)heap_leave(heap);
  }
  errno = error;
}

static struct removed_mapping remove_range(struct heap *heap, uintptr_t start, size_t size) {
  struct mapping_span span = mapping_table_isolate(&watch->table, start, size);
  if (span.first == span.end) {
    return (struct removed_mapping){0};
  }
  const struct mapping_piece *first = &watch->table.pieces[span.first];
  struct removed_mapping removed = {.site = first->site, .is_reserve = first->is_reserve};
  (void)mapping_table_measure(&watch->table, span, &heap->account, watch->toucher, true);
  mapping_table_remove(&watch->table, span, &heap->account);
  return removed;
}

static struct mapping_span add_range(struct heap *heap, uintptr_t start, size_t size, uint32_t site,
                                     bool is_reserve) {
  mapping_table_remove(&watch->table, mapping_table_isolate(&watch->table, start, size),
                       &heap->account);
  struct mapping_piece mapping = {
      .start = start, .end = start + size, .site = site, .is_reserve = is_reserve};
  return mapping_table_add(&watch->table, mapping);
}

static bool open_watch(uint32_t site) {
  if (watch == NULL && (watch = pages_allocate(sizeof(*watch))) != NULL) {
    watch->toucher = (struct mapping_toucher){.site = site, .is_guess = true};
  }
  return watch != NULL;
}

void mapping_watch_add(uintptr_t start, size_t size, bool is_reserve) {
  struct heap *heap = heap_enter();
  if (heap == NULL) {
    return;
  }
  uint32_t site = heap_find_site(heap, true);
  if (open_watch(site)) {
    (void)add_range(heap, start, size, site, is_reserve);
    if (is_reserve) {
      has_reserves = true;
      stay_alert();
    }
  }
  (void)heap_leave(heap);
}

struct removed_mapping mapping_watch_remove(uintptr_t start, size_t size) {
  struct removed_mapping removed = {0};
  struct heap *heap = heap_enter();
  if (heap != NULL) {
    removed = watch != NULL ? remove_range(heap, start, size) : removed;
    (void)heap_leave(heap);
  }
  return removed;
}

void mapping_watch_put_back(uintptr_t start, size_t size, struct removed_mapping removed) {
  struct heap *heap = removed.site != 0 ? heap_enter() : NULL;
  if (heap == NULL) {
    return;
  }
  struct mapping_span span = add_range(heap, start, size, removed.site, removed.is_reserve);
  mapping_table_restore(&watch->table, span, &heap->account);
  (void)heap_leave(heap);
}

void mapping_watch_measure_range(uintptr_t start, size_t size) {
  struct heap *heap = heap_enter();
  if (heap == NULL) {
    return;
  }
  if (watch != NULL) {
    (void)mapping_table_measure(&watch->table, mapping_table_find(&watch->table, start, size),
                                &heap->account, watch->toucher, false);
  }
  (void)heap_leave(heap);
}
