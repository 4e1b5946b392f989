#include "runtime/sampler/sampler.h"

#include "profiler/system/clock.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/thread_probe.h"
#include "runtime/system/wait_word.h"

enum {
  HELLO_POLL_US = 200,
  REWAKE_PERIOD_US = 2 * US_PER_MS, /* A sampler at rest may miss a wake-up. */
  USAGE_PERIOD_US = 250 * US_PER_MS,
  CONGESTED_PERIOD_US = 50 * US_PER_MS,
  /* These bound what a process can lose to a pipe or a sampler that does not move. They are long,
   * since on an overloaded machine anything may take seconds. */
  LAST_SEND_TIMEOUT_US = 2 * US_PER_S,
  REQUEST_TIMEOUT_US = 5 * US_PER_S,
};

/* Forks inherit it, and so start no thread that they would have to give up. */
static atomic_bool has_given_way;

static uint64_t thread_cpu_us(const struct sampler *sampler) {
  return sampler->earlier_cpu_us + (sampler->has_thread ? clock_thread_cpu_us() : 0);
}

static void add_usage(struct sampler *sampler) {
  struct sink *sink = sampler->sink;
  struct record record = {
      .type = RECORD_USAGE,
      .usage = {.time_us = clock_monotonic_us(),
                .cpu_us = clock_process_cpu_us(),
                .sampler_cpu_us = thread_cpu_us(sampler),
                .handler_cpu_us = sampler->observing_cpu_us,
                .cpu_samples = sink->account.cpu_sample_count,
                .lost_samples = sink->stream->lost_count,
                .children_cpu_us = clock_children_cpu_us()},
  };
  outbox_add(&sink->stream->outbox, &record);
  sampler->usage_sent_us = record.usage.time_us;
}

static bool add_other_records(const struct sampler *sampler, bool is_last) {
  return sampler->add_records == NULL || sampler->add_records(is_last);
}

static void forget_contexts(void *context) {
  struct sampler *sampler = context;
  await_sender_send(&sampler->awaits, &sampler->sink->stream->outbox);
  await_account_drop_stacks(&sampler->awaits);
  sink_forget_contexts(sampler->sink);
}

static struct context intern_stack(void *stream, const struct raw_stack *stack) {
  return stream_intern(stream, stack);
}

static uint64_t read_program_cpu_us(void *stream) {
  (void)stream;
  return clock_process_cpu_us() - clock_thread_cpu_us();
}

static bool is_due_to_stop(const struct sampler *sampler) {
  return clock_has_reached(sampler->connection.settings->end_us);
}

/* With the lock. */
static void stop_for_good(struct sampler *sampler) {
  if (!sampler->is_over) {
    sampler->is_over = true;
    sampler->has_tried_to_send = true;
    connection_close(&sampler->connection);
    sampler->on_over();
  }
}

static void start_stream(struct sampler *sampler) {
  sampler->hello.hello.has_given_up_thread = !sampler->has_thread;
  stream_start(sampler->sink->stream, &sampler->hello);
  sink_announce_threads(sampler->sink);
}

static void mend_stream(struct sampler *sampler) {
  if (connection_was_lost(&sampler->connection)) {
    start_stream(sampler);
  }
}

/* With the lock. */
static void send_round(void *context) {
  struct sampler *sampler = context;
  struct sink *sink = sampler->sink;
  struct outbox *outbox = &sink->stream->outbox;
  if (!outbox->is_congested && sink_flush(sink)) {
    sink_send_tails(sink);
    (void)add_other_records(sampler, false);
    if (outbox->size > 0 && clock_monotonic_us() - sampler->usage_sent_us > USAGE_PERIOD_US) {
      add_usage(sampler);
      cpu_timers_check_signal();
    }
  }
  connection_send(&sampler->connection, outbox);
  sampler->has_tried_to_send = true;
  if (sampler->connection.state == CONNECTION_FAILED) {
    cpu_timers_abandon();
  }
}

/* With the lock. The figures of memory are of the whole run, so a process that keeps them never
 * rests. */
static void follow_pauses(struct sampler *sampler) {
  struct rest *rest = &sampler->rest;
  struct spool *spool = sampler->add_records == NULL ? sampler->connection.spool : NULL;
  bool is_wanted = rest_is_wanted(rest, spool);
  if (is_wanted && !rest_is_on(rest)) {
    poll_source_settle(&sampler->polls);
    task_scan_settle(&sampler->tasks, &sampler->task_sink);
    rest_begin(rest, spool);
  } else if (!is_wanted && rest_is_on(rest)) {
    poll_source_settle_rest(&sampler->polls);
    (void)task_scan_run(&sampler->tasks, &sampler->task_sink, sampler->sink->account.interval_us);
    task_scan_settle(&sampler->tasks, &sampler->task_sink);
    rest_end(rest);
  }
}

