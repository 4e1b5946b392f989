#include "runtime/sampling/look_source.h"

#include "profiler/system/clock.h"
#include "runtime/sampling/remote_walk.h"
#include "runtime/system/thread_probe.h"

enum {
  /* A thread that has been waiting in one place for some time is looked at after this fraction of
   * that time, which bounds the error of a wait's length at half as much. */
  STEADY_TIME_PER_PERIOD = 10,
  LONGEST_PERIOD_US = 400 * US_PER_MS,
  /* While its timer samples it, a running thread needs looks only to have its samples sent. */
  RUNNING_PERIOD_PERCENT = 140,
  RUNNING_STEADY_INTERVALS = 4,
  /* Less time off the CPU than this is not worth finding a place for yet. */
  NOTABLE_WAIT_US = 250,
  /* With more than this, a thread that is never found blocked must be waiting for a core. */
  LONGEST_UNEXPLAINED_US = 500 * US_PER_MS,
  /* Where the system does not tell, a thread that ran for this part of the time is runnable. */
  BUSY_FRACTION = 5,
  /* A timer this late is not getting through. The slowest kernels tick every 10 ms. */
  TIMER_GRACE_US = 40 * US_PER_MS,
  /* However many threads there are, there is a budget for looks that read more than a clock. */
  COSTLY_LOOKS_PER_INTERVAL = 2,
  CHEAP_LOOKS_PER_COSTLY = 8,
  BURST_INTERVALS = 128,
  TAIL_STEPS_PER_INTERVAL = 8,
};

static uint64_t clamp(uint64_t value, uint64_t lowest, uint64_t highest) {
  if (value > highest) {
    value = highest;
  }
  return value < lowest ? lowest : value;
}

static bool has_working_timer(const struct sampled_thread *thread, struct thread_moment now) {
  return cpu_timer_is_armed(thread->slot) &&
         now.cpu_us < thread->timing.due_cpu_us + TIMER_GRACE_US;
}

static void account_for_queueing(struct sampled_thread *thread, struct thread_moment now) {
  uint64_t queued_us = thread_probe_queued_us(thread->identity.native_id);
  if (queued_us > thread->sighting.queued_us) {
    thread_account_was_queued(&thread->account, queued_us - thread->sighting.queued_us, now);
    thread->sighting.queued_us = queued_us;
  }
}

static void see_runnable(struct look_source *source, struct recording *recording,
                         struct sampled_thread *thread, struct thread_moment now) {
  struct thread_account *account = &thread->account;
  thread_account_found_runnable(account, now);
  if (thread_account_unexplained_us(account, now) > LONGEST_UNEXPLAINED_US) {
    thread_account_was_queued(account, UINT64_MAX, now);
  }
  if (!has_working_timer(thread, now) && thread_account_uncharged_cpu_us(account, now) > 0) {
    remote_walk_running(thread, &source->stack);
    recording_add_cpu_sample(recording, thread, &source->stack, now);
  }
}

static void see_blocked(struct look_source *source, struct recording *recording,
                        struct sampled_thread *thread, struct thread_moment now) {
  /* If it has woken meanwhile, the time stays unexplained until the next look. */
  if (!remote_walk_still(thread, thread->sighting.cpu_ns, &source->stack)) {
    return;
  }
  uint32_t stack = recording_intern(recording, &source->stack);
  if (stack == STACK_NATIVE_THREAD) {
    stack = STACK_UNCOUNTED; /* Pools of idle native threads would swamp the wall time. */
  }
  if (stack == STACK_NONE) {
    return;
  }
  if (stack != thread->account.wait_stack) {
    thread->sighting.steady_since_us = now.time_us;
  }
  thread_account_found_blocked(&thread->account, stack, now);
}

/* For a thread that has run since the last look, or was runnable then. True if that was costly. */
static bool examine(struct look_source *source, struct recording *recording,
                    struct sampled_thread *thread, struct thread_moment now, bool was_busy) {
  uint32_t native_id = thread->identity.native_id;
  bool has_waited = thread_account_unexplained_us(&thread->account, now) >= NOTABLE_WAIT_US;
  if (!has_waited && has_working_timer(thread, now)) {
    thread_account_found_runnable(&thread->account, now);
    return false;
  }
  bool is_on_core = thread_probe_cpu_ns(native_id) != thread->sighting.cpu_ns;
  bool guess = was_busy && !has_working_timer(thread, now);
  /* A thread that is off its core may only have made way for this one. */
  bool is_runnable = is_on_core || !has_waited || thread_probe_is_runnable(native_id, guess);
  if (has_waited) {
    account_for_queueing(thread, now);
  }
  (is_runnable ? see_runnable : see_blocked)(source, recording, thread, now);
  return true;
}

