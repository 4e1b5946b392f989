#include "runtime/sink/sink.h"

#include "runtime/python/python_build.h"
#include "runtime/sink/thread_name.h"

enum {
  TAIL_STEPS_PER_INTERVAL = 8
};

static void charge(void *context, const struct sample *sample) {
  struct sink *sink = context;
  struct stream *stream = sink->stream;
  if (!sample_batch_add(&stream->batch, &stream->outbox, *sample) &&
      sample->context.stack != STACK_UNCOUNTED) {
    struct sample *dropped = &sink->threads->threads[sample->thread].dropped;
    dropped->cpu_us += sample->cpu_us;
    dropped->wall_us += sample->wall_us;
    stream->lost_count++;
    outbox_add_loss(&stream->outbox, LOSS_PIPE_FULL);
  }
}

void sink_start(struct sink *sink, uint64_t interval_us) {
  sink->account = (struct process_account){.interval_us = interval_us,
                                           .tick_us = cpu_timer_resolution_us(),
                                           .charge = charge,
                                           .sink = sink};
}

static bool announce(struct sink *sink, struct sampled_thread *thread, uint64_t start_us) {
  thread->open_wait.began_us = 0;
  thread->open_wait.found_began_us = 0;
  thread->open_wait.gil_since_us = 0;
  thread->worker.is_announced = false;
  thread->naming = (struct thread_naming){.began_us = start_us};
  struct record record = {
      .type = RECORD_THREAD,
      .thread = {.owner = thread->slot,
                 .native_id = thread->identity.native_id,
                 .start_us = start_us},
  };
  return outbox_add(&sink->stream->outbox, &record);
}

void sink_begin_thread(struct sink *sink, struct sampled_thread *thread, struct clock_reading now) {
  /* Where start routines are not known, all threads but the main one count as alike. */
  uintptr_t routine = thread->identity.is_main ? 0 : larger((uintptr_t)thread->launch.routine, 1);
  thread_account_open(&thread->account, &sink->account, thread->slot, routine, now);
  poll_plan_start(&thread->plan, &sink->schedule, &thread->account);
  wait_filter_start(&thread->calls.filter, sink->account.interval_us, now.time_us);
  thread->timer.due_cpu_us = now.cpu_us;
  thread->timer.counted = now;
  thread->calls.measured = now;
  retry_loop_start(&thread->calls.retries);
  thread->dropped =
      (struct sample){.thread = thread->slot, .context = context_of_stack(STACK_NOT_SAMPLED)};
  /* Without room for that, its CPU time shows as the process's remainder. */
  if (announce(sink, thread, now.time_us)) {
    thread->phase = THREAD_LIVE;
  } else {
    outbox_add_loss(&sink->stream->outbox, LOSS_PIPE_FULL);
  }
}

void sink_end_thread(struct sink *sink, struct sampled_thread *thread,
                     const struct observation *last) {
  sink->threads->running_count--;
  if (thread->phase != THREAD_LIVE) {
    thread_table_release(sink->threads, thread);
    return;
  }
  sink_drain(sink);
  thread_account_settle(&thread->account, last);
  task_sender_flush(&sink->stream->outbox, &sink->submissions);
  sink->submissions.place = 0; /* Another thread may get its slot. */
  thread->phase = THREAD_ENDED;
}

static struct context name_stack(struct sink *sink, struct sampled_thread *thread,
                                 const struct observation *observation, struct raw_stack *stack) {
  struct context context = stream_intern(sink->stream, stack);
  if (context.stack == STACK_NONE) {
    return context;
  }
  if (observation->kind == OBSERVED_TIMER || observation->kind == OBSERVED_RUNNABLE) {
    return native_sampling_refine_run(sink->native, thread, stack, context,
                                      observation->now.time_us);
  }
  return observation->kind == OBSERVED_BLOCKED
             ? native_sampling_refine_blocked(sink->native, thread, stack, context)
             : native_sampling_refine_call(sink->native, thread, stack, context);
}