/* Returns the time of the next round. */
static uint64_t run_round(struct sampler *sampler) {
  struct sink *sink = sampler->sink;
  struct stream *stream = sink->stream;
  mend_stream(sampler);
  connection_fetch_spool(&sampler->connection);
  sink->schedule.may_relax = sampler->connection.spool != NULL && !stream->outbox.is_congested;
  sink_drain(sink);
  follow_pauses(sampler);
  uint64_t wait_us = WAIT_FOREVER;
  if (rest_allows_polls(&sampler->rest)) {
    poll_source_run(&sampler->polls);
    native_sampling_tick(sink->native, &sampler->polls.stack);
    wait_us = task_scan_run(&sampler->tasks, &sampler->task_sink, sink->account.interval_us);
  }
  if (rest_is_on(&sampler->rest)) {
    wait_us = WAIT_FOREVER;
    sink->schedule.due_us = WAIT_FOREVER;
  }
  uint64_t now_us = clock_monotonic_us();
  send_round(sampler);

  if (sampler->connection.state == CONNECTION_FAILED) {
    return WAIT_FOREVER;
  }
  if (stream->outbox.size > 0 || stream->batch.count > 0) {
    wait_us = smaller(wait_us, CONGESTED_PERIOD_US);
  }
  return poll_schedule_ask(&sink->schedule, &sink->account, now_us, wait_us);
}

static bool add_last_records(struct sampler *sampler, enum sampler_request request) {
  struct outbox *outbox = &sampler->sink->stream->outbox;
  struct record leaving = {
      .type = RECORD_LEAVING,
      .leaving = {.time_us = clock_monotonic_us(),
                  .ending = request == SAMPLER_EXEC ? PROCESS_ENDING_EXEC : PROCESS_ENDING_EXIT,
                  .has_exit_status = sampler->has_exit_status,
                  .exit_status = sampler->exit_status},
  };
  if (!sink_flush(sampler->sink) || !add_other_records(sampler, true)) {
    return false;
  }
  add_usage(sampler);
  if (request == SAMPLER_STAY) {
    return outbox_add(outbox, &(struct record){.type = RECORD_STAYING});
  }
  return request == SAMPLER_SUSPEND || request == SAMPLER_FLUSH || outbox_add(outbox, &leaving);
}

static void send_everything(struct sampler *sampler, enum sampler_request request) {
  struct sink *sink = sampler->sink;
  uint64_t deadline_us = clock_monotonic_us() + LAST_SEND_TIMEOUT_US;
  lock_acquire(&sink->lock);
  mend_stream(sampler);
  sink_drain(sink);
  if (rest_is_on(&sampler->rest)) {
    poll_source_settle_rest(&sampler->polls);
  } else {
    poll_source_settle(&sampler->polls);
  }
  task_scan_settle(&sampler->tasks, &sampler->task_sink);

  bool is_added = false;
  bool may_go_on = true;
  while (may_go_on) {
    is_added = is_added || add_last_records(sampler, request);
    connection_send(&sampler->connection, &sink->stream->outbox);
    if (is_added && sink->stream->outbox.size == 0) {
      break;
    }
    lock_release(&sink->lock);
    may_go_on = clock_monotonic_us() < deadline_us && connection_wait(&sampler->connection);
    lock_acquire(&sink->lock);
  }
  lock_release(&sink->lock);
}

static void answer(struct sampler *sampler, enum sampler_request outcome) {
  sampler->request = outcome;
  wait_word_wake_all(&sampler->request);
}

static bool wants_summary(const struct sampler *sampler, enum sampler_request request) {
  return request == SAMPLER_EXIT && sampler->connection.settings->is_root;
}

/* False if the thread is to end. */
static bool serve(struct sampler *sampler, enum sampler_request request) {
  send_everything(sampler, request);
  if (request != SAMPLER_FLUSH) {
    rest_end(&sampler->rest);
  }
  thread_probe_close_files();
  if (request == SAMPLER_EXEC || request == SAMPLER_STAY || request == SAMPLER_FLUSH) {
    answer(sampler, SAMPLER_NO_REQUEST);
    return true;
  }
  if (wants_summary(sampler, request)) {
    exit_summary_ask(&sampler->summary, sampler->connection.settings);
    lock_acquire(&sampler->sink->lock);
    connection_recall_console(&sampler->connection);
    lock_release(&sampler->sink->lock);
  }
  unsigned expected = request;
  if (!atomic_compare_exchange_strong(&sampler->request, &expected,
                                      request == SAMPLER_EXIT ? SAMPLER_ENDED
                                                              : SAMPLER_SUSPENDED)) {
    return true; /* The caller has given up. */
  }
  sampler->earlier_cpu_us = thread_cpu_us(sampler);
  wait_word_wake_all(&sampler->request);
  return false;
}

