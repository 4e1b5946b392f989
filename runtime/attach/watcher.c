#include "runtime/attach/watcher.h"

#include <signal.h>

#include "profiler/aggregator/system/process_view.h"
#include "profiler/system/clock.h"
#include "runtime/attach/code_check.h"
#include "runtime/attach/target_interpreter.h"
#include "runtime/attach/target_labels.h"
#include "runtime/attach/target_pools.h"
#include "runtime/attach/target_process.h"
#include "runtime/attach/target_tasks.h"
#include "runtime/attach/thread_finder.h"
#include "runtime/attach/watcher_host.h"
#include "runtime/sources/poll_source.h"
#include "runtime/stream/connection.h"

enum {
  USAGE_PERIOD_US = 250 * US_PER_MS,
  /* Rounds look for new threads: every interval for a while after the last, and otherwise less. */
  QUIET_AFTER_US = US_PER_S,
  QUIET_PERIOD_US = 50 * US_PER_MS,
  LAST_SEND_TIMEOUT_US = 2 * US_PER_S,
  FOLDER_SIZE = 4096,
};

struct watcher {
  const struct watch_order *order;
  struct record_usage usage;
  uint64_t usage_sent_us;
  uint64_t round_us; /* The time of the last round, or 0. */
  struct connection connection;
  struct thread_finder finder;
  struct poll_source polls;
  struct target_tasks tasks;
  struct sink sink;
  struct thread_table threads;
  struct observation_queue queue;
  struct stream stream;
};

/* A process that has gone keeps its last figures. */
static void read_usage(struct watcher *watcher, bool with_children) {
  const struct process_info *target = &watcher->order->target;
  struct process_info info;
  watcher->usage.time_us = clock_monotonic_us();
  (void)process_view_cpu_us(target->pid, &watcher->usage.cpu_us);
  if (with_children && process_info_read(target->pid, &info) && info.birth == target->birth) {
    watcher->usage.children_cpu_us = process_view_children_cpu_us(&info);
  }
}

static void add_usage(struct watcher *watcher) {
  struct record record = {.type = RECORD_USAGE, .usage = watcher->usage};
  record.usage.handler_cpu_us = clock_process_cpu_us();
  record.usage.cpu_samples = watcher->sink.account.cpu_sample_count;
  record.usage.lost_samples = watcher->stream.lost_count;
  outbox_add(&watcher->stream.outbox, &record);
  watcher->usage_sent_us = record.usage.time_us;
}

static void forget_contexts(void *owner) {
  struct watcher *watcher = owner;
  target_tasks_forget_contexts(&watcher->tasks);
  sink_forget_contexts(&watcher->sink);
}

static void connect_parts(struct watcher *watcher) {
  const struct run_settings *settings = &watcher->order->run->settings;
  struct sink *sink = &watcher->sink;
  sink->queue = &watcher->queue;
  sink->threads = &watcher->threads;
  sink->stream = &watcher->stream;
  sink_start(sink, US_PER_S / settings->rate_hz);
  sink->account.has_late_clocks = true;
  watcher->stream.on_renumber = forget_contexts;
  watcher->stream.owner = watcher;
  watcher->polls.sink = sink;
  watcher->finder.sink = sink;
  watcher->connection.settings = settings;
  target_tasks_start(&watcher->tasks, sink, watcher->order->target.pid,
                     watcher->order->target.is_fork);
  code_check_start(&watcher->stream.stacks.codes);
}

/* A fork that is younger than the run has used all its time in Python, where samples will place it.
 * Of any other process, the aggregator knows what to make of the time before its `hello`. */
static bool begin(struct watcher *watcher) {
  static char argv[RUN_SETTINGS_MAX_ARGV_BYTES];
  static char folder[FOLDER_SIZE];
  const struct attached_run *run = watcher->order->run;
  const struct process_info *target = &watcher->order->target;
  bool is_fork = target->is_fork && target->pid != run->root_pid;
  uint64_t born_us = process_view_birth_us(target);
  bool counts_whole = is_fork && born_us >= run->start_us;
  target_process_working_folder(target->pid, folder, sizeof(folder));
  read_usage(watcher, true);
  struct record hello = {
      .type = RECORD_HELLO,
      .hello = {.version = RECORD_FORMAT_VERSION,
                .token = record_text(run->settings.token),
                .pid = target->pid,
                .parent_pid = target->parent_pid,
                .origin = is_fork ? PROCESS_ORIGIN_FORK : PROCESS_ORIGIN_SPAWN,
                .start_us = counts_whole ? born_us : watcher->usage.time_us,
                .start_cpu_us = counts_whole ? 0 : watcher->usage.cpu_us,
                .start_children_cpu_us = counts_whole ? 0 : watcher->usage.children_cpu_us,
                .argv = {argv, process_view_arguments(target->pid, argv, sizeof(argv))},
                .working_folder = record_text(folder),
                .python_version = record_text(watcher->order->found.version),
                .is_watched = true},
  };
  target_pools_start(&watcher->sink, &hello.hello);
  stream_start(&watcher->stream, &hello);
  return thread_finder_start(&watcher->finder, hello.hello.start_us, counts_whole);
}

