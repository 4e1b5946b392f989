/* remote_walk.h for a watcher. From outside, the clock of a thread that is on a core moves only at
 * ticks, so a clock that stands still proves nothing of a runnable thread. */
#include "runtime/attach/code_check.h"
#include "runtime/attach/target_pools.h"
#include "runtime/attach/target_process.h"
#include "runtime/libraries/library_reader.h"
#include "runtime/python/frame_walker.h"
#include "runtime/sources/remote_walk.h"
#include "runtime/system/thread_probe.h"

enum {
  AGREEING_READINGS = 5,
  CORE_ATTEMPTS = 2,
  /* Readings agree most often on the commonest stack. So where they have lately differed, to try
   * them first would be unfair to brief calls. */
  RESTLESS_POLLS = 32,
  /* To take a core costs its thread some 130 us, which is too much for every interval. */
  RESTLESS_POLLS_PER_WALK = 2,
  WAIT_SITE_COUNT = 1024,
};

/* By slot: for how many more polls the thread counts as one that changes its stack all the time. */
static uint8_t restless_polls[CPU_TIMER_MAX_SLOTS];

/* Hashes of the calls in which threads have been found blocked. */
static uint64_t wait_sites[WAIT_SITE_COUNT];

static uint64_t site_of(const struct raw_stack *stack) {
  bool has_frames = stack->kind == RAW_STACK_PYTHON && stack->depth > 0;
  return has_frames ? hash_add(stack->frames[0].code, stack->frames[0].instruction) | 1 : 0;
}

static uint64_t *slot_of_site(uint64_t site) {
  return &wait_sites[site / 2 % WAIT_SITE_COUNT];
}

static void walk(struct sampled_thread *thread, struct raw_stack *stack) {
  frame_walker_walk(&thread->identity, &thread->polls.hint, stack);
}

static bool walk_still(struct sampled_thread *thread, uint64_t cpu_ns, struct raw_stack *stack) {
  walk(thread, stack);
  return thread_probe_cpu_ns(thread->identity.native_id) == cpu_ns;
}

/* What follows a walk that is believed. False if the stack has gained nothing by it. */
static bool read_values(struct sampled_thread *thread, struct raw_stack *stack) {
  code_check_stack(stack);
  target_pools_glance(thread, stack);
  return library_reader_read_other(stack);
}

static bool walk_until_agreed(struct sampled_thread *thread, struct raw_stack *stack) {
  walk(thread, stack);
  uint64_t first_hash = raw_stack_hash_calls(stack);
  for (unsigned i = 1; i < AGREEING_READINGS; i++) {
    walk(thread, stack);
    if (raw_stack_hash_calls(stack) != first_hash) {
      return false;
    }
  }
  return true;
}

static bool walk_off_core(struct sampled_thread *thread, struct raw_stack *stack) {
  uint32_t native_id = thread->identity.native_id;
  bool is_whole = false;
  for (unsigned i = 0; i < CORE_ATTEMPTS && !is_whole; i++) {
    thread_probe_take_core(native_id);
    uint64_t cpu_ns = thread_probe_cpu_ns(native_id);
    is_whole = target_thread_waits_for_core(native_id) && walk_still(thread, cpu_ns, stack);
  }
  target_thread_return_core();
  return is_whole;
}

bool remote_walk_still(struct sampled_thread *thread, uint64_t cpu_ns, struct raw_stack *stack) {
  if (!walk_still(thread, cpu_ns, stack) ||
      (read_values(thread, stack) && thread_probe_cpu_ns(thread->identity.native_id) != cpu_ns)) {
    return false;
  }
  /* A thread waits for the GIL at other instructions too, where it also works. */
  uint64_t site = site_of(stack);
  if (site != 0 && *slot_of_site(site) != site) {
    enum opcode_kind kind =
        code_reader_opcode_kind(stack->frames[0].code, stack->frames[0].instruction);
    *slot_of_site(site) = kind == OPCODE_CALLS_C || kind == OPCODE_CALLS_ANY ? site : 0;
  }
  return true;
}

static bool walk_running(struct sampled_thread *thread, struct raw_stack *stack) {
  uint8_t *restless = &restless_polls[thread->slot];
  if (*restless == 0 && walk_until_agreed(thread, stack)) {
    return true;
  }
  *restless = *restless > 0 ? *restless - 1 : RESTLESS_POLLS - 1;
  return walk_off_core(thread, stack) || walk_until_agreed(thread, stack);
}

/* A thread that has been woken is runnable, but stands in its blocking call until it gets a core.
 * On a busy machine that call would get the CPU time of the work around it. */
bool remote_walk_running(struct sampled_thread *thread, bool is_hurried, struct raw_stack *stack) {
  (void)is_hurried;
  uint32_t native_id = thread->identity.native_id;
  if (restless_polls[thread->slot] % RESTLESS_POLLS_PER_WALK != 0) {
    restless_polls[thread->slot]--;
    return false;
  }
  bool was_off_core = thread->account.blocked_until_us != 0 && target_thread_is_off_core(native_id);
  if (walk_running(thread, stack)) {
    (void)read_values(thread, stack);
  } else {
    stack->kind = RAW_STACK_TORN;
  }
  uint64_t site = site_of(stack);
  return site == 0 || *slot_of_site(site) != site ||
         (!was_off_core && thread_probe_is_runnable(native_id, true));
}
