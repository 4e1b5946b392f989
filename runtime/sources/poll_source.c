#include "runtime/sources/poll_source.h"

#include "profiler/system/clock.h"
#include "runtime/python/activity_reader.h"
#include "runtime/sources/open_wait_source.h"
#include "runtime/sources/remote_walk.h"
#include "runtime/sources/wait_source.h"
#include "runtime/system/thread_probe.h"

/* Reads what costs no more than one system call. Returns the CPU clock in full precision. */
static uint64_t read_clocks(struct sampled_thread *thread, struct observation *observation,
                            bool takes_unreported) {
  wait_filter_read(&thread->calls.filter, takes_unreported, observation->unreported_us);
  observation->call = wait_source_current_call(thread);
  uint64_t cpu_ns = thread_probe_cpu_ns(thread->identity.native_id);
  observation->now =
      (struct clock_reading){.time_us = clock_monotonic_us(), .cpu_us = cpu_ns / NS_PER_US};
  observation->timer_due_us = sampled_thread_timer_due_us(thread);
  return cpu_ns;
}

static void answer(struct poll_questions questions, const struct sampled_thread *thread,
                   struct observation *observation) {
  uint32_t native_id = thread->identity.native_id;
  bool guess = observation->kind == OBSERVED_RUNNABLE;
  if (questions.asks_clock && thread_probe_cpu_ns(native_id) != thread->polls.cpu_ns) {
    observation->kind = OBSERVED_RUNNABLE;
    observation->is_on_core = true;
  } else if (questions.asks_state) {
    observation->kind =
        thread_probe_is_runnable(native_id, guess) ? OBSERVED_RUNNABLE : OBSERVED_BLOCKED;
  }
  if (questions.asks_queued) {
    observation->queued_us.is_known =
        thread_probe_read_queued_us(native_id, &observation->queued_us.value);
  }
}

/* False if the thread has run meanwhile. */
static bool read_blocked_stack(struct poll_source *source, struct sampled_thread *thread,
                               const struct observation *observation) {
  struct thread_state_hint *hint = &thread->polls.hint;
  if (hint->address == 0) {
    hint->address = source->likely_state;
  }
  bool is_still = remote_walk_still(thread, thread->polls.cpu_ns, &source->stack);
  source->likely_state = hint->younger;
  if (source->stack.kind == RAW_STACK_NATIVE) {
    return is_still || thread_account_is_native(&thread->account);
  }
  uintptr_t object = thread->calls.object;
  if (is_still && object == 0 && observation->call.began_us == 0) {
    object = thread_probe_wait_address(thread->identity.native_id);
  }
  activity_reader_classify_wait(&source->stack, hint, object);
  return is_still;
}

/* False if the thread has entered or left a timed call meanwhile, or is not at work. */
static bool read_running_stack(struct poll_source *source, struct sampled_thread *thread,
                               struct observation *observation) {
  bool is_in_step = thread_account_is_in_step(&thread->account, observation->now.cpu_us);
  if (!remote_walk_running(thread, is_in_step, &source->stack) ||
      (is_in_step && thread->calls.began_us != observation->call.began_us)) {
    return false;
  }
  struct interruption position = thread_probe_position(thread->identity.native_id);
  observation->ticks = (struct tick_clocks){position.tick_ns, position.kernel_ns};
  if (position.instruction == 0) {
    position.was_in_kernel = thread_account_guess_in_kernel(&thread->account, observation);
  }
  source->stack.activity = activity_reader_classify(&source->stack, &thread->polls.hint, &position);
  return true;
}

static void poll_thread(struct poll_source *source, struct sampled_thread *thread, bool is_last) {
  struct observation observation = {0};
  sink_drain(source->sink);
  thread_probe_hold(thread->identity.native_id);
  uint64_t cpu_ns = read_clocks(thread, &observation, false);
  observation.has_run = cpu_ns != thread->polls.cpu_ns;
  thread->polls.cpu_ns = cpu_ns;
  answer(poll_plan_prepare(&thread->plan, &thread->account, &observation, is_last), thread,
         &observation);
  bool has_stack =
      poll_plan_wants_stack(&thread->account, &observation, is_last) &&
      (observation.kind == OBSERVED_BLOCKED ? read_blocked_stack(source, thread, &observation)
                                            : read_running_stack(source, thread, &observation));
  sink_observe(source->sink, thread, &observation, has_stack ? &source->stack : NULL);
  thread_probe_release();
}

void poll_source_run(struct poll_source *source) {
  struct sink *sink = source->sink;
  uint64_t now_us = clock_monotonic_us();
  uint32_t slot_count = sink->threads->slot_count;
  uint32_t first_slot = source->next_slot;
  poll_schedule_begin_round(&sink->schedule, now_us);
  for (uint32_t i = 0; i < slot_count; i++) {
    struct sampled_thread *thread = &sink->threads->threads[(first_slot + i) % slot_count];
    if (thread->phase != THREAD_LIVE) {
      continue;
    }
    if (!thread->is_leaving &&
        poll_plan_is_due(&thread->plan, &sink->schedule, &sink->account, now_us)) {
      source->next_slot = thread->plan.is_urgent ? source->next_slot : thread->slot + 1;
      poll_thread(source, thread, false);
    }
    open_wait_source_check(sink, thread, now_us);
    poll_schedule_include(&sink->schedule, &thread->plan, &sink->account, now_us);
  }
}

void poll_source_settle(struct poll_source *source) {
  struct sink *sink = source->sink;
  for (uint32_t slot = 0; slot < sink->threads->slot_count; slot++) {
    struct sampled_thread *thread = &sink->threads->threads[slot];
    if (thread->phase != THREAD_LIVE) {
      continue;
    }
    if (!thread->is_leaving) {
      poll_thread(source, thread, true);
    }
    open_wait_source_check(sink, thread, clock_monotonic_us());
    struct observation last = {0};
    sink_drain(sink);
    (void)read_clocks(thread, &last, true);
    thread_account_settle(&thread->account, &last);
  }
}

void poll_source_settle_rest(struct poll_source *source) {
  struct sink *sink = source->sink;
  for (uint32_t slot = 0; slot < sink->threads->slot_count; slot++) {
    struct sampled_thread *thread = &sink->threads->threads[slot];
    if (thread->phase == THREAD_LIVE) {
      uint64_t cpu_us = thread_probe_cpu_ns(thread->identity.native_id) / NS_PER_US;
      thread->timer.due_cpu_us = cpu_us;
      /* If the process was stopped, the stop may reach past the pause. This work did not. */
      thread_account_settle_cpu(
          &thread->account,
          (struct clock_reading){.time_us = clock_monotonic_us(), .cpu_us = cpu_us});
    }
  }
  poll_source_settle(source);
  sink->schedule.paid_until_us = 0;
}
