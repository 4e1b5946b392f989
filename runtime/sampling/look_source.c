#include "runtime/sampling/look_source.h"

#include "profiler/system/clock.h"
#include "runtime/native/native_sampling.h"
#include "runtime/python/activity_reader.h"
#include "runtime/python/gil_reader.h"
#include "runtime/python/label_reader.h"
#include "runtime/sampling/remote_walk.h"
#include "runtime/system/thread_probe.h"

enum {
  /* A thread that has been waiting in one place for some time is looked at after this fraction of
   * that time, which bounds the error of a wait's length at half as much. */
  STEADY_TIME_PER_PERIOD = 10,
  LONGEST_PERIOD_US = 400 * US_PER_MS,
  /* The waiting of a thread that runs no Python is not counted, so there is little to find. */
  LONGEST_NATIVE_PERIOD_US = US_PER_S,
  /* While its timer samples it, a running thread needs looks only to have its samples sent. */
  RUNNING_PERIOD_PERCENT = 140,
  RUNNING_STEADY_INTERVALS = 4,
  /* Once its handler keeps the samples safe, looks only have to find where it starts to wait. */
  RELAXED_PERIOD_INTERVALS = 5,
  /* With more than this, a thread that is never found blocked must be waiting for a core. */
  LONGEST_UNEXPLAINED_US = 500 * US_PER_MS,
  /* Where the system does not tell, a thread that ran for this part of the time is runnable. */
  BUSY_FRACTION = 5,
  /* A timer this late is not getting through. The slowest kernels tick every 10 ms. */
  TIMER_GRACE_US = 40 * US_PER_MS,
  /* However many threads there are, an interval pays for one look that reads more than a clock. */
  CHEAP_LOOKS_PER_COSTLY = 32,
  /* Those that find a new wait. Not one for the GIL: a crowd of threads never runs out of these. */
  FRUITFUL_LOOKS_PER_COSTLY = 4,
  SHORTEST_PRICE_US = 2 * US_PER_MS,
  BURST_LOOKS = 192,
  TAIL_STEPS_PER_INTERVAL = 8,
};

static uint64_t clamp(uint64_t value, uint64_t lowest, uint64_t highest) {
  if (value > highest) {
    value = highest;
  }
  return value < lowest ? lowest : value;
}

static uint64_t look_price_us(const struct recording *recording) {
  return clamp(recording->interval_us, SHORTEST_PRICE_US, UINT64_MAX);
}

static bool has_working_timer(const struct sampled_thread *thread, struct thread_moment now) {
  return cpu_timer_is_armed(thread->slot) &&
         now.cpu_us < thread->timing.due_cpu_us + TIMER_GRACE_US;
}

/* The kernel reports a wait for a core only once it has ended, when its start may have been taken
 * for the end of a blocked stretch. That adds up only in the many short waits for the GIL, so there
 * the next ones make up for it. */
static void account_for_queueing(struct sampled_thread *thread, struct thread_moment now) {
  struct thread_sighting *sighting = &thread->sighting;
  uint64_t queued_us = thread_probe_queued_us(thread->identity.native_id);
  if (queued_us > sighting->queued_us) {
    sighting->owed_queued_us += queued_us - sighting->queued_us;
    sighting->queued_us = queued_us;
  }
  uint64_t paid_us =
      clamp(sighting->owed_queued_us, 0, thread_account_unexplained_us(&thread->account, now));
  thread_account_was_queued(&thread->account, paid_us, now);
  sighting->owed_queued_us = sighting->waits_for_gil ? sighting->owed_queued_us - paid_us : 0;
}

/* Until the next tick, a thread is taken to be where the last one found it. But one that sleeps
 * whenever a tick comes gets no next one, and must not stay in the kernel for ever. Missed ticks
 * alone show nothing: on a crowded core, a long system call misses many. */
static struct interruption probe_position(struct sampled_thread *thread, struct thread_moment now) {
  struct thread_sighting *sighting = &thread->sighting;
  bool has_left = sighting->busy_since_us > sighting->kernel_moment.time_us &&
                  now.cpu_us > sighting->kernel_moment.cpu_us + TIMER_GRACE_US;
  struct interruption position =
      thread_probe_position(thread->identity.native_id, sighting->was_in_kernel && !has_left);
  if (position.kernel_ns > sighting->kernel_ns) {
    sighting->kernel_moment = now;
  }
  sighting->kernel_ns = position.kernel_ns;
  return position;
}

/* An armed timer is late because its thread is in one long system call, runs only between ticks, or
 * is on a stalled core. The first position would be estimated from the time before that, so it only
 * tells whether the thread is in the kernel. */
