#include "runtime/sink/wait_sender.h"

#include "runtime/accounting/amounts.h"

static struct record_context python_context(struct context context) {
  bool is_python = context.stack > STACK_NATIVE_THREAD && context.stack != STACK_NONE;
  return context_to_record(is_python ? context : (struct context){0});
}

static struct other_side find_other(const struct thread_table *threads,
                                    const struct wait_target *target) {
  for (uint32_t slot = 0; target->other_handle != 0 && slot < threads->slot_count; slot++) {
    const struct sampled_thread *thread = &threads->threads[slot];
    if (thread->phase == THREAD_LIVE && thread->identity.handle == target->other_handle) {
      return (struct other_side){thread_identity_process_id(), thread->identity.native_id};
    }
  }
  return target->other;
}

static uint64_t hash_state(const struct record_pipe_wait *record) {
  const uint64_t state[] = {record->wait.began_us,  record->wait.key,       record->wait.flags,
                            record->wait.other_pid, record->wait.other_tid, record->is_complete};
  return hash_bytes(0, state, sizeof(state));
}

void wait_sender_close(struct outbox *outbox, struct sampled_thread *thread, uint64_t ended_us) {
  uint64_t began_us = thread->open_wait.began_us;
  struct record record = {.type = RECORD_PIPE_WAIT,
                          .pipe_wait.wait = {.thread = thread->slot,
                                             .began_us = began_us,
                                             .ended_us = larger(began_us, ended_us),
                                             .outcome = WAIT_OUTCOME_UNKNOWN}};
  uint64_t given_up_us = retry_loop_given_up_us(&thread->calls.retries, began_us);
  if (given_up_us > began_us) {
    record.pipe_wait.wait.ended_us = given_up_us;
    record.pipe_wait.wait.outcome = WAIT_TIMED_OUT;
  }
  if (began_us != 0 && outbox_add(outbox, &record)) {
    thread->open_wait.began_us = 0;
  }
}

void wait_sender_send(struct outbox *outbox, const struct thread_table *threads,
                      struct sampled_thread *thread, struct context context,
                      const struct seen_wait *wait) {
  const struct wait_target *target = &wait->target;
  struct other_side other = find_other(threads, target);
  uint64_t length_us = excess(wait->ended_us, wait->began_us);
  struct record record = {
      .type = RECORD_PIPE_WAIT,
      .pipe_wait = {.wait = {.thread = thread->slot,
                             .key = target->key,
                             .began_us = wait->began_us,
                             .ended_us = wait->ended_us,
                             .weight_us = wait->weight_us > length_us ? wait->weight_us : 0,
                             .flags = target->flags,
                             .outcome = target->outcome,
                             .other_pid = other.pid,
                             .other_tid = other.tid},
                    .context = python_context(context),
                    .target = {target->kind, {target->name, target->name_size}},
                    .is_complete = other.pid != 0 && target->is_complete},
  };
  if (target->outcome == WAIT_OPEN) {
    record.pipe_wait.objects = (struct record_numbers){
        (const uint64_t *)wait->objects, wait->object_count * RECORD_WAIT_OBJECT_WIDTH};
  }
  struct open_wait *open = &thread->open_wait;
  bool was_sent = open->began_us == wait->began_us;
  /* An open wait for the GIL is made of many calls. */
  if (open->began_us != 0 && open->is_for_gil && target->kind == TARGET_GIL) {
    return;
  }
  if (wait->began_us > open->began_us) {
    wait_sender_close(outbox, thread, wait->began_us);
  }
  if (!was_sent && (outbox->is_congested || record.pipe_wait.context.stack == 0)) {
    return;
  }
  if (target->outcome != WAIT_OPEN) {
    if (outbox_add(outbox, &record) && was_sent) {
      open->began_us = 0;
    }
    return;
  }
  uint64_t hash = hash_state(&record.pipe_wait);
  if ((!was_sent || hash != open->hash) && outbox_add(outbox, &record)) {
    open->began_us = wait->began_us;
    open->hash = hash;
    open->is_for_gil = target->kind == TARGET_GIL;
  }
}

void wait_sender_send_release(struct outbox *outbox, const struct sampled_thread *thread,
                              struct context context, struct seen_release release) {
  struct record record = {
      .type = RECORD_PIPE_RELEASE,
      .pipe_release = {.release = {.thread = thread->slot,
                                   .key = release.key,
                                   .time_us = release.time_us,
                                   .held_since_us = release.held_since_us},
                       .context = python_context(context)},
  };
  if (!outbox->is_congested) {
    outbox_add(outbox, &record);
  }
}

void wait_sender_send_aliases(struct outbox *outbox, const struct seen_aliases *aliases) {
  struct record record = {.type = RECORD_KEY_ALIASES,
                          .key_aliases.values = {aliases->keys, SEEN_ALIASES_KEY_COUNT}};
  if (!outbox->is_congested) {
    outbox_add(outbox, &record);
  }
}