static uint64_t choose_period_us(const struct recording *recording,
                                 const struct sampled_thread *thread, struct thread_moment now,
                                 bool has_run) {
  uint64_t interval_us = recording->interval_us;
  uint64_t steady_us = now.time_us - thread->sighting.steady_since_us;
  /* A timer wakes the sampler when its thread runs again. Without one, nothing would. */
  bool has_timer = has_working_timer(thread, now);
  if (thread->account.is_blocked || (!has_run && has_timer)) {
    uint64_t period_us = steady_us / STEADY_TIME_PER_PERIOD;
    return clamp(has_timer ? period_us : period_us / 2, interval_us,
                 has_timer ? LONGEST_PERIOD_US : LONGEST_PERIOD_US / 8);
  }
  if (has_timer && steady_us > RUNNING_STEADY_INTERVALS * interval_us) {
    return interval_us * RUNNING_PERIOD_PERCENT / 100;
  }
  return interval_us;
}

static void look(struct look_source *source, struct recording *recording,
                 struct sampled_thread *thread) {
  struct thread_sighting *sighting = &thread->sighting;
  uint64_t cpu_ns = thread_probe_cpu_ns(thread->identity.native_id);
  struct thread_moment now = {.time_us = clock_monotonic_us(), .cpu_us = cpu_ns / NS_PER_US};
  bool has_run = cpu_ns != sighting->cpu_ns;
  bool was_busy =
      (cpu_ns - sighting->cpu_ns) / NS_PER_US * BUSY_FRACTION > now.time_us - sighting->time_us;
  bool was_blocked = thread->account.is_blocked;
  bool is_costly = false;
  sighting->time_us = now.time_us;
  if (was_blocked && !has_run) {
    thread_account_found_blocked(&thread->account, thread->account.wait_stack, now);
  } else {
    sighting->cpu_ns = cpu_ns;
    is_costly = examine(source, recording, thread, now, was_busy);
  }
  if (thread->account.is_blocked != was_blocked) {
    sighting->steady_since_us = now.time_us;
  }
  sighting->period_us = choose_period_us(recording, thread, now, has_run);

  uint64_t price_us = recording->interval_us / COSTLY_LOOKS_PER_INTERVAL;
  source->paid_until_us += is_costly ? price_us : price_us / CHEAP_LOOKS_PER_COSTLY;
}

uint64_t look_source_run(struct look_source *source, struct recording *recording) {
  uint64_t now_us = clock_monotonic_us();
  uint64_t credit_us = now_us + BURST_INTERVALS * recording->interval_us;
  uint64_t wait_us = LONGEST_PERIOD_US;
  uint32_t slot_count = recording->threads.slot_count;
  uint32_t first_slot = source->next_slot;
  if (source->paid_until_us < now_us) {
    source->paid_until_us = now_us;
  }
  for (uint32_t i = 0; i < slot_count; i++) {
    struct sampled_thread *thread = &recording->threads.threads[(first_slot + i) % slot_count];
    const struct thread_sighting *sighting = &thread->sighting;
    if (thread->phase != THREAD_LIVE) {
      continue;
    }
    /* Taking those that are half due lets threads share a wake-up. */
    if (sighting->time_us + sighting->period_us / 2 <= now_us &&
        source->paid_until_us < credit_us) {
      look(source, recording, thread);
      source->next_slot = thread->slot + 1;
    }
    uint64_t due_us = sighting->time_us + sighting->period_us;
    wait_us = clamp(due_us > now_us ? due_us - now_us : 0, 0, wait_us);
  }
  return clamp(wait_us, recording->interval_us, UINT64_MAX);
}

void look_source_settle(struct look_source *source, struct recording *recording) {
  for (uint32_t slot = 0; slot < recording->threads.slot_count; slot++) {
    struct sampled_thread *thread = &recording->threads.threads[slot];
    if (thread->phase != THREAD_LIVE) {
      continue;
    }
    uint64_t cpu_ns = thread_probe_cpu_ns(thread->identity.native_id);
    struct thread_moment now = {.time_us = clock_monotonic_us(), .cpu_us = cpu_ns / NS_PER_US};
    if (thread_account_unexplained_us(&thread->account, now) > recording->interval_us &&
        !thread->is_leaving) {
      look(source, recording, thread);
    }
    thread_account_settle(&thread->account, now);
  }
}

void look_source_send_tails(struct recording *recording) {
  for (uint32_t slot = 0; slot < recording->threads.slot_count; slot++) {
    struct sampled_thread *thread = &recording->threads.threads[slot];
    struct thread_sighting *sighting = &thread->sighting;
    uint64_t step_us = recording->interval_us / TAIL_STEPS_PER_INTERVAL;
    uint64_t cpu_us = sighting->cpu_ns / NS_PER_US;
    if (thread->phase != THREAD_LIVE || thread->account.cpu_stack == STACK_NONE ||
        cpu_us < sighting->tail_cpu_us + step_us ||
        cpu_us < thread->account.charged.cpu_us + step_us) {
      continue;
    }
    struct record record = {
        .type = RECORD_TAIL,
        .tail = {.thread = slot,
                 .stack = thread->account.cpu_stack,
                 .cpu_us = cpu_us - thread->account.charged.cpu_us,
                 .time_us = sighting->time_us},
    };
    outbox_add(&recording->outbox, &record);
    sighting->tail_cpu_us = cpu_us;
  }
}
