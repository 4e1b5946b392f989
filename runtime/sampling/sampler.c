#include "runtime/sampling/sampler.h"

#include "profiler/system/clock.h"
#include "runtime/memory/heap.h"
#include "runtime/native/native_sampling.h"
#include "runtime/sampling/jitter.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/thread_probe.h"
#include "runtime/system/wait_word.h"

enum {
  USAGE_PERIOD_US = 250 * US_PER_MS,
  CONGESTED_PERIOD_US = 50 * US_PER_MS,
  /* These bound what a process can lose to a pipe or a sampler that does not move. They are long,
   * since on an overloaded machine anything may take seconds. */
  LAST_SEND_TIMEOUT_US = 2 * US_PER_S,
  REQUEST_TIMEOUT_US = 5 * US_PER_S,
};

static void add_usage(struct sampler *sampler) {
  struct recording *recording = sampler->recording;
  struct record record = {
      .type = RECORD_USAGE,
      .usage = {.time_us = clock_monotonic_us(),
                .cpu_us = clock_process_cpu_us(),
                .sampler_cpu_us = sampler->earlier_cpu_us + clock_thread_cpu_us(),
                .handler_cpu_us = recording->handler_cpu_us,
                .cpu_samples = recording->cpu_sample_count,
                .lost_samples = recording->lost_sample_count,
                .children_cpu_us = clock_children_cpu_us()},
  };
  outbox_add(&recording->outbox, &record);
  sampler->usage_sent_us = record.usage.time_us;
}

static void mend_stream(struct sampler *sampler) {
  if (connection_was_lost(&sampler->connection)) {
    recording_start_stream(sampler->recording, &sampler->hello);
  }
}

static struct context intern_stack(void *recording, const struct raw_stack *stack) {
  return recording_intern(recording, stack);
}

static struct task_scan_sink task_sink(struct sampler *sampler) {
  return (struct task_scan_sink){.intern = intern_stack,
                                 .owner = sampler->recording,
                                 .account = &sampler->recording->awaits,
                                 .outbox = &sampler->recording->outbox,
                                 .scratch = &sampler->looks.stack};
}

/* Returns the time of the next tick. */
static uint64_t tick(struct sampler *sampler) {
  struct recording *recording = sampler->recording;
  mend_stream(sampler);
  recording_drain(recording);
  connection_fetch_spool(&sampler->connection);
  bool may_relax = sampler->connection.spool != NULL && !recording->outbox.is_congested;
  uint64_t wait_us = look_source_run(&sampler->looks, recording, may_relax);
  native_sampling_tick(recording, &sampler->looks.stack);
  struct task_scan_sink sink = task_sink(sampler);
  uint64_t scan_wait_us = task_scan_run(&sampler->tasks, &sink, recording->interval_us);
  wait_us = scan_wait_us < wait_us ? scan_wait_us : wait_us;
  sampler->is_relaxed = may_relax && wait_us * 2 > recording->interval_us * 3;

  uint64_t now_us = clock_monotonic_us();
  if (!recording->outbox.is_congested && recording_flush(recording)) {
    look_source_send_tails(recording);
    (void)heap_send(false);
    if (recording->outbox.size > 0 && now_us - sampler->usage_sent_us > USAGE_PERIOD_US) {
      add_usage(sampler);
      cpu_timers_check_signal();
    }
  }
  connection_send(&sampler->connection, &recording->outbox);

  if (sampler->connection.state == CONNECTION_FAILED) {
    cpu_timers_abandon();
    return WAIT_FOREVER;
  }
  bool has_backlog = recording->outbox.size > 0 || recording->ledger.count > 0;
  if (has_backlog && wait_us > CONGESTED_PERIOD_US) {
    wait_us = CONGESTED_PERIOD_US;
  }
  return now_us + jitter(wait_us, now_us);
}

