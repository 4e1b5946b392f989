#include "runtime/native/thread_pools.h"

#include "profiler/system/clock.h"
#include "runtime/native/stack_capture.h"
#include "runtime/system/safe_memory.h"
#include "runtime/system/thread_probe.h"

enum {
  /* Brief calls are seen only now and then, and pools spin for a while after a call. */
  CALLER_LIFETIME_US = 250 * US_PER_MS,
  BUSY_LIFETIME_US = US_PER_S,
  MAX_CALL_BYTES = 2 * RAW_STACK_WINDOW_BYTES,
  MAX_CHECKS_PER_TICK = 8,
  /* In the table of virtual functions of what std::thread runs, after two destructors. */
  RUN_METHOD_OFFSET = 2 * sizeof(void *),
};

bool thread_pools_are_busy(const struct thread_pools *pools, uint64_t time_us) {
  return time_us < pools->busy_until_us;
}

static uint32_t pools_at(const struct thread_pools *pools, unsigned count, uint64_t address) {
  uint32_t found = 0;
  for (unsigned i = 0; i < count; i++) {
    found |= library_has(pools->pools[i].library, address) ? 1U << i : 0;
  }
  return found;
}

uint32_t thread_pools_find_called(const struct thread_pools *pools,
                                  const struct machine_state *machine, uintptr_t entry_address,
                                  char window[RAW_STACK_WINDOW_BYTES]) {
  unsigned pool_count = pools->count;
  uint32_t called = pools_at(pools, pool_count, machine->instruction);
  if (called == (UINT64_C(1) << pool_count) - 1) {
    return called;
  }
  uintptr_t address = machine->stack_pointer;
  uintptr_t end =
      entry_address - address < MAX_CALL_BYTES ? entry_address : address + MAX_CALL_BYTES;
  for (size_t count; (count = stack_capture_read(address, end, window)) > 0;
       address += count * sizeof(uint64_t)) {
    for (size_t i = 0; i < count; i++) {
      uint64_t value;
      memcpy(&value, window + i * sizeof(value), sizeof(value));
      called |= library_table_may_be_code(value) ? pools_at(pools, pool_count, value) : 0;
    }
  }
  return called;
}

void thread_pools_note_caller(struct thread_pools *pools, uint32_t called,
                              struct pool_caller caller, uint64_t time_us) {
  for (struct thread_pool *pool = pools->pools; called != 0; called >>= 1, pool++) {
    if ((called & 1) != 0) {
      pool->caller = caller;
      pool->called_us = time_us;
    }
  }
}

static bool still_waits(const struct pool_waiter *waiter, const struct sampled_thread *thread) {
  return thread->phase == THREAD_LIVE && thread->account.is_blocked && waiter->caller.stack != 0 &&
         waiter->cpu_ns == thread->polls.cpu_ns;
}

void thread_pools_check_waiters(struct thread_pools *pools, const struct thread_table *threads,
                                char window[RAW_STACK_WINDOW_BYTES]) {
  size_t check_count = 0;
  for (uint32_t slot = 0; slot < threads->slot_count && check_count < MAX_CHECKS_PER_TICK; slot++) {
    const struct sampled_thread *thread = &threads->threads[slot];
    struct pool_waiter *waiter = &pools->waiters[slot];
    if (!still_waits(waiter, thread) || waiter->checked_count == pools->count) {
      continue;
    }
    struct machine_state machine;
    bool waits_for_thread =
        machine_state_of_blocked(thread->identity.native_id, &machine) && machine.waits_for_thread;
    uint32_t called = waits_for_thread
                          ? thread_pools_find_called(pools, &machine, waiter->entry_address, window)
                          : 0;
    waiter->pools = thread_probe_cpu_ns(thread->identity.native_id) == waiter->cpu_ns ? called : 0;
    waiter->checked_count = pools->count;
    check_count++;
  }
}

static const struct library *find_library(const struct thread_launch *launch) {
  const struct library *library = library_table_find((uintptr_t)launch->routine);
  if (library != NULL && library->role == NATIVE_ROLE_RUNTIME) {
    uintptr_t methods = safe_memory_read_word((uintptr_t)launch->argument);
    library = library_table_find(safe_memory_read_word(methods + RUN_METHOD_OFFSET));
  }
  return library != NULL && library->role == NATIVE_ROLE_LIBRARY ? library : NULL;
}

struct thread_pool *thread_pools_join(struct thread_pools *pools,
                                      const struct sampled_thread *thread) {
  const struct library *library = find_library(&thread->launch);
  if (library == NULL || thread->account.latest.cpu.stack == STACK_NONE) {
    library_table_refresh();
    library = find_library(&thread->launch);
  }
  struct thread_pool *pool = pools->pools;
  while (pool < pools->pools + pools->count && pool->library != library) {
    pool++;
  }
  if (library == NULL || pool == pools->pools + THREAD_POOLS_CAPACITY) {
    return NULL;
  }
  if (pool->library == NULL) {
    pool->library = library;
    pools->count++;
  }
  return pool;
}

/* A pool has begun to work, and its caller may be a thread that is seldom polled. */
static void hasten_polls(struct thread_table *threads, struct poll_schedule *schedule) {
  for (uint32_t slot = 0; slot < threads->slot_count; slot++) {
    struct sampled_thread *thread = &threads->threads[slot];
    if (thread->phase == THREAD_LIVE && !thread_account_is_native(&thread->account)) {
      poll_plan_hasten(&thread->plan, schedule);
    }
  }
}

/* Threads that wait in the same library take turns. */
static const struct pool_waiter *find_waiter(struct thread_pools *pools, struct thread_pool *pool,
                                             struct thread_table *threads,
                                             struct poll_schedule *schedule) {
  uint32_t bit = 1U << (pool - pools->pools);
  for (uint32_t i = 1; i <= threads->slot_count; i++) {
    uint32_t slot = (pool->last_waiter + i) % threads->slot_count;
    struct sampled_thread *thread = &threads->threads[slot];
    struct pool_waiter *waiter = &pools->waiters[slot];
    if ((waiter->pools & bit) == 0 || !still_waits(waiter, thread)) {
      continue;
    }
    if (thread_probe_cpu_ns(thread->identity.native_id) == waiter->cpu_ns) {
      pool->last_waiter = slot;
      return waiter;
    }
    waiter->pools = 0;
    poll_plan_hasten(&thread->plan, schedule);
  }
  return NULL;
}

struct pool_caller thread_pools_find_caller(struct thread_pools *pools, struct thread_pool *pool,
                                            struct thread_table *threads,
                                            struct poll_schedule *schedule, uint64_t time_us) {
  if (!thread_pools_are_busy(pools, time_us + BUSY_LIFETIME_US - CALLER_LIFETIME_US)) {
    hasten_polls(threads, schedule);
  }
  pools->busy_until_us = time_us + BUSY_LIFETIME_US;
  schedule->watch_until_us = time_us + CALLER_LIFETIME_US;
  const struct pool_waiter *waiter = find_waiter(pools, pool, threads, schedule);
  if (waiter != NULL) {
    pool->caller = waiter->caller;
    pool->called_us = time_us;
  }
  return time_us < pool->called_us + CALLER_LIFETIME_US ? pool->caller : (struct pool_caller){0};
}