static void prepare(void *context) {
  struct sampler *sampler = context;
  lock_acquire(&sampler->sink->lock);
  mend_stream(sampler);
  lock_release(&sampler->sink->lock);
  connection_open(&sampler->connection);
}

/* A sleep blocks the thread once. A stop of the process wakes it, and blocks it a second time. */
static void sleep_until(struct sampler *sampler, unsigned wake_count, uint64_t deadline_us) {
  struct sink *sink = sampler->sink;
  uint64_t block_count = thread_probe_own_block_count();
  uint64_t began_us = clock_monotonic_us();
  rest_sleep(&sampler->rest, &sampler->wake_count, wake_count, deadline_us);
  uint64_t now_us = clock_monotonic_us();
  if (excess(now_us, deadline_us) > ACCOUNT_LEAST_STOP_US &&
      thread_probe_own_block_count() > block_count + 1) {
    lock_acquire(&sink->lock);
    process_account_note_stop(&sink->account, deadline_us, now_us - began_us);
    lock_release(&sink->lock);
  }
}

/* False if a request has come first. The next thread to send finds the connection lost. */
static bool give_way(struct sampler *sampler) {
  unsigned idle = SAMPLER_NO_REQUEST;
  if (!atomic_compare_exchange_strong(&sampler->request, &idle, SAMPLER_SUSPENDED)) {
    return false;
  }
  has_given_way = true;
  rest_end(&sampler->rest);
  send_everything(sampler, SAMPLER_FLUSH);
  lock_acquire(&sampler->sink->lock);
  sampler->earlier_cpu_us = thread_cpu_us(sampler);
  sampler->has_thread = false;
  if (is_due_to_stop(sampler)) {
    stop_for_good(sampler);
  }
  hidden_descriptors_abandon();
  hidden_thread_retire();
  lock_release(&sampler->sink->lock);
  answer(sampler, SAMPLER_NO_REQUEST);
  return true;
}

static void run(void *context) {
  struct sampler *sampler = context;
  struct sink *sink = sampler->sink;
  for (;;) {
    unsigned wake_count = sampler->wake_count;
    enum sampler_request request = sampler->request;
    if (request != SAMPLER_NO_REQUEST && request != SAMPLER_SUSPENDED && !serve(sampler, request)) {
      return;
    }
    if ((is_due_to_stop(sampler) || connection_is_dismissed(&sampler->connection)) &&
        give_way(sampler)) {
      return;
    }
    /* News that comes during the round may be too late for it, and must not be slept over. */
    sampler->next_round_us = 0;
    lock_acquire(&sink->lock);
    uint64_t next_round_us = run_round(sampler);
    sampler->next_round_us = next_round_us;
    lock_release(&sink->lock);
    if (sink->queue->ready != 0) {
      sampler_take_in(sampler, true);
    }
    uint64_t end_us = sampler->connection.settings->end_us;
    sleep_until(sampler, wake_count, end_us != 0 ? smaller(next_round_us, end_us) : next_round_us);
  }
}

static void wake(struct sampler *sampler) {
  sampler->next_round_us = 0;
  sampler->wake_count++;
  rest_interrupt_sleep(&sampler->rest, &sampler->wake_count);
}

void sampler_init(struct sampler *sampler, struct sink *sink, const struct run_settings *settings,
                  const struct record_hello *hello) {
  sampler->sink = sink;
  sampler->has_thread = true;
  sampler->polls.sink = sink;
  sampler->task_sink = (struct task_scan_sink){.intern = intern_stack,
                                               .program_cpu_us = read_program_cpu_us,
                                               .owner = sink->stream,
                                               .account = &sampler->awaits,
                                               .outbox = &sink->stream->outbox,
                                               .scratch = &sampler->polls.stack};
  sampler->connection.settings = settings;
  sampler->hello = (struct record){.type = RECORD_HELLO, .hello = *hello};
  sink->stream->on_renumber = forget_contexts;
  sink->stream->owner = sampler;
  start_stream(sampler);
}

static void prepare_without_thread(void *context) {
  struct sampler *sampler = context;
  lock_acquire(&sampler->sink->lock);
  (void)connection_was_lost(&sampler->connection);
  start_stream(sampler);
  send_round(sampler);
  lock_release(&sampler->sink->lock);
}

void sampler_start(struct sampler *sampler) {
  const struct connection *connection = &sampler->connection;
  intptr_t inherited = connection->has_next ? connection->next : HIDDEN_THREAD_NO_DESCRIPTOR;
  if (has_given_way || !hidden_thread_start(prepare, run, sampler, inherited)) {
    sampler->has_thread = false;
    (void)hidden_thread_stand_in(prepare_without_thread, sampler);
  }
  /* Only now may another thread suspend it again. */
  answer(sampler, SAMPLER_NO_REQUEST);
}

