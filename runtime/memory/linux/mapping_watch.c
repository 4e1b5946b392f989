#include "runtime/memory/linux/mapping_watch.h"

#include <errno.h>
#include <sys/resource.h>

#include "profiler/system/clock.h"
#include "runtime/memory/allocations.h"
#include "runtime/memory/linux/scan_budget.h"
#include "runtime/memory/linux/touchers.h"
#include "runtime/program_events.h"
#include "runtime/python/stack_key.h"
#include "runtime/system/pages.h"

enum {
  /* A shorter step touches few pages, and they are left to a later one. */
  LEAST_STEP_US = 50,
  /* After a CPU sample or a long step, so many of the thread's allocations end a step. */
  LONG_STEP_US = 5 * US_PER_MS,
  WATCHED_ALLOCATIONS = 1000,
};

/* Under the heap's lock. */
struct watch {
  bool can_measure_reserves;
  struct scan_budget budget;
  struct mapping_table table;
};

struct step {
  uint64_t began_us;
  /* If it began at a CPU sample that found the thread touching a reserve: the site of that sample.
   * The native call that was running then may have returned by the end of the step. */
  uint32_t site;
};

static atomic_bool has_reserves;
static struct watch *watch;             /* NULL until the first mapping. */
static atomic_long settled_fault_count; /* The pages of so many faults have all been charged. */
static THREAD_LOCAL struct step own_step;

void mapping_watch_restart(void) {
  own_step = (struct step){0};
  settled_fault_count = 0;
  touchers_restart();
  if (watch != NULL) {
    watch->budget = (struct scan_budget){0};
    mapping_table_inherit(&watch->table);
  }
}

/* No page becomes resident without a fault. */
static long count_faults(void) {
  struct rusage usage;
  return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_minflt + usage.ru_majflt
                                             : settled_fault_count + 1;
}

static void claim(struct toucher_search *search, struct address_range range) {
  mapping_table_claim(&watch->table, range, touchers_find_site, search, &search->heap->account);
}

static void measure_and_claim(struct toucher_search *search, struct address_range range) {
  mapping_table_measure(&watch->table, range, MAPPING_SCAN_ALL, &search->heap->account);
  search->is_final = true;
  claim(search, range);
}

static void scan(struct toucher_search *search, long fault_count, uint64_t step_us) {
  struct scan_plan plan = scan_budget_plan(&watch->budget, clock_monotonic_us(), step_us);
  if (plan.scan == MAPPING_SCAN_NONE && search->earlier_site != 0) {
    plan.scan = MAPPING_SCAN_EDGES; /* For the rest of a call that is known to touch pages. */
  }
  if (plan.scan == MAPPING_SCAN_NONE) {
    claim(search, ADDRESS_RANGE_ALL);
    return;
  }
  /* Timed by the CPU clock. By the wall clock, losing the core here would use up the credit of
   * several seconds. */
  uint64_t start_us = clock_thread_cpu_us();
  mapping_table_measure(&watch->table, ADDRESS_RANGE_ALL, plan.scan, &search->heap->account);
  claim(search, ADDRESS_RANGE_ALL);
  scan_budget_charge(&watch->budget, plan, clock_thread_cpu_us() - start_us);
  if (plan.scan == MAPPING_SCAN_GROWTH && !watch->table.has_unclaimed) {
    settled_fault_count = fault_count;
  }
}

static void scan_if_faulted(struct toucher_search *search) {
  long fault_count = count_faults();
  if (fault_count != settled_fault_count) {
    scan(search, fault_count, 0);
  }
}

void mapping_watch_measure(struct heap *heap, bool is_last) {
  struct toucher_search search = {.heap = heap};
  if (watch != NULL && is_last) {
    measure_and_claim(&search, ADDRESS_RANGE_ALL);
  } else if (watch != NULL && watch->table.count > 0) {
    scan_if_faulted(&search);
  }
}