static void take(struct sink *sink, struct sampled_thread *thread, struct observation *observation,
                 struct raw_stack *stack) {
  struct thread_account *account = &thread->account;
  if (stack != NULL) {
    observation->context = name_stack(sink, thread, observation, stack);
    observation->runs_no_python = stack->kind == RAW_STACK_NATIVE;
  }
  if (!thread_account_observe(account, observation)) {
    return;
  }
  thread_name_update(thread, observation->now, &sink->stream->outbox);
  poll_plan_update(&thread->plan, &sink->schedule, account, observation);
  uint64_t wanted_us = account->is_blocked ? observation->call.began_us : 0;
  thread->calls.wanted_began_us = wanted_us;
  /* The call may have ended just too soon to learn that its report is wanted. */
  if (wanted_us != 0 && thread->calls.began_us != wanted_us) {
    poll_plan_hasten(&thread->plan, &sink->schedule);
  }
  /* One that the interpreter has started may be found waiting before it has a state. */
  thread->calls.is_muted = thread_account_is_native(account) &&
                           !code_range_has(python_build_code(), (uintptr_t)thread->launch.routine);
  thread->calls.is_in_step = thread_account_is_in_step(account, observation->now.cpu_us);
}

static void take_child(struct sink *sink, const struct queued_observation *entry) {
  struct context context = stream_intern(sink->stream, &entry->stack);
  bool is_python = context.stack > STACK_NATIVE_THREAD && context.stack != STACK_NONE;
  struct record_context site = context_to_record(is_python ? context : (struct context){0});
  struct record record = {.type = RECORD_CHILD,
                          .child = {.pid = entry->child_pid,
                                    .context = site,
                                    .time_us = entry->observation.now.time_us}};
  if (entry->child_pid == OBSERVATION_QUEUE_HANDOVER) {
    record =
        (struct record){.type = RECORD_HANDOVER,
                        .handover = {.time_us = entry->observation.now.time_us, .context = site}};
  }
  outbox_add(&sink->stream->outbox, &record);
}

/* It has to come after the samples from before it, and before all later ones. */
static void send_interruption(struct sink *sink) {
  struct stream *stream = sink->stream;
  struct record record = {.type = RECORD_INTERRUPTION,
                          .interruption = {.time_us = atomic_exchange(&sink->interrupted_us, 0)}};
  record.interruption.signal = sink->interrupting_signal;
  (void)sample_batch_flush(&stream->batch, &stream->outbox);
  outbox_add(&stream->outbox, &record);
}

static void take_wait(struct sink *sink, struct queued_observation *entry) {
  struct sampled_thread *thread = entry->thread;
  const struct thread_account *account = &thread->account;
  struct context found = account->latest.wait[account->blocked_kind];
  take(sink, thread, &entry->observation, entry->has_stack ? &entry->stack : NULL);
  wait_sender_send(&sink->stream->outbox, sink->threads, thread,
                   entry->has_stack ? entry->observation.context : found, &entry->wait);
}

static void take_entry(struct sink *sink, struct queued_observation *entry) {
  if (entry->kind == QUEUED_CHILD) {
    take_child(sink, entry);
  } else if (entry->kind == QUEUED_ALIASES) {
    wait_sender_send_aliases(&sink->stream->outbox, &entry->aliases);
  } else if (entry->thread->phase != THREAD_LIVE) {
    return;
  } else if (entry->kind == QUEUED_WAIT) {
    take_wait(sink, entry);
  } else if (entry->kind == QUEUED_RETRIES) {
    wait_sender_send(&sink->stream->outbox, sink->threads, entry->thread,
                     stream_intern(sink->stream, &entry->stack), &entry->wait);
  } else if (entry->kind == QUEUED_TASKS) {
    task_sender_send(sink->stream, entry->thread, &entry->tasks);
  } else if (entry->kind == QUEUED_RELEASE) {
    wait_sender_send_release(&sink->stream->outbox, entry->thread,
                             stream_intern(sink->stream, &entry->stack), entry->release);
  } else {
    take(sink, entry->thread, &entry->observation, entry->has_stack ? &entry->stack : NULL);
  }
}