static bool add_last_records(struct sampler *sampler, enum sampler_request request) {
  struct record leaving = {
      .type = RECORD_LEAVING,
      .leaving = {.time_us = clock_monotonic_us(),
                  .ending = request == SAMPLER_EXEC ? PROCESS_ENDING_EXEC : PROCESS_ENDING_EXIT},
  };
  if (!recording_flush(sampler->recording) || !heap_send(true)) {
    return false;
  }
  add_usage(sampler);
  if (request == SAMPLER_STAY) {
    return outbox_add(&sampler->recording->outbox, &(struct record){.type = RECORD_STAYING});
  }
  return request == SAMPLER_SUSPEND || request == SAMPLER_FLUSH ||
         outbox_add(&sampler->recording->outbox, &leaving);
}

static void send_everything(struct sampler *sampler, enum sampler_request request) {
  struct recording *recording = sampler->recording;
  uint64_t deadline_us = clock_monotonic_us() + LAST_SEND_TIMEOUT_US;
  lock_acquire(&recording->lock);
  mend_stream(sampler);
  recording_drain(recording);
  look_source_settle(&sampler->looks, recording);
  struct task_scan_sink sink = task_sink(sampler);
  task_scan_settle(&sampler->tasks, &sink);

  bool is_added = false;
  bool may_go_on = true;
  while (may_go_on) {
    is_added = is_added || add_last_records(sampler, request);
    connection_send(&sampler->connection, &recording->outbox);
    if (is_added && recording->outbox.size == 0) {
      break;
    }
    lock_release(&recording->lock);
    may_go_on = clock_monotonic_us() < deadline_us && connection_wait(&sampler->connection);
    lock_acquire(&recording->lock);
  }
  lock_release(&recording->lock);
}

static void answer(struct sampler *sampler, enum sampler_request outcome) {
  sampler->request = outcome;
  wait_word_wake_all(&sampler->request);
}

/* False if the thread is to end. */
static bool serve(struct sampler *sampler, enum sampler_request request) {
  send_everything(sampler, request);
  thread_probe_close_files();
  if (request == SAMPLER_EXEC || request == SAMPLER_STAY || request == SAMPLER_FLUSH) {
    answer(sampler, SAMPLER_NO_REQUEST);
    return true;
  }
  if (request == SAMPLER_EXIT && sampler->connection.settings->is_root) {
    farewell_ask(&sampler->farewell, sampler->connection.settings);
  }
  unsigned expected = request;
  if (!atomic_compare_exchange_strong(&sampler->request, &expected,
                                      request == SAMPLER_EXIT ? SAMPLER_ENDED
                                                              : SAMPLER_SUSPENDED)) {
    return true; /* The caller has given up. */
  }
  sampler->earlier_cpu_us += clock_thread_cpu_us();
  wait_word_wake_all(&sampler->request);
  return false;
}

static void prepare(void *context) {
  struct sampler *sampler = context;
  lock_acquire(&sampler->recording->lock);
  mend_stream(sampler);
  lock_release(&sampler->recording->lock);
  connection_open(&sampler->connection);
}

static void run(void *context) {
  struct sampler *sampler = context;
  struct recording *recording = sampler->recording;
  for (;;) {
    unsigned wake_count = sampler->wake_count;
    enum sampler_request request = sampler->request;
    if (request != SAMPLER_NO_REQUEST && request != SAMPLER_SUSPENDED && !serve(sampler, request)) {
      return;
    }
    /* News that comes during the tick may be too late for it, and must not be slept over. */
    sampler->next_tick_us = 0;
    lock_acquire(&recording->lock);
    uint64_t next_tick_us = tick(sampler);
    sampler->next_tick_us = next_tick_us;
    lock_release(&recording->lock);
    if (recording->queue.ready != 0) {
      sampler_nudge(sampler);
    }
    wait_word_wait(&sampler->wake_count, wake_count, next_tick_us);
  }
}