static void send_round(struct watcher *watcher) {
  struct outbox *outbox = &watcher->stream.outbox;
  bool is_usage_due = clock_monotonic_us() - watcher->usage_sent_us > USAGE_PERIOD_US;
  read_usage(watcher, is_usage_due);
  if (!outbox->is_congested && sink_flush(&watcher->sink) && is_usage_due) {
    add_usage(watcher);
  }
  connection_send(&watcher->connection, outbox);
  connection_fetch_spool(&watcher->connection);
}

/* Returns the time of the next round. */
static uint64_t run_round(struct watcher *watcher, struct target_reading reading) {
  struct sink *sink = &watcher->sink;
  uint64_t now_us = clock_monotonic_us();
  if (reading.life == TARGET_IS_STOPPED && watcher->round_us != 0) {
    process_account_note_stop(&sink->account, now_us, now_us - watcher->round_us);
  }
  watcher->round_us = now_us;
  target_interpreter_refresh(now_us);
  target_labels_refresh(now_us);
  thread_finder_update(&watcher->finder, reading.thread_count);
  poll_source_run(&watcher->polls);
  uint64_t scan_us = target_tasks_run(&watcher->tasks, now_us);
  send_round(watcher);
  bool is_quiet = now_us > watcher->finder.changed_us + QUIET_AFTER_US;
  return poll_schedule_ask(
      &sink->schedule, &sink->account, clock_monotonic_us(),
      smaller(scan_us, is_quiet ? QUIET_PERIOD_US : sink->account.interval_us));
}

static bool is_over(enum target_life life) {
  return life != TARGET_RUNS && life != TARGET_IS_STOPPED;
}

/* What has ended cannot be polled, and what follows an exec is another program's time. */
static void settle(struct watcher *watcher, enum target_life life) {
  if (life != TARGET_HAS_EXECUTED) {
    for (uint32_t slot = 0; slot < watcher->threads.slot_count; slot++) {
      watcher->threads.threads[slot].is_leaving = is_over(life);
    }
    poll_source_settle(&watcher->polls);
    target_tasks_settle(&watcher->tasks);
    read_usage(watcher, true);
    return;
  }
  for (uint32_t slot = 0; slot < watcher->threads.slot_count; slot++) {
    struct sampled_thread *thread = &watcher->threads.threads[slot];
    if (thread->phase == THREAD_LIVE) {
      thread_account_settle(&thread->account, &(struct observation){.now = thread->plan.polled});
    }
  }
}

/* A pool ends its workers with SIGTERM as soon as it has their last results. */
static void end_tasks(struct watcher *watcher, struct target_reading last) {
  bool has_finished =
      is_over(last.life) && (last.life != TARGET_WAS_KILLED || last.status == SIGTERM);
  for (uint32_t slot = 0; slot < watcher->threads.slot_count; slot++) {
    if (watcher->threads.threads[slot].phase == THREAD_LIVE) {
      target_pools_end(&watcher->threads.threads[slot], has_finished);
    }
  }
}

static bool add_last_records(struct watcher *watcher, struct target_reading last) {
  enum target_life life = last.life;
  enum process_ending ending = life == TARGET_HAS_EXECUTED ? PROCESS_ENDING_EXEC
                               : life == TARGET_HAS_EXITED ? PROCESS_ENDING_EXIT
                                                           : PROCESS_ENDING_VANISHED;
  struct record leaving = {.type = RECORD_LEAVING,
                           .leaving = {.time_us = watcher->usage.time_us,
                                       .ending = ending,
                                       .has_exit_status = last.has_status,
                                       .exit_status = last.status}};
  if (!sink_flush(&watcher->sink)) {
    return false;
  }
  add_usage(watcher);
  return !is_over(life) || outbox_add(&watcher->stream.outbox, &leaving);
}

static void send_everything(struct watcher *watcher, struct target_reading last) {
  struct outbox *outbox = &watcher->stream.outbox;
  uint64_t deadline_us = clock_monotonic_us() + LAST_SEND_TIMEOUT_US;
  bool is_added = false;
  do {
    is_added = is_added || add_last_records(watcher, last);
    connection_send(&watcher->connection, outbox);
  } while (!(is_added && outbox->size == 0) && clock_monotonic_us() < deadline_us &&
           connection_wait(&watcher->connection));
}

bool watcher_run(const struct watch_order *order) {
  static struct watcher state;
  struct watcher *watcher = &state;
  watcher->order = order;
  connect_parts(watcher);
  if (!target_process_open(order->target.pid) || !target_interpreter_open(&order->found) ||
      !begin(watcher)) {
    return false;
  }
  struct target_reading reading = target_process_read();
  for (bool may_go_on = true; may_go_on && !is_over(reading.life);) {
    uint64_t next_round_us = run_round(watcher, reading);
    may_go_on = watcher_host_sleep_until(smaller(next_round_us, order->run->end_us)) &&
                clock_monotonic_us() < order->run->end_us &&
                watcher->connection.state != CONNECTION_FAILED;
    reading = target_process_read();
  }
  settle(watcher, reading.life);
  end_tasks(watcher, reading);
  send_everything(watcher, reading);
  return is_over(reading.life);
}
