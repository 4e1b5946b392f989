/* Ties the parts of the runtime to the life of a process and of its threads. */
#include "runtime/runtime.h"

#include <errno.h>

#include "profiler/system/clock.h"
#include "runtime/hooks/hooks.h"
#include "runtime/libraries/known_code.h"
#include "runtime/memory/memory.h"
#include "runtime/program_events.h"
#include "runtime/python/activity_reader.h"
#include "runtime/python/gil_reader.h"
#include "runtime/python/greenlet_watch.h"
#include "runtime/python/python_build.h"
#include "runtime/python/python_events.h"
#include "runtime/python/task_registry.h"
#include "runtime/python/value_reader.h"
#include "runtime/sampler/sampler.h"
#include "runtime/sources/event_source.h"
#include "runtime/sources/own_cost.h"
#include "runtime/sources/submission_source.h"
#include "runtime/sources/timer_source.h"
#include "runtime/sources/worker_source.h"
#include "runtime/stream/run_link.h"
#include "runtime/system/console.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/pages.h"
#include "runtime/system/thread_local.h"

/* A forked child builds a new one, and never looks at its parent's, which another thread may have
 * been changing. */
struct runtime_state {
  uint32_t pid;
  struct timer_source timers;
  struct wait_source waits;
  struct sink sink;
  struct sampler sampler;
  struct native_sampling native;
  struct stream stream;
  struct worker_source workers;
  /* These take megabytes, and are mostly untouched. Last, they let the rest share a page table. */
  struct thread_table threads;
  struct observation_queue queue;
};

static struct run_settings settings;
static struct runtime_state *_Atomic current; /* NULL while not recording. */
static THREAD_LOCAL struct sampled_thread *volatile own_thread;

/* What a forked child keeps of its parent. */
static struct runtime_state *inherited_state;
static uint32_t inherited_pid;
static atomic_bool is_confined;
static THREAD_LOCAL struct thread_identity own_identity;

static struct clock_reading own_clocks(void) {
  return (struct clock_reading){.cpu_us = clock_thread_cpu_us(), .time_us = clock_monotonic_us()};
}

/* A child of vfork, or of a raw clone, still sees its parent's state. */
static struct runtime_state *own_state_even_if_over(void) {
  struct runtime_state *state = current;
  bool is_usable =
      state != NULL && state->pid == thread_identity_process_id() && !lock_is_in_use_by_caller();
  return is_usable ? state : NULL;
}

/* NULL once the run's duration is over. The state itself stays, as threads may be using it. */
static struct runtime_state *recording_state(void) {
  struct runtime_state *state = current;
  return state != NULL && !state->sampler.is_over ? state : NULL;
}

static struct runtime_state *own_state(void) {
  return recording_state() != NULL ? own_state_even_if_over() : NULL;
}

/* NULL, or the state with its lock held. */
static struct runtime_state *enter(void) {
  struct runtime_state *state = recording_state();
  if (state == NULL || lock_is_in_use_by_caller()) {
    return NULL;
  }
  if (!lock_try_acquire(&state->sink.lock)) {
    if (own_state() == NULL) {
      return NULL;
    }
    lock_acquire(&state->sink.lock);
  }
  return state;
}

static void leave(struct runtime_state *state) {
  lock_release(&state->sink.lock);
}

static uint64_t sample_caller(const struct interruption *interruption) {
  struct runtime_state *state = recording_state();
  struct sampled_thread *thread = own_thread;
  if (state == NULL || thread == NULL) {
    return 0; /* Recording is about to start, or is over. */
  }
  if (!worker_source_expire(&state->workers, thread)) {
    return worker_source_plan_expiry(&state->workers, thread, thread->worker.sample_in_us);
  }
  struct clock_reading start = timer_source_observe(&state->timers, thread, interruption);
  native_hooks_note_activity();
  sampler_take_in(&state->sampler, true);
  return worker_source_plan_expiry(&state->workers, thread,
                                   timer_source_finish(&state->timers, thread, start));
}

static void take_in(bool secures) {
  sampler_take_in(&current->sampler, secures);
}

