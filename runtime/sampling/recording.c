#include "runtime/sampling/recording.h"

#include "profiler/system/clock.h"
#include "runtime/native/native_sampling.h"
#include "runtime/python/frame_walker.h"

enum {
  BRIEF_INTERVALS = 2
};

static bool announce(struct recording *recording, struct sampled_thread *thread) {
  struct record record = {
      .type = RECORD_THREAD,
      .thread = {.owner = thread->slot,
                 .native_id = thread->identity.native_id,
                 .start_us = thread->account.charged.time_us},
  };
  return outbox_add(&recording->outbox, &record);
}

static void drop_stacks(struct recording *recording) {
  for (uint32_t slot = 0; slot < recording->threads.slot_count; slot++) {
    struct sampled_thread *thread = &recording->threads.threads[slot];
    if (thread->phase == THREAD_LIVE) {
      thread_account_drop_stacks(&thread->account);
      thread->sighting.period_us = 0;
    }
  }
  await_account_drop_stacks(&recording->awaits);
  recording->brief = (struct brief_stacks){.cpu_context = context_of_stack(STACK_NONE),
                                           .wait_context = context_of_stack(STACK_NONE)};
}

void recording_start_stream(struct recording *recording, const struct record *hello) {
  drop_stacks(recording);
  recording->ledger.count = 0;
  outbox_remove(&recording->outbox, recording->outbox.size);
  recording->outbox.offset = 0;
  outbox_add(&recording->outbox, hello);
  stack_table_start(&recording->stacks, &recording->outbox, NULL);
  for (uint32_t slot = 0; slot < recording->threads.slot_count; slot++) {
    struct sampled_thread *thread = &recording->threads.threads[slot];
    if (thread->phase == THREAD_LIVE) {
      announce(recording, thread);
    } else if (thread->phase == THREAD_ENDED) {
      thread_table_release(&recording->threads, thread);
    }
  }
}

void recording_begin_thread(struct recording *recording, struct sampled_thread *thread,
                            struct thread_moment now) {
  thread_account_open(&thread->account, &recording->ledger, &recording->outbox, thread->slot, now);
  thread->sighting = (struct thread_sighting){
      .time_us = now.time_us, .steady_since_us = now.time_us, .busy_since_us = now.time_us};
  thread->timing.due_cpu_us = now.cpu_us;
  thread->timing.kernel_ns = 0;
  thread->timing.was_in_kernel = false;
  thread->timing.pace = (struct pace){0};
  thread->timing.counted = now;
  thread->start_us = now.time_us;
  /* Without room for that, its CPU time shows as the process's remainder. */
  if (announce(recording, thread)) {
    thread->phase = THREAD_LIVE;
  }
}

static void lend_or_borrow(struct context *own, struct context *shared) {
  if (own->stack == STACK_NONE) {
    *own = shared->stack != STACK_NONE ? *shared : context_of_stack(STACK_NOT_SAMPLED);
  } else {
    *shared = *own;
    shared->is_estimate = own->stack != STACK_NOT_SAMPLED;
  }
}

/* A thread can live between two ticks. Those as brief as it that did meet a tick are then a fair
 * sample of where it was. */
static void pool_brief_thread(struct brief_stacks *brief, struct sampled_thread *thread) {
  if (brief->routine != thread->launch.routine) {
    *brief =
        (struct brief_stacks){thread->launch.routine, {.stack = STACK_NONE}, {.stack = STACK_NONE}};
  }
  lend_or_borrow(&thread->account.cpu_context, &brief->cpu_context);
  lend_or_borrow(&thread->account.wait_context, &brief->wait_context);
}

void recording_end_thread(struct recording *recording, struct sampled_thread *thread,
                          struct thread_moment now) {
  recording->threads.running_count--;
  if (thread->phase != THREAD_LIVE) {
    thread_table_release(&recording->threads, thread);
    return;
  }
  recording_drain(recording);
  if (now.time_us - thread->start_us < BRIEF_INTERVALS * recording->interval_us) {
    pool_brief_thread(&recording->brief, thread);
  }
  thread_account_settle(&thread->account, now);
  thread->phase = THREAD_ENDED;
}

/* Samples under the old numbers must be out of the way first. */
static bool make_room(struct recording *recording, const struct raw_stack *stack) {
  if (recording->outbox.is_congested) {
    return false;
  }
  await_account_send(&recording->awaits, &recording->outbox);
  drop_stacks(recording);
  return ledger_flush(&recording->ledger, &recording->outbox) &&
         stack_table_start(&recording->stacks, &recording->outbox, stack);
}

struct context recording_intern(struct recording *recording, const struct raw_stack *stack) {
  struct context context = context_of_stack(STACK_NOT_SAMPLED);
  if (stack_table_has_room(&recording->stacks, stack) || make_room(recording, stack)) {
    context = stack_table_intern(&recording->stacks, &recording->outbox, stack);
  }
  if (context.stack == STACK_NONE || context.stack == STACK_NOT_SAMPLED) {
    recording->lost_sample_count++;
  }
  return context;
}