void sampler_await_hello(const struct sampler *sampler) {
  for (uint64_t waited_us = 0; !sampler->has_tried_to_send && waited_us < LAST_SEND_TIMEOUT_US;
       waited_us += HELLO_POLL_US) {
    clock_sleep_us(HELLO_POLL_US);
  }
}

static void wake_by(struct sampler *sampler, uint64_t time_us) {
  uint64_t next_round_us = sampler->next_round_us;
  if (next_round_us != WAIT_FOREVER && next_round_us > time_us) {
    wake(sampler);
  }
}

void sampler_nudge(struct sampler *sampler) {
  const struct sink *sink = sampler->sink;
  bool is_filling = observation_queue_is_filling(sink->queue);
  wake_by(sampler, is_filling ? 0 : clock_monotonic_us() + 2 * sink->account.interval_us);
}

static bool spool_outbox(struct sampler *sampler) {
  const struct outbox *outbox = &sampler->sink->stream->outbox;
  struct spool *spool = sampler->connection.spool;
  return spool != NULL && spool_write(spool, outbox->offset, outbox->bytes, outbox->size);
}

static bool spool_samples(struct sampler *sampler) {
  struct stream *stream = sampler->sink->stream;
  return !stream->outbox.is_congested && sample_batch_flush(&stream->batch, &stream->outbox) &&
         spool_outbox(sampler);
}

static void run_round_without_polls(void *context) {
  struct sampler *sampler = context;
  mend_stream(sampler);
  sink_drain(sampler->sink);
  send_round(sampler);
  if (is_due_to_stop(sampler)) {
    stop_for_good(sampler);
  }
}

void sampler_take_in(struct sampler *sampler, bool secures) {
  struct sink *sink = sampler->sink;
  if (lock_is_in_use_by_caller() || !lock_try_acquire(&sink->lock)) {
    sampler_nudge(sampler);
    return;
  }
  if (!sampler->has_thread) {
    (void)hidden_thread_stand_in(run_round_without_polls, sampler);
    lock_release(&sink->lock);
    return;
  }
  sink_drain(sink);
  bool is_secure = !secures || spool_samples(sampler);
  uint64_t due_us = sink->schedule.due_us;
  lock_release(&sink->lock);
  wake_by(sampler, due_us);
  if (!is_secure) {
    sampler_nudge(sampler);
  }
}

void sampler_secure_outbox(struct sampler *sampler) {
  if (!spool_outbox(sampler)) {
    wake(sampler);
  }
}

static void send_for_request(void *context) {
  struct sampler *sampler = context;
  send_everything(sampler, sampler->request);
}

static bool serve_without_thread(struct sampler *sampler, enum sampler_request request) {
  bool is_done = request != SAMPLER_SUSPEND &&
                 (sampler->is_over || hidden_thread_stand_in(send_for_request, sampler));
  if (is_done && wants_summary(sampler, request)) {
    exit_summary_ask(&sampler->summary, sampler->connection.settings);
  }
  answer(sampler, is_done && request == SAMPLER_EXIT ? SAMPLER_ENDED : SAMPLER_NO_REQUEST);
  return is_done;
}

bool sampler_request(struct sampler *sampler, enum sampler_request request) {
  bool awaits_summary = wants_summary(sampler, request);
  uint64_t deadline_us =
      clock_monotonic_us() + REQUEST_TIMEOUT_US + (awaits_summary ? EXIT_SUMMARY_TIMEOUT_US : 0);

  unsigned other = SAMPLER_NO_REQUEST;
  while (!atomic_compare_exchange_strong(&sampler->request, &other, request)) {
    if (other == SAMPLER_ENDED || clock_monotonic_us() >= deadline_us) {
      return false;
    }
    wait_word_wait(&sampler->request, other, deadline_us);
    other = SAMPLER_NO_REQUEST;
  }
  if (!sampler->has_thread) {
    return serve_without_thread(sampler, request);
  }
  wake(sampler);
  while (sampler->request == request) {
    other = request;
    if (clock_monotonic_us() >= deadline_us &&
        atomic_compare_exchange_strong(&sampler->request, &other, SAMPLER_NO_REQUEST)) {
      return false;
    }
    if (rest_is_on(&sampler->rest)) {
      wait_word_wait(&sampler->request, request, clock_monotonic_us() + REWAKE_PERIOD_US);
      wake(sampler);
    } else {
      wait_word_wait(&sampler->request, request, deadline_us);
    }
  }
  return true;
}