static void sample_in_place_of_timer(struct look_source *source, struct recording *recording,
                                     struct sampled_thread *thread, struct thread_moment now) {
  struct thread_sighting *sighting = &thread->sighting;
  uint64_t due_cpu_us = thread->timing.due_cpu_us;
  struct interruption position = probe_position(thread, now);
  bool is_first = cpu_timer_is_armed(thread->slot) && sighting->probed_cpu_us < due_cpu_us;
  sighting->probed_cpu_us = now.cpu_us;
  if (is_first) {
    sighting->was_in_kernel = position.tick_ns == thread->timing.tick_ns
                                  ? thread->timing.was_in_kernel
                                  : position.kernel_ns > thread->timing.kernel_ns;
    return;
  }
  sighting->was_in_kernel = position.was_in_kernel;
  remote_walk_running(thread, &source->stack);
  /* If the walk had to wait for a stalled core, the timer has told where the thread was then. */
  if (thread->timing.due_cpu_us != due_cpu_us) {
    return;
  }
  source->stack.activity =
      activity_reader_classify(&source->stack, &thread->sighting.hint, &position);
  recording_add_cpu_sample(recording, thread, &source->stack, now, 0);
}

static void see_runnable(struct look_source *source, struct recording *recording,
                         struct sampled_thread *thread, struct thread_moment now) {
  struct thread_account *account = &thread->account;
  thread_account_found_runnable(account, now);
  if (thread_account_unexplained_us(account, now) > LONGEST_UNEXPLAINED_US) {
    thread_account_was_queued(account, UINT64_MAX, now);
  }
  if (!has_working_timer(thread, now) && thread_account_uncharged_cpu_us(account, now) > 0) {
    sample_in_place_of_timer(source, recording, thread, now);
  }
}

static bool waits_for_gil(const struct sampled_thread *thread, const struct raw_stack *stack) {
  const struct thread_state_hint *hint = &thread->sighting.hint;
  return stack->thread_state != 0 && gil_reader_is_taken(hint) &&
         gil_reader_has_address(hint, thread_probe_wait_address(thread->identity.native_id));
}

/* STACK_NONE if the thread has run meanwhile. Its time then stays unexplained until the next look.
 */
static struct context find_wait_context(struct look_source *source, struct recording *recording,
                                        struct sampled_thread *thread) {
  struct thread_state_hint *hint = &thread->sighting.hint;
  if (hint->address == 0) {
    hint->address = source->likely_state;
  }
  bool is_still = remote_walk_still(thread, thread->sighting.cpu_ns, &source->stack);
  source->likely_state = hint->younger;
  if (!is_still) {
    return context_of_stack(STACK_NONE);
  }
  /* Pools of idle native threads would swamp the wall time. */
  if (source->stack.kind == RAW_STACK_NATIVE) {
    return context_of_stack(STACK_UNCOUNTED);
  }
  source->stack.label = label_reader_for_waiting(source->stack.label, source->stack.thread_state);
  thread->sighting.waits_for_gil = waits_for_gil(thread, &source->stack);
  source->stack.activity = thread->sighting.waits_for_gil ? ACTIVITY_GIL : ACTIVITY_BLOCKED;
  struct context context = recording_intern(recording, &source->stack);
  return native_sampling_refine_wait(recording, thread, &source->stack, context);
}

static void see_blocked(struct look_source *source, struct recording *recording,
                        struct sampled_thread *thread, struct thread_moment now) {
  struct context context = find_wait_context(source, recording, thread);
  if (context.stack == STACK_NONE) {
    return;
  }
  if (!context_equals(context, thread->account.wait_context)) {
    thread->sighting.steady_since_us = now.time_us;
  }
  thread->sighting.is_busy = false;
  thread->sighting.busy_since_us = now.time_us;
  thread_account_found_blocked(&thread->account, context, now);
}

/* For a thread that has run since the last look, or was runnable then. True if that was costly. */
static bool examine(struct look_source *source, struct recording *recording,
                    struct sampled_thread *thread, struct thread_moment now, bool ran_much) {
  uint32_t native_id = thread->identity.native_id;
  bool has_timer = has_working_timer(thread, now);
  bool has_waited = thread_account_unexplained_us(&thread->account, now) >= THREAD_NOTABLE_WAIT_US;
  if (!has_waited && has_timer) {
    thread_account_found_runnable(&thread->account, now);
    return false;
  }
  /* Whether such a thread is blocked does not matter, only whether it has entered Python. */
  if (has_timer && thread_account_is_native(&thread->account)) {
    see_blocked(source, recording, thread, now);
    return true;
  }
  /* A thread that is off its core may only have made way for this one. */
  bool is_runnable = !has_waited || thread_probe_cpu_ns(native_id) != thread->sighting.cpu_ns ||
                     thread_probe_is_runnable(native_id, ran_much && !has_timer);
  bool handler_explains = is_runnable && has_timer && thread->sighting.is_busy;
  if (has_waited && !handler_explains) {
    account_for_queueing(thread, now);
  }
  (is_runnable ? see_runnable : see_blocked)(source, recording, thread, now);
  return true;
}

