#include "runtime/sources/open_wait_source.h"

#include "profiler/system/clock.h"
#include "runtime/sources/wait_source.h"

enum {
  RECHECK_US = 250 * US_PER_MS
};

static void send(struct sink *sink, struct sampled_thread *thread, struct context context,
                 const struct seen_wait *wait) {
  wait_sender_send(&sink->stream->outbox, sink->threads, thread, context, wait);
}

/* A call reports its own end, unless it ended just as it was sent, or found the queue full. */
static void close_wait(struct sink *sink, struct sampled_thread *thread, uint64_t now_us) {
  uint64_t next_began_us = thread->calls.began_us;
  sink_drain(sink);
  struct seen_wait wait = {.began_us = thread->open_wait.began_us,
                           .ended_us = next_began_us != 0 ? next_began_us : now_us,
                           .target.outcome = WAIT_OUTCOME_UNKNOWN};
  if (wait.began_us != 0) {
    send(sink, thread, context_of_stack(STACK_NONE), &wait);
  }
}

/* False if the wait is still too young for a record. */
static bool pay_for_opening(struct sink *sink, struct sampled_thread *thread,
                            const struct wait_call *call, uint64_t began_us, uint64_t now_us) {
  enum record_class records = wait_target_is_idle(call) ? RECORDS_OF_IDLING : RECORDS_OF_WAITS;
  uint64_t due_us = began_us + record_budget_open_after_us(&sink->records, records, now_us);
  if (now_us < due_us) {
    thread->open_wait.due_us = due_us;
    return false;
  }
  record_budget_spend(&sink->records, records, now_us);
  return true;
}

static void describe_call(struct sink *sink, struct sampled_thread *thread, uint64_t began_us,
                          uint64_t now_us) {
  struct open_wait *open = &thread->open_wait;
  struct wait_call call;
  if (!wait_source_copy_call(thread, began_us, &call) ||
      (open->began_us == 0 && !pay_for_opening(sink, thread, &call, began_us, now_us))) {
    return;
  }
  struct seen_wait wait = {.began_us = began_us};
  wait_target_describe(&call, &thread->identity, &wait.target);
  if (thread->calls.began_us == began_us) {
    send(sink, thread, thread->account.latest.wait[WAIT_ORDINARY], &wait);
    bool is_final = open->began_us != 0 && !wait.target.may_change;
    open->due_us = is_final ? UINT64_MAX : now_us + RECHECK_US;
  }
}

void open_wait_source_check(struct sink *sink, struct sampled_thread *thread, uint64_t now_us) {
  struct open_wait *open = &thread->open_wait;
  uint64_t began_us = thread->calls.began_us;
  if (open->began_us != 0 && open->began_us != began_us) {
    close_wait(sink, thread, now_us);
  }
  /* A poll must have found the call, and read its stack. */
  if (began_us == 0 || began_us != thread->calls.wanted_began_us ||
      thread->account.blocked_kind != WAIT_ORDINARY || thread_account_is_native(&thread->account)) {
    return;
  }
  if (open->found_began_us != began_us) {
    open->found_began_us = began_us;
    open->due_us = began_us + RECORD_BUDGET_EARLIEST_OPEN_US;
  }
  if (now_us >= open->due_us) {
    describe_call(sink, thread, began_us, now_us);
  }
}