static bool may_report_tasks(void) {
  return !is_confined && own_state() != NULL;
}

static struct sink *enter_for_submission(struct job_table **jobs) {
  struct runtime_state *state = enter();
  *jobs = state != NULL ? &state->workers.jobs : NULL;
  return state != NULL ? &state->sink : NULL;
}

static void forget_code(uintptr_t code) {
  task_registry_notice_code(code);
  struct runtime_state *state = enter();
  if (state != NULL) {
    sink_drain(&state->sink);
    code_cache_forget(&state->stream.stacks.codes, code);
    heap_forget_code(code);
    leave(state);
  }
  known_code_forget(code);
}

static void begin_caller(struct runtime_state *state, struct sampled_thread *thread,
                         struct clock_reading start) {
  struct thread_identity earlier = own_identity;
  thread_identity_of_caller(&own_identity, thread->launch.stack_size);
  /* After a fork the thread is deep in its old stack. */
  if (earlier.stack_top != 0) {
    own_identity.stack_top = earlier.stack_top;
    own_identity.stack_size = earlier.stack_size;
  }

  lock_acquire(&state->sink.lock);
  thread->identity = own_identity;
  sink_begin_thread(&state->sink, thread, start);
  leave(state);
  own_thread = thread;
  hooks_watch_caller();
  cpu_timer_start(thread->slot);
}

static void stop_observing(void) {
  cpu_timers_abandon();
  heap_detach();
}

static void connect_parts(struct runtime_state *state) {
  uint64_t interval_us = US_PER_S / settings.rate_hz;
  _Atomic uint64_t *cost_us = &state->sampler.observing_cpu_us;
  state->timers = (struct timer_source){.queue = &state->queue,
                                        .native = &state->native,
                                        .interval_us = interval_us,
                                        .cost_us = cost_us};
  state->waits = (struct wait_source){.queue = &state->queue,
                                      .native = &state->native,
                                      .interval_us = interval_us,
                                      .is_abandoned = is_confined,
                                      .records = &state->sink.records,
                                      .cost_us = cost_us};
  state->sampler.on_over = stop_observing;
  state->workers.queue = &state->queue;
  state->workers.take_in = take_in;
  state->workers.may_report = may_report_tasks;
  state->workers.tick_us = cpu_timer_resolution_us();
  state->workers.cost_us = cost_us;
  state->sink = (struct sink){.queue = &state->queue,
                              .threads = &state->threads,
                              .native = &state->native,
                              .stream = &state->stream};
  sink_start(&state->sink, interval_us);
  state->native.stream = &state->stream;
  state->native.threads = &state->threads;
  state->native.schedule = &state->sink.schedule;
  bool wants_frames = (settings.features & RUN_FEATURE_NATIVE) != 0;
  native_sampling_start(&state->native, wants_frames ? OBSERVATION_QUEUE_CAPACITY : 0);
}

static void start_recording(struct runtime_state *state, enum process_origin origin) {
  struct record_hello hello = run_link_hello(&settings, origin);
  struct clock_reading start = {.time_us = hello.start_us, .cpu_us = clock_thread_cpu_us()};
  if (origin == PROCESS_ORIGIN_FORK) {
    hello.parent_pid = inherited_pid; /* It may have gone already. */
    start.cpu_us = 0;
  }
  state->pid = (uint32_t)hello.pid;
  connect_parts(state);
  sampler_init(&state->sampler, &state->sink, &settings, &hello);
  begin_caller(state, thread_table_reserve(&state->threads), start);
  worker_source_follow_fork(own_thread);
  sampler_start(&state->sampler);
  current = state;
  memory_start(&state->sampler, &settings);
}

static void start_in_fork(void) {
  if (inherited_state == NULL || current != NULL || clock_has_reached(settings.end_us)) {
    return;
  }
  native_sampling_discard(&inherited_state->native);
  pages_free(inherited_state, sizeof(*inherited_state));
  inherited_state = NULL;
  greenlet_watch_follow_fork();
  struct runtime_state *state = pages_allocate(sizeof(*state));
  if (state != NULL) {
    settings.is_root = false;
    task_scan_disown_tasks(&state->sampler.tasks);
    start_recording(state, PROCESS_ORIGIN_FORK);
  }
}

