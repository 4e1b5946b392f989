#include "runtime/sources/wait_source.h"

#include <errno.h>

#include "profiler/system/clock.h"
#include "runtime/python/activity_reader.h"
#include "runtime/python/frame_walker.h"
#include "runtime/python/gil_reader.h"
#include "runtime/system/thread_probe.h"

enum {
  /* An observation that took longer than this has lost its core meanwhile. */
  USUAL_COST_US = 100
};

static enum wait_kind kind_of(uintptr_t object) {
  return gil_reader_is_in_main_gil(object) ? WAIT_GIL : WAIT_ORDINARY;
}

static void publish_call(struct thread_calls *calls, uintptr_t object, uint64_t began_us) {
  atomic_store_explicit(&calls->object, object, memory_order_relaxed);
  atomic_store_explicit(&calls->began_us, began_us, memory_order_release);
}

struct timed_call wait_source_current_call(const struct sampled_thread *thread) {
  uint64_t began_us = thread->calls.began_us;
  return (struct timed_call){began_us, kind_of(began_us != 0 ? thread->calls.object : 0)};
}

void wait_source_begin(const struct wait_source *source, struct sampled_thread *thread,
                       struct blocking_call *call) {
  if (!source->is_abandoned && !thread->calls.is_muted) {
    if (thread->calls.wants_cpu_time) {
      call->began_cpu_us = (struct counter){true, clock_thread_cpu_us()};
    }
    call->began_us = clock_monotonic_us();
  }
  publish_call(&thread->calls, call->object, call->began_us);
}

static bool queue_observation(struct wait_source *source, struct sampled_thread *thread,
                              const struct blocking_call *call,
                              const struct observation *observation) {
  struct queued_observation *entry = observation_queue_claim(source->queue);
  if (entry == NULL) {
    return false;
  }
  entry->thread = thread;
  entry->observation = *observation;
  frame_walker_walk(&thread->identity, &thread->calls.hint, &entry->stack);
  activity_reader_classify_wait(&entry->stack, &thread->calls.hint, call->object);
  native_sampling_capture_call(source->native, (size_t)(entry - source->queue->entries), thread,
                               &entry->stack, &call->site);
  observation_queue_publish(source->queue, entry);
  return true;
}

static bool observe(struct wait_source *source, struct sampled_thread *thread,
                    const struct blocking_call *call, struct observation *observation) {
  struct thread_calls *calls = &thread->calls;
  /* A child of vfork runs on its parent's thread, with clocks of its own. */
  if (source->pid != thread_identity_process_id()) {
    return false;
  }
  observation->now =
      (struct clock_reading){.cpu_us = clock_thread_cpu_us(), .time_us = observation->now.time_us};
  observation->block_count = (struct counter){true, thread_probe_own_block_count()};
  bool has_blocked = observation->block_count.value != calls->block_count;
  calls->block_count = observation->block_count.value;
  /* A call that only worked for long, such as a large read, is the timer's to sample. */
  if (!has_blocked && observation->brought_us == 0 && calls->wanted_began_us != call->began_us) {
    return false;
  }
  if (call->began_cpu_us.is_known) {
    observation->call_cpu_us = observation->now.cpu_us - call->began_cpu_us.value;
  }
  observation->timer_due_us = sampled_thread_timer_due_us(thread);
  wait_filter_read(&calls->filter, false, observation->unreported_us);
  wait_budget_spend(&source->budget, observation->call.kind, observation->now.time_us,
                    source->interval_us);
  return queue_observation(source, thread, call, observation);
}

static bool finish_timed_call(struct wait_source *source, struct sampled_thread *thread,
                              const struct blocking_call *call) {
  uint64_t now_us = clock_monotonic_us();
  if (now_us - call->began_us < WAIT_FILTER_SHORTEST_US) {
    return false;
  }
  struct timed_call timed = {call->began_us, kind_of(call->object)};
  struct wait_choice choice = {.is_reported = true};
  if (thread->calls.wanted_began_us != call->began_us) {
    choice = wait_filter_choose(&thread->calls.filter, &source->budget, timed, now_us,
                                source->interval_us);
  }
  if (!choice.is_reported) {
    return false;
  }
  int error = errno;
  struct observation observation = {.kind = OBSERVED_WAIT_END,
                                    .now.time_us = now_us,
                                    .call = timed,
                                    .brought_us = choice.brought_us};
  bool is_queued = observe(source, thread, call, &observation);
  *source->cost_us += smaller(clock_monotonic_us() - now_us, USUAL_COST_US);
  errno = error;
  return is_queued;
}

bool wait_source_end(struct wait_source *source, struct sampled_thread *thread,
                     const struct blocking_call *call) {
  bool is_queued =
      call->began_us != 0 && !source->is_abandoned && finish_timed_call(source, thread, call);
  publish_call(&thread->calls, 0, 0);
  return is_queued;
}