void recording_add_cpu_sample(struct recording *recording, struct sampled_thread *thread,
                              const struct raw_stack *stack, struct thread_moment moment,
                              uint64_t delay_us) {
  /* The time of a torn sample goes to the next one. */
  struct context context = recording_intern(recording, stack);
  if (context.stack == STACK_NONE) {
    return;
  }
  context = native_sampling_refine_run(recording, thread, stack, context, moment.time_us);
  bool stays_native = stack->kind == RAW_STACK_NATIVE && thread_account_is_native(&thread->account);
  if (!stays_native && (thread->account.is_blocked || thread_account_is_native(&thread->account))) {
    thread->sighting.steady_since_us = moment.time_us;
    thread->sighting.time_us = moment.time_us;
    thread->sighting.period_us = recording->interval_us;
  }
  /* A sample that was put off because samples are costly is not late. */
  uint64_t gap_us = delay_us > recording->interval_us ? delay_us : recording->interval_us;
  thread_account_ran_at(&thread->account, context, moment, gap_us / 2 + cpu_timer_resolution_us());
  thread->account.ran_python = stack->kind != RAW_STACK_NATIVE;
  recording->cpu_sample_count++;
}

static void take_sample(struct recording *recording, const struct queued_sample *sample) {
  struct thread_sighting *sighting = &sample->thread->sighting;
  thread_account_was_queued(&sample->thread->account, sample->queued_us, sample->moment);
  sighting->queued_us += sample->queued_us;
  sighting->is_busy = !sample->has_blocked;
  if (sample->has_blocked && sample->stack.kind != RAW_STACK_NATIVE) {
    sighting->busy_since_us = sample->moment.time_us;
    if (sighting->period_us > recording->interval_us) {
      sighting->period_us = recording->interval_us;
    }
  }
  recording_add_cpu_sample(recording, sample->thread, &sample->stack, sample->moment,
                           sample->delay_us);
}

static void take_child(struct recording *recording, const struct queued_sample *sample) {
  struct context context = recording_intern(recording, &sample->stack);
  bool is_python = context.stack > STACK_NATIVE_THREAD && context.stack != STACK_NONE;
  struct record record = {
      .type = RECORD_CHILD,
      .child = {.pid = sample->child_pid,
                .context = context_to_record(is_python ? context : (struct context){0}),
                .time_us = sample->moment.time_us}};
  if (sample->child_pid == RECORDING_HANDOVER) {
    record = (struct record){
        .type = RECORD_HANDOVER,
        .handover = {.time_us = sample->moment.time_us, .context = record.child.context}};
  }
  outbox_add(&recording->outbox, &record);
}

void recording_queue_child(struct recording *recording, const struct sampled_thread *thread,
                           uint32_t pid) {
  struct queued_sample *sample = sample_queue_claim(&recording->queue);
  if (sample == NULL) {
    return;
  }
  sample->is_of_child = true;
  sample->child_pid = pid;
  sample->moment.time_us = clock_monotonic_us();
  raw_stack_clear(&sample->stack);
  if (thread != NULL) {
    struct thread_state_hint hint = {0}; /* The thread's own is its handler's. */
    frame_walker_walk(&thread->identity, &hint, &sample->stack);
  }
  sample_queue_publish(&recording->queue, sample);
}

void recording_drain(struct recording *recording) {
  const struct queued_sample *sample;
  /* Bounded, as handlers may go on adding. What was there on entry comes first. */
  for (size_t i = 0; i < (size_t)2 * SAMPLE_QUEUE_CAPACITY &&
                     (sample = sample_queue_peek(&recording->queue)) != NULL;
       i++) {
    if (sample->is_of_child) {
      take_child(recording, sample);
    } else if (sample->thread->phase == THREAD_LIVE) {
      take_sample(recording, sample);
    }
    sample_queue_remove(&recording->queue, sample);
  }
}

static bool flush_thread(struct recording *recording, struct sampled_thread *thread) {
  recording->lost_sample_count += thread->account.dropped_count;
  thread->account.dropped_count = 0;
  if (!thread_account_send_dropped(&thread->account)) {
    return false;
  }
  if (thread->phase == THREAD_ENDED) {
    struct record record = {.type = RECORD_THREAD_END, .thread_end.thread = thread->slot};
    if (!ledger_flush(&recording->ledger, &recording->outbox) ||
        !outbox_add(&recording->outbox, &record)) {
      return false;
    }
    thread_table_release(&recording->threads, thread);
  }
  return true;
}

bool recording_flush(struct recording *recording) {
  for (uint32_t slot = 0; slot < recording->threads.slot_count; slot++) {
    struct sampled_thread *thread = &recording->threads.threads[slot];
    if (thread->phase >= THREAD_LIVE && !flush_thread(recording, thread)) {
      return false;
    }
  }
  return ledger_flush(&recording->ledger, &recording->outbox);
}