static void wake(struct sampler *sampler) {
  sampler->wake_count++;
  wait_word_wake_all(&sampler->wake_count);
}

void sampler_init(struct sampler *sampler, struct recording *recording,
                  const struct run_settings *settings, const struct record_hello *hello) {
  sampler->recording = recording;
  sampler->connection.settings = settings;
  sampler->hello = (struct record){.type = RECORD_HELLO, .hello = *hello};
  recording_start_stream(recording, &sampler->hello);
}

bool sampler_start(struct sampler *sampler) {
  const struct connection *connection = &sampler->connection;
  intptr_t gift = connection->has_next ? connection->next : HIDDEN_THREAD_NO_GIFT;
  bool is_started = hidden_thread_start(prepare, run, sampler, gift);
  /* Only now may another thread suspend it again. */
  answer(sampler, is_started ? SAMPLER_NO_REQUEST : SAMPLER_ENDED);
  return is_started;
}

static bool is_tick_far(const struct sampler *sampler) {
  uint64_t next_tick_us = sampler->next_tick_us;
  return next_tick_us != WAIT_FOREVER &&
         next_tick_us > clock_monotonic_us() + 2 * sampler->recording->interval_us;
}

void sampler_nudge(struct sampler *sampler) {
  if (is_tick_far(sampler) || sample_queue_is_filling(&sampler->recording->queue)) {
    sampler->next_tick_us = 0;
    wake(sampler);
  }
}

static bool spool_outbox(struct sampler *sampler) {
  const struct outbox *outbox = &sampler->recording->outbox;
  struct spool *spool = sampler->connection.spool;
  return spool != NULL && spool_write(spool, outbox->offset, outbox->bytes, outbox->size);
}

static bool spool_samples(struct sampler *sampler, const struct sampled_thread *thread) {
  struct recording *recording = sampler->recording;
  if (lock_is_in_use_by_caller() || !lock_try_acquire(&recording->lock)) {
    return false;
  }
  bool is_spooled = false;
  if (sampler->connection.spool != NULL && !recording->outbox.is_congested) {
    recording_drain(recording);
    is_spooled = look_source_can_wait(recording, thread) &&
                 ledger_flush(&recording->ledger, &recording->outbox) && spool_outbox(sampler);
  }
  lock_release(&recording->lock);
  return is_spooled;
}

void sampler_secure_sample(struct sampler *sampler, const struct sampled_thread *thread) {
  /* After a long sleep even a near tick comes too late for a sample that is only queued. */
  if (sampler->is_relaxed ? !spool_samples(sampler, thread) : is_tick_far(sampler)) {
    sampler->next_tick_us = 0;
    wake(sampler);
  }
}

void sampler_secure_outbox(struct sampler *sampler) {
  if (!spool_outbox(sampler)) {
    wake(sampler);
  }
}

bool sampler_request(struct sampler *sampler, enum sampler_request request) {
  bool awaits_summary = request == SAMPLER_EXIT && sampler->connection.settings->is_root;
  uint64_t deadline_us =
      clock_monotonic_us() + REQUEST_TIMEOUT_US + (awaits_summary ? FAREWELL_TIMEOUT_US : 0);

  unsigned other = SAMPLER_NO_REQUEST;
  while (!atomic_compare_exchange_strong(&sampler->request, &other, request)) {
    if (other == SAMPLER_ENDED || clock_monotonic_us() >= deadline_us) {
      return false;
    }
    wait_word_wait(&sampler->request, other, deadline_us);
    other = SAMPLER_NO_REQUEST;
  }
  wake(sampler);
  while (sampler->request == request) {
    other = request;
    if (clock_monotonic_us() >= deadline_us &&
        atomic_compare_exchange_strong(&sampler->request, &other, SAMPLER_NO_REQUEST)) {
      return false;
    }
    wait_word_wait(&sampler->request, request, deadline_us);
  }
  return true;
}
