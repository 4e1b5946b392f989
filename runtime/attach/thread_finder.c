#include "runtime/attach/thread_finder.h"

#include <stdlib.h>

#include "profiler/system/clock.h"
#include "runtime/attach/target_pools.h"
#include "runtime/attach/target_process.h"
#include "runtime/python/python_api.h"
#include "runtime/system/thread_probe.h"

/* No state has it, as some have 0 before their threads start. */
#define NO_HANDLE UINTPTR_MAX

enum {
  MAX_STATES = 16384,
  /* A thread's state is listed before the thread has put its handle there. */
  BINDING_US = 200 * US_PER_MS,
  USUAL_STACK_BYTES = 7 * 1024 * 1024,
};

static struct clock_reading read_clocks(uint32_t native_id) {
  uint64_t cpu_us = thread_probe_cpu_ns(native_id) / NS_PER_US;
  return (struct clock_reading){.time_us = clock_monotonic_us(), .cpu_us = cpu_us};
}

static void begin(struct thread_finder *finder, uint32_t native_id, bool counts_whole) {
  struct sink *sink = finder->sink;
  if (!target_thread_open(native_id)) {
    return;
  }
  struct sampled_thread *thread = thread_table_reserve(sink->threads);
  if (thread == NULL) {
    outbox_add_loss(&sink->stream->outbox, LOSS_THREAD_TABLE_FULL);
    target_thread_close(native_id);
    return;
  }
  thread->identity = (struct thread_identity){.native_id = native_id,
                                              .handle = NO_HANDLE,
                                              .stack_size = USUAL_STACK_BYTES,
                                              .is_main = native_id == finder->native_ids[0],
                                              .is_foreign = true};
  uint64_t queued_us = 0;
  (void)thread_probe_read_queued_us(native_id, &queued_us);
  struct clock_reading start = read_clocks(native_id);
  if (counts_whole) {
    uint64_t latest_us = excess(start.time_us, start.cpu_us + queued_us);
    start = (struct clock_reading){.time_us = thread->identity.is_main
                                                  ? finder->listed_us
                                                  : larger(latest_us, finder->listed_us)};
  }
  sink_begin_thread(sink, thread, start);
  thread->account.queued_us = counts_whole ? 0 : queued_us;
  finder->changed_us = clock_monotonic_us();
}

static void end(struct thread_finder *finder, struct sampled_thread *thread) {
  uint32_t native_id = thread->identity.native_id;
  struct observation last = {.now = read_clocks(native_id)};
  /* It has ended at some time since it was last seen. */
  last.now.time_us = larger(thread->plan.polled.time_us, finder->listed_us);
  if (thread->phase == THREAD_LIVE) {
    target_pools_end(thread, true);
  }
  sink_end_thread(finder->sink, thread, &last);
  target_thread_close(native_id);
}

static bool is_present(const struct sampled_thread *thread) {
  return thread->phase == THREAD_LIVE || thread->phase == THREAD_RESERVED;
}

static int compare_ids(const void *first, const void *second) {
  uint32_t a = *(const uint32_t *)first;
  uint32_t b = *(const uint32_t *)second;
  return (a > b) - (a < b);
}

static void take_listing(struct thread_finder *finder, bool counts_whole) {
  static uint32_t sorted[CPU_TIMER_MAX_SLOTS];
  static bool is_known[CPU_TIMER_MAX_SLOTS];
  struct thread_table *table = finder->sink->threads;
  size_t count = target_threads_list(finder->native_ids, CPU_TIMER_MAX_SLOTS);
  memcpy(sorted, finder->native_ids, count * sizeof(*sorted));
  memset(is_known, 0, count * sizeof(*is_known));
  qsort(sorted, count, sizeof(*sorted), compare_ids);
  for (uint32_t slot = 0; slot < table->slot_count; slot++) {
    struct sampled_thread *thread = &table->threads[slot];
    if (!is_present(thread)) {
      continue;
    }
    /* A listing can skip a thread while others end, so only a probe proves an end. */
    uint32_t native_id = thread->identity.native_id;
    const uint32_t *listed = bsearch(&native_id, sorted, count, sizeof(*sorted), compare_ids);
    if (listed == NULL) {
      (void)thread_probe_cpu_ns(native_id);
    }
    if (target_thread_has_ended(native_id)) {
      end(finder, thread);
    } else if (listed != NULL) {
      is_known[listed - sorted] = true;
    }
  }
  for (size_t i = 0; i < count; i++) {
    const uint32_t *listed =
        bsearch(&finder->native_ids[i], sorted, count, sizeof(*sorted), compare_ids);
    if (listed != NULL && !is_known[listed - sorted]) {
      begin(finder, *listed, counts_whole);
    }
  }
}