static uint64_t choose_period_us(const struct look_source *source,
                                 const struct recording *recording,
                                 const struct sampled_thread *thread, struct thread_moment now,
                                 bool has_run) {
  uint64_t interval_us = recording->interval_us;
  uint64_t steady_us = now.time_us - thread->sighting.steady_since_us;
  /* A timer wakes the sampler when its thread runs again. Without one, nothing would. */
  bool has_timer = has_working_timer(thread, now);
  if (has_timer && thread_account_is_native(&thread->account)) {
    return clamp(steady_us / 2, interval_us, LONGEST_NATIVE_PERIOD_US);
  }
  if (thread->account.is_blocked || (!has_run && has_timer)) {
    uint64_t period_us = steady_us / STEADY_TIME_PER_PERIOD;
    return clamp(has_timer ? period_us : period_us / 2, interval_us,
                 has_timer ? LONGEST_PERIOD_US : LONGEST_PERIOD_US / 8);
  }
  if (!has_timer || steady_us <= RUNNING_STEADY_INTERVALS * interval_us) {
    return interval_us;
  }
  uint64_t period_us = interval_us * RUNNING_PERIOD_PERCENT / 100;
  /* At a higher rate, samples come too late to keep the loss within two intervals. */
  if (!thread->sighting.is_busy || interval_us < 2 * cpu_timer_resolution_us()) {
    return period_us;
  }
  uint64_t busy_us = now.time_us - thread->sighting.busy_since_us;
  return source->may_relax ? clamp(busy_us / 2, period_us, RELAXED_PERIOD_INTERVALS * interval_us)
                           : period_us;
}

static void look(struct look_source *source, struct recording *recording,
                 struct sampled_thread *thread) {
  struct thread_sighting *sighting = &thread->sighting;
  thread_probe_hold(thread->identity.native_id);
  uint64_t cpu_ns = thread_probe_cpu_ns(thread->identity.native_id);
  struct thread_moment now = {.time_us = clock_monotonic_us(), .cpu_us = cpu_ns / NS_PER_US};
  bool has_run = cpu_ns != sighting->cpu_ns;
  bool ran_much =
      (cpu_ns - sighting->cpu_ns) / NS_PER_US * BUSY_FRACTION > now.time_us - sighting->time_us;
  bool ran_little = now.cpu_us == sighting->cpu_ns / NS_PER_US;
  bool was_blocked = thread->account.is_blocked;
  struct context known_wait_context = thread->account.wait_context;
  bool is_costly = false;
  sighting->time_us = now.time_us;
  if (was_blocked && !has_run) {
    thread_account_found_blocked(&thread->account, thread->account.wait_context, now);
  } else {
    sighting->cpu_ns = cpu_ns;
    is_costly = examine(source, recording, thread, now, ran_much);
  }
  thread_probe_release();
  if (thread->account.is_blocked != was_blocked && !thread_account_is_native(&thread->account)) {
    sighting->steady_since_us = now.time_us;
  }
  sighting->period_us = choose_period_us(source, recording, thread, now, has_run);

  /* Where clocks are coarse, an idle thread needs a whole look. At its full price, a pool of them
   * would take the samples of the one that works. */
  bool stayed_idle = was_blocked && thread->account.is_blocked && ran_little;
  uint64_t divisor = is_costly && !stayed_idle ? 1 : CHEAP_LOOKS_PER_COSTLY;
  if (!context_equals(thread->account.wait_context, known_wait_context) &&
      !sighting->waits_for_gil) {
    divisor = FRUITFUL_LOOKS_PER_COSTLY;
  }
  source->paid_until_us += look_price_us(recording) / divisor;
}

uint64_t look_source_run(struct look_source *source, struct recording *recording, bool may_relax) {
  uint64_t now_us = clock_monotonic_us();
  uint64_t credit_us = now_us + BURST_LOOKS * look_price_us(recording);
  uint64_t wait_us = LONGEST_PERIOD_US;
  uint32_t slot_count = recording->threads.slot_count;
  uint32_t first_slot = source->next_slot;
  source->may_relax = may_relax;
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
  /* With the budget spent, a round could look at little anyway. */
  uint64_t shortest_us = source->paid_until_us < credit_us
                             ? recording->interval_us
                             : recording->interval_us * RUNNING_PERIOD_PERCENT / 100;
  return clamp(wait_us, shortest_us, UINT64_MAX);
}

bool look_source_can_wait(const struct recording *recording, const struct sampled_thread *thread) {
  return thread->sighting.period_us > recording->interval_us;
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
      recording_drain(recording);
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
    if (thread->phase != THREAD_LIVE || thread->account.cpu_context.stack == STACK_NONE ||
        cpu_us < sighting->tail_cpu_us + step_us ||
        cpu_us < thread->account.charged.cpu_us + step_us) {
      continue;
    }
    struct record record = {
        .type = RECORD_TAIL,
        .tail = {.thread = slot,
                 .context = context_to_record(thread->account.cpu_context),
                 .cpu_us = cpu_us - thread->account.charged.cpu_us,
                 .time_us = sighting->time_us},
    };
    outbox_add(&recording->outbox, &record);
    sighting->tail_cpu_us = cpu_us;
  }
}