static enum runtime_status try_to_start(void) {
  struct runtime_state *state = pages_allocate(sizeof(*state));
  if (state == NULL) {
    return RUNTIME_NO_RESOURCES;
  }
  if (!python_build_passes_self_test(&state->sampler.polls.stack)) {
    pages_free(state, sizeof(*state));
    return RUNTIME_WRONG_LAYOUT;
  }
  if (!hooks_watch_process() || !hooks_watch_threads()) {
    pages_free(state, sizeof(*state));
    return RUNTIME_NO_RESOURCES;
  }
  activity_reader_start();
  task_registry_start();
  value_reader_start();
  submission_source_start((struct submission_access){runtime_own_thread, enter_for_submission});
  python_events_on_code_free(forget_code);
  cpu_timers_install(sample_caller, US_PER_S / settings.rate_hz);
  start_recording(state, settings.is_root ? PROCESS_ORIGIN_ROOT : PROCESS_ORIGIN_SPAWN);
  return RUNTIME_STARTED;
}

enum runtime_status runtime_start(const struct run_settings *run, const char *python_version) {
  settings = *run;
  settings.python_version = (struct record_bytes){python_version, strcspn(python_version, " ")};
  enum runtime_status status = try_to_start();
  if (status != RUNTIME_STARTED && !settings.is_root) {
    run_link_decline(&settings,
                     status == RUNTIME_WRONG_LAYOUT ? OBSTACLE_LAYOUT : OBSTACLE_RESOURCES);
  }
  return status;
}

bool runtime_is_recording(void) {
  return own_state() != NULL;
}

void runtime_follow_forks(void) {
  if (current != NULL) {
    python_events_on_fork(start_in_fork);
  }
}

struct sampled_thread *runtime_reserve_thread(struct thread_launch launch) {
  struct runtime_state *state = own_state();
  if (state == NULL) {
    return NULL;
  }
  lock_acquire(&state->sink.lock);
  struct sampled_thread *thread = thread_table_reserve(&state->threads);
  if (thread != NULL) {
    thread->launch = launch;
  } else {
    outbox_add_loss(&state->stream.outbox, LOSS_THREAD_TABLE_FULL);
  }
  leave(state);
  return thread;
}

void runtime_cancel_thread(struct sampled_thread *thread) {
  struct runtime_state *state = enter();
  if (state != NULL) {
    sink_end_thread(&state->sink, thread, NULL);
    leave(state);
  }
}

void runtime_begin_thread(struct sampled_thread *thread) {
  struct runtime_state *state = current;
  begin_caller(state, thread, (struct clock_reading){.time_us = clock_monotonic_us()});
  sampler_nudge(&state->sampler);
}

void runtime_end_thread(void) {
  struct sampled_thread *thread = own_thread;
  cpu_timer_stop();
  own_thread = NULL;
  if (thread == NULL) {
    return;
  }
  thread->is_leaving = true;
  if (own_state() != NULL) {
    worker_source_end(&current->workers, thread);
  }
  struct runtime_state *state = enter();
  if (state == NULL) {
    return;
  }
  event_source_end_thread(&state->sink, thread, own_clocks());
  bool was_last = state->threads.running_count == 0;
  leave(state);
  sampler_nudge(&state->sampler);

  /* A process ends with its last thread, which must not be ours. */
  if (was_last && own_state() != NULL) {
    runtime_before_exit();
    if (state->sampler.request == SAMPLER_ENDED) {
      hidden_thread_join();
    }
  }
}

void runtime_before_child(void) {
  struct runtime_state *state = current;
  if (state != NULL && !is_confined && !lock_is_in_use_by_caller()) {
    sampler_await_hello(&state->sampler);
  }
}

static _Atomic uint64_t child_count;

uint64_t runtime_child_count(void) {
  return child_count;
}

void runtime_note_child(uint32_t pid) {
  child_count++;
  struct runtime_state *state = recording_state();
  if (state != NULL) {
    event_source_start_child(&state->queue, own_thread, pid);
    sampler_nudge(&state->sampler);
  }
}