/* A CPU sample is taken in a signal handler, which must not wait. */
static void end_step(bool runs_python, bool is_sample) {
  struct step step = own_step;
  own_step = (struct step){.began_us = clock_monotonic_us()};
  uint64_t step_us = runs_python ? excess(own_step.began_us, step.began_us) : 0;
  if (step_us < LEAST_STEP_US && !is_sample) {
    return;
  }
  if (runs_python && (is_sample || step_us >= LONG_STEP_US)) {
    allocating_thread.watched_count = WATCHED_ALLOCATIONS;
  }
  int error = errno;
  long fault_count = count_faults();
  struct heap *heap = fault_count != settled_fault_count ? heap_enter_with_sink(!is_sample) : NULL;
  if (heap != NULL) {
    struct toucher_search search = {
        .heap = heap, .runs_python = runs_python, .earlier_site = step.site};
    if (runs_python) {
      touchers_note_faults();
    }
    scan(&search, fault_count, step_us);
    own_step.site = is_sample && search.has_found_caller ? touchers_own_site(heap) : 0;
    heap_leave_with_sink(heap);
    own_step.began_us = clock_monotonic_us();
  }
  errno = error;
}

void mapping_watch_note_activity(void) {
  const struct sampled_thread *thread = has_reserves ? runtime_own_thread() : NULL;
  if (thread != NULL) {
    end_step(thread->timer.hint.found != 0, true);
  }
}

void mapping_watch_note_allocation(void) {
  end_step(true, false);
}

void mapping_watch_note_call(uintptr_t caller) {
  if (has_reserves) {
    end_step(true, false);
  }
  touchers_note_call(caller);
}

static bool open_watch(void) {
  if (watch == NULL) {
    struct watch *opened = pages_allocate(sizeof(*opened));
    if (opened != NULL) {
      opened->can_measure_reserves = mapping_table_can_measure(&opened->table);
    }
    watch = opened;
  }
  return watch != NULL;
}

static struct mapping_owner find_owner(struct address_range range) {
  struct mapping_owner owner = {0};
  struct heap *heap = heap_enter();
  if (heap != NULL) {
    owner = watch != NULL ? mapping_table_find(&watch->table, range) : owner;
    (void)heap_leave(heap);
  }
  return owner;
}

static struct mapping_owner settle(struct address_range range, bool removes) {
  struct mapping_owner owner = find_owner(range);
  struct heap *heap = owner.site != 0 ? heap_enter_with_sink(true) : NULL;
  if (heap == NULL) {
    return owner;
  }
  struct toucher_search search = {.heap = heap, .runs_python = stack_key_has_thread_state()};
  if (owner.allocator != 0) {
    /* What replaces these pages may be resident already, and the two together may be the peak. */
    scan_if_faulted(&search);
  }
  measure_and_claim(&search, range);
  owner = mapping_table_find(&watch->table, range);
  if (removes) {
    mapping_table_remove(&watch->table, range, &heap->account);
  }
  heap_leave_with_sink(heap);
  return owner;
}

struct mapping_owner mapping_watch_measure_range(struct address_range range) {
  return settle(range, false);
}

struct mapping_owner mapping_watch_remove(struct address_range range) {
  return settle(range, true);
}

void mapping_watch_add(struct address_range range, uintptr_t allocator) {
  struct heap *heap = heap_enter();
  if (heap == NULL) {
    return;
  }
  struct mapping_owner owner = {heap_find_site(heap, true), allocator};
  if (open_watch() && (allocator == 0 || watch->can_measure_reserves)) {
    mapping_table_remove(&watch->table, range, &heap->account);
    mapping_table_add(&watch->table, range, owner);
    has_reserves = has_reserves || allocator != 0;
    if (allocator != 0 && stack_key_has_thread_state()) {
      allocating_thread.watched_count = WATCHED_ALLOCATIONS;
      touchers_note_faults();
    }
  }
  (void)heap_leave(heap);
}

void mapping_watch_put_back(struct address_range range, struct mapping_owner owner) {
  struct heap *heap = owner.site != 0 ? heap_enter() : NULL;
  if (heap != NULL) {
    mapping_table_remove(&watch->table, range, &heap->account);
    mapping_table_restore(&watch->table, range, owner, &heap->account);
    (void)heap_leave(heap);
  }
}
