#include "runtime/sources/open_wait_source.h"

#include "profiler/system/clock.h"
#include "runtime/python/gil_reader.h"
#include "runtime/sources/wait_source.h"

enum {
  RECHECK_US = 250 * US_PER_MS,
  MAX_OBJECTS = RECORD_MAX_NUMBERS / RECORD_WAIT_OBJECT_WIDTH,
};

/* A call reports its own end, unless it ended just as it was sent, or found the queue full. */
static void close_wait(struct sink *sink, struct sampled_thread *thread, uint64_t now_us) {
  uint64_t next_began_us = thread->calls.began_us;
  sink_drain(sink);
  wait_sender_close(&sink->stream->outbox, thread, next_began_us != 0 ? next_began_us : now_us);
}

/* False if the wait is still too young for a record. */
static bool pay_for_opening(struct sink *sink, struct sampled_thread *thread, bool is_idle,
                            uint64_t since_us, uint64_t now_us) {
  enum record_class records = is_idle ? RECORDS_OF_IDLING : RECORDS_OF_WAITS;
  uint64_t due_us = since_us + record_budget_open_after_us(&sink->records, records, now_us);
  if (now_us < due_us) {
    thread->open_wait.due_us = due_us;
    return false;
  }
  record_budget_spend(&sink->records, records, now_us);
  return true;
}

static void describe_call(struct sink *sink, struct sampled_thread *thread, struct timed_call timed,
                          uint64_t now_us) {
  struct open_wait *open = &thread->open_wait;
  uint64_t since_us = timed.kind == WAIT_GIL ? open->gil_since_us : timed.began_us;
  struct wait_call call;
  if (!wait_source_copy_call(thread, timed.began_us, &call) ||
      (open->began_us == 0 &&
       !pay_for_opening(sink, thread, wait_target_is_idle(&call), since_us, now_us))) {
    return;
  }
  static struct wait_object objects[MAX_OBJECTS]; /* Under the sink's lock. */
  struct seen_wait wait = {
      .began_us = timed.began_us,
      .objects = objects,
      .object_count = wait_target_list_objects(&call, &thread->identity, objects, MAX_OBJECTS)};
  wait_target_describe(&call, &thread->identity, &wait.target);
  if (thread->calls.began_us == timed.began_us) {
    wait_sender_send(&sink->stream->outbox, sink->threads, thread,
                     thread->account.latest.wait[timed.kind], &wait);
    bool is_final = open->began_us != 0 && !wait.target.may_change;
    open->due_us = is_final ? UINT64_MAX : now_us + RECHECK_US;
  }
}

/* The loop's sleeps have given the stack. */
static void describe_retries(struct sink *sink, struct sampled_thread *thread, uint64_t began_us,
                             uint64_t now_us) {
  struct open_wait *open = &thread->open_wait;
  bool is_sent = open->began_us != 0;
  if (is_sent ? now_us < open->due_us : !pay_for_opening(sink, thread, false, began_us, now_us)) {
    return;
  }
  struct failed_try tried = thread->calls.retries.latest;
  struct seen_wait wait = {
      .began_us = began_us, .objects = &tried.object, .object_count = tried.holder_tid == 0};
  wait_target_describe_retries(&tried, WAIT_OPEN, &wait.target);
  if (thread->calls.retries.began_us == began_us) {
    wait_sender_send(&sink->stream->outbox, sink->threads, thread,
                     thread->account.latest.wait[WAIT_ORDINARY], &wait);
    open->due_us = now_us + RECHECK_US;
  }
}

/* The GIL is waited for in short calls. They are one wait while no thread takes it. */
static bool is_same_gil_wait(const struct open_wait *open) {
  return open->gil_since_us != 0 && open->gil_switch_count == gil_reader_switch_count();
}

/* These two are true once the stack of the wait has been read. */

static bool follow_gil_wait(struct sampled_thread *thread, uint64_t now_us) {
  struct open_wait *open = &thread->open_wait;
  if (!is_same_gil_wait(open)) {
    open->gil_since_us = now_us;
    open->gil_switch_count = gil_reader_switch_count();
    open->due_us = now_us + RECORD_BUDGET_EARLIEST_OPEN_US;
  }
  return thread->account.returned_us > open->gil_since_us;
}

static bool follow_ordinary_wait(struct sampled_thread *thread, uint64_t began_us) {
  struct open_wait *open = &thread->open_wait;
  if (open->found_began_us != began_us) {
    open->found_began_us = began_us;
    open->gil_since_us = 0;
    open->due_us = began_us + RECORD_BUDGET_EARLIEST_OPEN_US;
  }
  return began_us == thread->calls.wanted_began_us && thread->account.blocked_kind == WAIT_ORDINARY;
}

void open_wait_source_check(struct sink *sink, struct sampled_thread *thread, uint64_t now_us) {
  struct open_wait *open = &thread->open_wait;
  struct timed_call call = wait_source_current_call(thread);
  uint64_t retrying_us = retry_loop_current(&thread->calls.retries, call.began_us, now_us);
  uint64_t began_us = retrying_us != 0 ? retrying_us : call.began_us;
  if (open->began_us != 0 &&
      (open->is_for_gil ? !is_same_gil_wait(open) : open->began_us != began_us)) {
    close_wait(sink, thread, now_us);
  }
  if (retrying_us != 0) {
    describe_retries(sink, thread, retrying_us, now_us);
    return;
  }
  if (call.began_us == 0 || thread_account_is_native(&thread->account)) {
    return;
  }
  bool has_stack = call.kind == WAIT_GIL ? follow_gil_wait(thread, now_us)
                                         : follow_ordinary_wait(thread, call.began_us);
  if (has_stack && now_us >= open->due_us) {
    describe_call(sink, thread, call, now_us);
  }
}
