#include "runtime/sources/event_source.h"

#include "profiler/system/clock.h"
#include "runtime/libraries/library_reader.h"
#include "runtime/python/frame_walker.h"

static void walk_caller(const struct sampled_thread *thread, struct raw_stack *stack) {
  struct thread_state_hint hint = {0}; /* A signal handler may be using the thread's hints. */
  frame_walker_walk(&thread->identity, &hint, stack);
  library_reader_read_own(&thread->identity, stack);
}

void event_source_start_child(struct observation_queue *queue, const struct sampled_thread *thread,
                              uint32_t pid) {
  struct queued_observation *entry = observation_queue_claim(queue);
  if (entry == NULL) {
    return;
  }
  entry->kind = QUEUED_CHILD;
  entry->child_pid = pid;
  entry->observation.now.time_us = clock_monotonic_us();
  raw_stack_clear(&entry->stack);
  if (thread != NULL) {
    walk_caller(thread, &entry->stack);
  }
  observation_queue_publish(queue, entry);
}

void event_source_release(struct observation_queue *queue, struct sampled_thread *thread,
                          struct seen_release release) {
  struct queued_observation *entry = observation_queue_claim(queue);
  if (entry == NULL) {
    return;
  }
  entry->kind = QUEUED_RELEASE;
  entry->thread = thread;
  entry->release = release;
  entry->observation.now.time_us = release.time_us;
  /* Reports show only the line of a release, and its request would cost far more to read. */
  frame_walker_walk(&thread->identity, &(struct thread_state_hint){0}, &entry->stack);
  library_reader_read_code(&entry->stack);
  observation_queue_publish(queue, entry);
}

void event_source_add_aliases(struct observation_queue *queue, const struct seen_aliases *aliases) {
  struct queued_observation *entry = observation_queue_claim(queue);
  if (entry != NULL) {
    entry->kind = QUEUED_ALIASES;
    entry->aliases = *aliases;
    entry->observation.now.time_us = clock_monotonic_us();
    raw_stack_clear(&entry->stack);
    observation_queue_publish(queue, entry);
  }
}

static struct observation observe_caller(struct sampled_thread *thread, struct clock_reading now) {
  struct observation observation = {.kind = OBSERVED_RUNNABLE,
                                    .now = now,
                                    .context = context_of_stack(STACK_NONE),
                                    .timer_due_us = sampled_thread_timer_due_us(thread)};
  wait_filter_read(&thread->calls.filter, true, observation.unreported_us);
  return observation;
}

void event_source_cross(struct sink *sink, struct sampled_thread *thread, enum boundary boundary,
                        struct clock_reading now, struct raw_stack *stack) {
  if (thread->phase != THREAD_LIVE) {
    return;
  }
  struct observation observation = observe_caller(thread, now);
  sink_drain(sink);
  bool needs_stack = thread->account.latest.cpu.stack == STACK_NONE;
  if (needs_stack) {
    walk_caller(thread, stack);
    stack->activity = ACTIVITY_PYTHON;
  }
  sink_observe(sink, thread, &observation, needs_stack ? stack : NULL);
  thread_account_settle(&thread->account, &observation);
  thread_account_cross(&thread->account, boundary);
}

void event_source_end_process(struct sink *sink, const struct sampled_thread *thread,
                              struct record_end_call call, struct raw_stack *stack) {
  sink_drain(sink);
  walk_caller(thread, stack);
  struct context context = stream_intern(sink->stream, stack);
  if (context.stack > STACK_NATIVE_THREAD && context.stack != STACK_NONE) {
    call.context = context_to_record(context);
  }
  outbox_add(&sink->stream->outbox, &(struct record){.type = RECORD_END_CALL, .end_call = call});
}

void event_source_end_thread(struct sink *sink, struct sampled_thread *thread,
                             struct clock_reading now) {
  struct observation last = observe_caller(thread, now);
  sink_end_thread(sink, thread, &last);
}