void runtime_note_reaped(struct record_reaped child) {
  struct runtime_state *state = own_state() != NULL ? enter() : NULL;
  if (state == NULL) {
    return;
  }
  sink_drain(&state->sink); /* The `child` record has to come first. */
  outbox_add(&state->stream.outbox, &(struct record){.type = RECORD_REAPED, .reaped = child});
  if (child.signal != 0) {
    sampler_secure_outbox(&state->sampler);
  }
  leave(state);
}

void runtime_note_interruption(uint32_t signal) {
  struct runtime_state *state = current;
  if (state != NULL) {
    state->sink.interrupting_signal = signal;
    state->sink.interrupted_us = clock_monotonic_us();
  }
}

/* A crowd of threads waits for the GIL too often to look each time whether one is a pool's worker.
 */
static bool shows_tasks(const struct sampled_thread *thread, const struct blocking_call *call) {
  return thread->worker.account != NULL ||
         !gil_reader_is_in_main_gil(wait_call_condition(&call->made));
}

void runtime_begin_blocking(struct blocking_call *call) {
  struct runtime_state *state = recording_state();
  struct sampled_thread *thread = own_thread;
  if (state != NULL && thread != NULL) {
    wait_source_begin(&state->waits, thread, call);
    if (shows_tasks(thread, call)) {
      worker_source_begin_call(&state->workers, thread, call->began_us);
    }
  }
}

bool runtime_end_blocking(struct blocking_call *call) {
  struct runtime_state *state = recording_state();
  struct sampled_thread *thread = own_thread;
  if (state == NULL || thread == NULL) {
    return false;
  }
  bool is_chosen = wait_source_end(&state->waits, thread, call);
  if (shows_tasks(thread, call)) {
    worker_source_end_call(&state->workers, thread, call->began_us, call->returned_us);
  }
  return is_chosen;
}

void runtime_report_blocking(const struct blocking_call *call, bool has_room) {
  struct runtime_state *state = current;
  struct sampled_thread *thread = own_thread;
  if (state == NULL || thread == NULL) {
    return;
  }
  if (has_room && own_state() != NULL) {
    bool was_open = thread->open_wait.began_us == call->began_us;
    wait_source_observe(&state->waits, thread, call);
    sampler_take_in(&state->sampler, was_open);
  }
  wait_source_finish(&state->waits, thread, call);
}

bool runtime_wants_release(uint64_t awaited_us, uint64_t now_us) {
  struct runtime_state *state = recording_state();
  return state != NULL && own_thread != NULL && !is_confined &&
         record_budget_choose(&state->sink.records, RECORDS_OF_RELEASES, awaited_us, now_us) != 0;
}

void runtime_report_release(struct seen_release release) {
  struct runtime_state *state = own_state();
  struct sampled_thread *thread = own_thread;
  if (state != NULL && thread != NULL) {
    struct clock_reading start = own_clocks();
    event_source_release(&state->queue, thread, release);
    sampler_take_in(&state->sampler, false);
    state->sampler.observing_cpu_us += smaller(own_cost_since(start), PACE_LEAST_STOLEN_US);
  }
}

void runtime_report_aliases(const struct seen_aliases *aliases) {
  struct runtime_state *state = own_state();
  if (state != NULL) {
    event_source_add_aliases(&state->queue, aliases);
    sampler_take_in(&state->sampler, false);
  }
}

void runtime_report_retries(const struct failed_try *tried, uint64_t began_us) {
  struct runtime_state *state = own_state();
  if (state != NULL && own_thread != NULL) {
    bool was_open = own_thread->open_wait.began_us == began_us;
    wait_source_end_retries(&state->waits, own_thread, tried, began_us);
    sampler_take_in(&state->sampler, was_open);
  }
}

void runtime_note_renaming(void) {
  struct runtime_state *state = recording_state();
  if (state != NULL && own_thread != NULL && own_thread->worker.account != NULL && !is_confined) {
    worker_source_begin_call(&state->workers, own_thread, clock_monotonic_us());
  }
}

void runtime_stop_timing_calls(void) {
  is_confined = true;
  current->waits.is_abandoned = true;
}

