#include "runtime/sampling/timer_source.h"

#include "profiler/system/clock.h"
#include "runtime/native/native_sampling.h"
#include "runtime/python/activity_reader.h"
#include "runtime/python/frame_walker.h"
#include "runtime/sampling/jitter.h"
#include "runtime/system/thread_probe.h"

enum {
  /* A handler that took longer than this may have lost its core meanwhile. */
  USUAL_COST_US = 100,
};

/* The kernel rounds a delay up to whole ticks. Taking a random part of one off keeps the rate. */
static uint64_t choose_delay_us(uint64_t interval_us, struct thread_moment now) {
  uint64_t delay_us = jitter(interval_us, now.cpu_us);
  uint64_t rounding_us = hash_add(0, now.time_us) % (cpu_timer_resolution_us() + 1);
  return delay_us > rounding_us ? delay_us - rounding_us : 0;
}

/* A thread that has been off the CPU without blocking was waiting for a core. */
static void explain_waiting(struct thread_timing *timing, struct queued_sample *sample) {
  uint64_t elapsed_us = sample->moment.time_us - timing->counted.time_us;
  uint64_t ran_us = sample->moment.cpu_us - timing->counted.cpu_us;
  sample->queued_us = 0;
  sample->has_blocked = false;
  if (elapsed_us >= ran_us + THREAD_NOTABLE_WAIT_US) {
    uint64_t block_count = thread_probe_own_block_count();
    sample->has_blocked = block_count != timing->block_count;
    sample->queued_us = sample->has_blocked ? 0 : elapsed_us - ran_us;
    timing->block_count = block_count;
    timing->counted = sample->moment;
  }
}

struct thread_moment timer_source_sample(struct recording *recording, struct sampled_thread *thread,
                                         const struct interruption *interruption) {
  struct thread_moment now = {.cpu_us = clock_thread_cpu_us(), .time_us = clock_monotonic_us()};
  thread->timing.tick_ns = interruption->tick_ns;
  thread->timing.kernel_ns = interruption->kernel_ns;
  thread->timing.was_in_kernel = interruption->was_in_kernel;
  /* With the queue full, the time goes to the next sample. */
  struct queued_sample *sample = sample_queue_claim(&recording->queue);
  if (sample != NULL) {
    sample->thread = thread;
    sample->is_of_child = false;
    sample->moment = now;
    sample->delay_us = thread->timing.pace.delay_us;
    explain_waiting(&thread->timing, sample);
    frame_walker_walk(&thread->identity, &thread->timing.hint, &sample->stack);
    sample->stack.activity =
        activity_reader_classify(&sample->stack, &thread->timing.hint, interruption);
    native_sampling_capture(recording, sample, interruption);
    sample_queue_publish(&recording->queue, sample);
  }
  return now;
}

uint64_t timer_source_finish(struct recording *recording, struct sampled_thread *thread,
                             struct thread_moment start) {
  uint64_t cost_us = clock_monotonic_us() - start.time_us;
  if (cost_us > USUAL_COST_US) {
    cost_us = clock_thread_cpu_us() - start.cpu_us;
  }
  struct pace *pace = &thread->timing.pace;
  /* A leap of the clock is no cost. The next tick takes it, before the thread has moved far. */
  bool has_leapt = pace_is_leap(pace, cost_us);
  recording->handler_cpu_us += has_leapt ? USUAL_COST_US : cost_us;
  pace_update(pace, cost_us, has_leapt ? 0 : choose_delay_us(recording->interval_us, start));
  thread->timing.due_cpu_us = start.cpu_us + cost_us + pace->delay_us;
  return pace->delay_us;
}
