#include "runtime/sampling/timer_source.h"

#include "profiler/system/clock.h"
#include "runtime/python/frame_walker.h"
#include "runtime/sampling/jitter.h"

enum {
  /* A stack so deep that walking it would take more than this share is sampled less often. */
  WORK_PER_WALK = 50
};

/* The kernel delays each expiry to its next tick. Counting from an even beat makes up for that, and
 * keeps the rate. */
static uint64_t next_due_us(struct thread_timing *timing, uint64_t interval_us, uint64_t cpu_us) {
  timing->beat_cpu_us += interval_us;
  if (timing->beat_cpu_us + interval_us < cpu_us || timing->beat_cpu_us > cpu_us + interval_us) {
    timing->beat_cpu_us = cpu_us;
  }
  return timing->beat_cpu_us + jitter(interval_us, cpu_us);
}

uint64_t timer_source_sample(struct recording *recording, struct sampled_thread *thread) {
  struct thread_moment now = {.cpu_us = clock_thread_cpu_us(), .time_us = clock_monotonic_us()};
  /* With the queue full, the time goes to the next sample. */
  struct queued_sample *sample = sample_queue_claim(&recording->queue);
  if (sample != NULL) {
    sample->thread = thread;
    sample->moment = now;
    frame_walker_walk(&thread->identity, &thread->timing.hint, &sample->stack);
    sample_queue_publish(&recording->queue, sample);
  }

  uint64_t end_cpu_us = clock_thread_cpu_us();
  uint64_t cost_us = end_cpu_us - now.cpu_us;
  recording->handler_cpu_us += cost_us;
  uint64_t due_us = next_due_us(&thread->timing, recording->interval_us, now.cpu_us);
  if (due_us < end_cpu_us + cost_us * WORK_PER_WALK) {
    due_us = end_cpu_us + cost_us * WORK_PER_WALK;
  }
  thread->timing.due_cpu_us = due_us;
  return due_us - end_cpu_us;
}