struct sampled_thread *runtime_own_thread(void) {
  return own_thread;
}

const struct thread_identity *runtime_own_identity(void) {
  return &own_identity;
}

void runtime_detach(void) {
  struct runtime_state *state = current;
  if (state != NULL) {
    inherited_state = state;
    inherited_pid = state->pid;
  }
  current = NULL;
  heap_detach();
  own_thread = NULL;
  cpu_timers_forget();
  hidden_descriptors_abandon();
  hidden_thread_forget();
}

static bool request(struct runtime_state *state, enum sampler_request kind) {
  /* Without a sampler thread the caller would send, which its seccomp filter may forbid. */
  if (is_confined && !state->sampler.has_thread) {
    return false;
  }
  struct sampled_thread *thread = own_thread;
  if (thread != NULL) {
    thread->is_leaving = true;
  }
  bool is_done = sampler_request(&state->sampler, kind);
  if (thread != NULL) {
    thread->is_leaving = false;
  }
  return is_done;
}

const struct run_settings *runtime_settings(void) {
  return runtime_is_recording() ? &settings : NULL;
}

uint64_t runtime_draw_boundary(enum boundary boundary) {
  struct runtime_state *state = own_thread != NULL ? enter() : NULL;
  struct clock_reading now = own_clocks();
  if (state != NULL) {
    event_source_cross(&state->sink, own_thread, boundary, now, &state->sampler.polls.stack);
    leave(state);
  }
  return now.time_us;
}

void runtime_flush(void) {
  struct runtime_state *state = own_state();
  if (state != NULL) {
    request(state, SAMPLER_FLUSH);
  }
}

void runtime_before_exec(void) {
  struct runtime_state *state = own_state();
  if (state != NULL) {
    request(state, SAMPLER_EXEC);
  } else if (current != NULL && current->pid != thread_identity_process_id()) {
    /* A child of vfork, which stands on its parent's stack. */
    runtime_before_child();
    runtime_note_child(thread_identity_process_id());
  }
}

void runtime_after_failed_exec(void) {
  int error = errno;
  struct runtime_state *state = own_state();
  if (state != NULL) {
    request(state, SAMPLER_STAY);
  }
  errno = error;
}

bool runtime_can_read_caller(void) {
  return own_thread != NULL && !is_confined && own_state() != NULL && !python_build_has_shut_down();
}

void runtime_note_end_call(uint32_t pid, uint32_t signal) {
  if (pid == 0 && runtime_can_read_caller()) {
    worker_source_end(&current->workers, own_thread);
  }
  struct runtime_state *state = runtime_can_read_caller() ? enter() : NULL;
  if (state == NULL) {
    return;
  }
  struct record_end_call call = {.time_us = clock_monotonic_us(), .pid = pid, .signal = signal};
  event_source_end_process(&state->sink, own_thread, call, &state->sampler.polls.stack);
  leave(state);
  /* A young process has not even connected yet. An exit sends everything anyway. */
  if (signal != 0 && pid == 0) {
    runtime_flush();
  }
}

void runtime_note_exit_status(uint32_t status) {
  struct runtime_state *state = own_state();
  if (state != NULL) {
    state->sampler.exit_status = status;
    state->sampler.has_exit_status = true;
  }
}

void runtime_before_exit(void) {
  struct runtime_state *state = own_state_even_if_over();
  if (state == NULL) {
    return;
  }
  if (own_thread != NULL && !state->sampler.is_over) {
    worker_source_end(&state->workers, own_thread);
  }
  if (settings.is_root) {
    state->sampler.summary.columns = console_columns();
  }
  if (request(state, SAMPLER_EXIT) && settings.is_root) {
    exit_summary_print(&state->sampler.summary);
  }
}

bool runtime_suspend(void) {
  struct runtime_state *state = own_state();
  if (state == NULL || !request(state, SAMPLER_SUSPEND)) {
    return false;
  }
  hidden_thread_join();
  hidden_descriptors_abandon();
  connection_prepare_next(&state->sampler.connection);
  return true;
}

void runtime_resume(void) {
  sampler_start(&current->sampler);
}