void sink_drain(struct sink *sink) {
  struct queued_observation *entry;
  if (sink->interrupted_us != 0) {
    send_interruption(sink);
  }
  /* Bounded, as threads may go on adding. What was there on entry comes first. */
  for (size_t i = 0; i < (size_t)2 * OBSERVATION_QUEUE_CAPACITY &&
                     (entry = observation_queue_peek(sink->queue)) != NULL;
       i++) {
    take_entry(sink, entry);
    observation_queue_remove(sink->queue, entry);
  }
}

void sink_observe(struct sink *sink, struct sampled_thread *thread, struct observation *observation,
                  struct raw_stack *stack) {
  uint32_t generation = sink->stream->stacks.generation;
  sink_drain(sink);
  if (generation != sink->stream->stacks.generation) {
    observation->context = context_of_stack(STACK_NONE);
  }
  take(sink, thread, observation, stack);
}

static bool flush_thread(struct sink *sink, struct sampled_thread *thread) {
  struct stream *stream = sink->stream;
  if (thread->dropped.wall_us > 0) {
    if (!sample_batch_add(&stream->batch, &stream->outbox, thread->dropped)) {
      return false;
    }
    thread->dropped.cpu_us = 0;
    thread->dropped.wall_us = 0;
  }
  if (thread->phase == THREAD_ENDED) {
    struct record record = {.type = RECORD_THREAD_END, .thread_end.thread = thread->slot};
    if (!sample_batch_flush(&stream->batch, &stream->outbox) ||
        !outbox_add(&stream->outbox, &record)) {
      return false;
    }
    thread_table_release(sink->threads, thread);
  }
  return true;
}

bool sink_flush(struct sink *sink) {
  task_sender_flush(&sink->stream->outbox, &sink->submissions);
  for (uint32_t slot = 0; slot < sink->threads->slot_count; slot++) {
    struct sampled_thread *thread = &sink->threads->threads[slot];
    if (thread->phase >= THREAD_LIVE && !flush_thread(sink, thread)) {
      return false;
    }
  }
  return sample_batch_flush(&sink->stream->batch, &sink->stream->outbox);
}

void sink_send_tails(struct sink *sink) {
  uint64_t step_us = sink->account.interval_us / TAIL_STEPS_PER_INTERVAL;
  for (uint32_t slot = 0; slot < sink->threads->slot_count; slot++) {
    struct sampled_thread *thread = &sink->threads->threads[slot];
    struct clock_reading polled = thread->plan.polled;
    if (thread->phase != THREAD_LIVE || polled.cpu_us < thread->polls.tail_cpu_us + step_us) {
      continue;
    }
    struct context context = thread->account.latest.cpu;
    uint64_t cpu_us = thread_account_unplaced_cpu_us(&thread->account, polled.cpu_us);
    if (context.stack != STACK_NONE && cpu_us >= step_us) {
      struct record record = {.type = RECORD_TAIL,
                              .tail = {.thread = slot,
                                       .context = context_to_record(context),
                                       .cpu_us = cpu_us,
                                       .time_us = polled.time_us}};
      outbox_add(&sink->stream->outbox, &record);
    }
    thread->polls.tail_cpu_us = polled.cpu_us;
  }
}

void sink_forget_contexts(struct sink *sink) {
  task_sender_flush(&sink->stream->outbox, &sink->submissions);
  sink->submissions.place = 0;
  for (uint32_t slot = 0; slot < sink->threads->slot_count; slot++) {
    struct sampled_thread *thread = &sink->threads->threads[slot];
    if (thread->phase == THREAD_LIVE) {
      thread_account_forget_contexts(&thread->account);
      poll_plan_hasten(&thread->plan, &sink->schedule);
    }
  }
}

void sink_announce_threads(struct sink *sink) {
  for (uint32_t slot = 0; slot < sink->threads->slot_count; slot++) {
    struct sampled_thread *thread = &sink->threads->threads[slot];
    if (thread->phase == THREAD_LIVE) {
      announce(sink, thread, thread_account_charged_until_us(&thread->account));
    } else if (thread->phase == THREAD_ENDED) {
      thread_table_release(sink->threads, thread);
    }
  }
}