/* True if the handle is new. */
static bool bind_handle(struct thread_table *table, uintptr_t handle) {
  uint32_t native_id = target_thread_of_handle(handle);
  for (uint32_t slot = 0; native_id != 0 && slot < table->slot_count; slot++) {
    struct thread_identity *identity = &table->threads[slot].identity;
    if (is_present(&table->threads[slot]) && identity->native_id == native_id &&
        identity->handle == NO_HANDLE) {
      identity->handle = handle;
      identity->stack_top = target_thread_stack_top(native_id, handle);
      table->threads[slot].polls.hint = (struct thread_state_hint){0};
      return true;
    }
  }
  return false;
}

/* Goes through the states of all interpreters, the newest first. Returns how many it has bound. */
static size_t bind_handles(struct thread_table *table, size_t wanted_count) {
  const struct python_layout *layout = &python_layout;
  size_t count = 0;
  size_t steps = 0;
  for (uintptr_t interpreter = (uintptr_t)python.PyInterpreterState_Head();
       interpreter != 0 && count < wanted_count && steps++ < MAX_STATES;
       interpreter = safe_memory_read_word(interpreter + layout->interpreter.next)) {
    char copy[LAYOUT_HEAD_BYTES];
    for (uintptr_t state = safe_memory_read_word(interpreter + layout->interpreter.threads);
         count < wanted_count && steps++ < MAX_STATES &&
         safe_memory_read(copy, state, layout->thread.size);
         state = layout_word(copy, layout->thread.next)) {
      unsigned long handle;
      memcpy(&handle, copy + layout->thread.handle, sizeof(handle));
      count += bind_handle(table, handle);
    }
  }
  return count;
}

/* A thread without a handle runs no Python, until it gets a state. */
static void find_handles(struct thread_finder *finder, size_t unbound_count) {
  uintptr_t newest = safe_memory_read_word((uintptr_t)python.PyInterpreterState_Main() +
                                           python_layout.interpreter.threads);
  uint64_t id = safe_memory_read_word(newest + python_layout.thread.id);
  if (id != finder->newest_state_id || clock_monotonic_us() < finder->changed_us + BINDING_US) {
    finder->newest_state_id = id;
    (void)bind_handles(finder->sink->threads, unbound_count);
  }
}

bool thread_finder_start(struct thread_finder *finder, uint64_t start_us, bool counts_whole) {
  struct thread_table *table = finder->sink->threads;
  finder->listed_us = start_us;
  take_listing(finder, counts_whole);
  return bind_handles(table, table->running_count) > 0;
}

void thread_finder_update(struct thread_finder *finder, uint32_t thread_count) {
  struct thread_table *table = finder->sink->threads;
  uint64_t now_us = clock_monotonic_us();
  bool has_changed = thread_count != table->running_count;
  for (uint32_t slot = 0; slot < table->slot_count && !has_changed; slot++) {
    const struct sampled_thread *thread = &table->threads[slot];
    has_changed = is_present(thread) && target_thread_has_ended(thread->identity.native_id);
  }
  if (has_changed) {
    take_listing(finder, true);
  }
  finder->listed_us = now_us;
  size_t unbound_count = 0;
  for (uint32_t slot = 0; slot < table->slot_count; slot++) {
    const struct sampled_thread *thread = &table->threads[slot];
    unbound_count += is_present(thread) && thread->identity.handle == NO_HANDLE;
  }
  if (unbound_count > 0) {
    find_handles(finder, unbound_count);
  }
}
