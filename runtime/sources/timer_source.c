#include "runtime/sources/timer_source.h"

#include "runtime/libraries/library_reader.h"
#include "runtime/python/activity_reader.h"
#include "runtime/python/frame_walker.h"
#include "runtime/sources/own_cost.h"
#include "runtime/system/thread_probe.h"

/* The count costs a system call, and explains nothing while the thread has stayed on the CPU. */
static struct counter read_block_count(struct thread_timer *timer, struct clock_reading now) {
  uint64_t ran_us = now.cpu_us - timer->counted.cpu_us;
  if (now.time_us - timer->counted.time_us < ran_us + ACCOUNT_NOTABLE_US) {
    return (struct counter){0};
  }
  timer->counted = now;
  return (struct counter){true, thread_probe_own_block_count()};
}

struct clock_reading timer_source_observe(struct timer_source *source,
                                          struct sampled_thread *thread,
                                          const struct interruption *interruption) {
  struct clock_reading now = {.cpu_us = clock_thread_cpu_us(), .time_us = clock_monotonic_us()};
  /* With the queue full, the time goes to the next sample. */
  struct queued_observation *entry = observation_queue_claim(source->queue);
  if (entry == NULL) {
    return now;
  }
  entry->thread = thread;
  entry->has_stack = true;
  entry->observation = (struct observation){
      .kind = OBSERVED_TIMER,
      .now = now,
      .timer_due_us = {true, now.cpu_us},
      .ticks = {interruption->tick_ns, interruption->kernel_ns},
      /* The signal may come as a timed call returns, before the call has been counted. */
      .call.began_us = thread->calls.began_us,
      .block_count = read_block_count(&thread->timer, now),
      .delay_us = thread->timer.pace.delay_us,
  };
  wait_filter_read(&thread->calls.filter, false, entry->observation.unreported_us);
  frame_walker_walk(&thread->identity, &thread->timer.hint, &entry->stack);
  library_reader_read_own(&thread->identity, &entry->stack);
  entry->stack.activity =
      activity_reader_classify(&entry->stack, &thread->timer.hint, interruption);
  native_sampling_capture_run(source->native, (size_t)(entry - source->queue->entries), thread,
                              &entry->stack, interruption, now.time_us);
  observation_queue_publish(source->queue, entry);
  return now;
}

uint64_t timer_source_finish(struct timer_source *source, struct sampled_thread *thread,
                             struct clock_reading start) {
  uint64_t cost_us = own_cost_since(start);
  struct pace *pace = &thread->timer.pace;
  /* Steal time is not the handler's cost. A sample at the very next tick charges it to the line
   * that stood still, before the thread has moved far. */
  bool is_stolen = pace_is_stolen(pace, cost_us);
  *source->cost_us += is_stolen ? OWN_COST_USUAL_US : cost_us;
  uint64_t usual_us =
      pace_usual_delay_us(source->interval_us, cpu_timer_resolution_us(), start.time_us);
  pace_update(pace, cost_us, is_stolen ? 0 : usual_us);
  thread->timer.due_cpu_us = start.cpu_us + cost_us + pace->delay_us;
  return pace->delay_us;
}
