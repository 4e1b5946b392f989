/* Starts the parts of the runtime in a process, in each of its forks, and for each thread. */
#include "runtime/runtime.h"

#include "profiler/system/clock.h"
#include "runtime/hooks/hooks.h"
#include "runtime/libraries/known_code.h"
#include "runtime/memory/memory.h"
#include "runtime/program_events.h"
#include "runtime/python/activity_reader.h"
#include "runtime/python/greenlet_watch.h"
#include "runtime/python/python_build.h"
#include "runtime/python/python_events.h"
#include "runtime/python/task_registry.h"
#include "runtime/python/value_reader.h"
#include "runtime/runtime_state.h"
#include "runtime/sources/event_source.h"
#include "runtime/sources/own_cost.h"
#include "runtime/sources/submission_source.h"
#include "runtime/stream/run_link.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/pages.h"

static struct run_settings settings;

/* What a forked child keeps of its parent. */
static struct runtime_state *inherited_state;
static uint32_t inherited_pid;
static THREAD_LOCAL struct thread_identity own_identity;

/* A thread glances at its frames on an expiry only once a sample has found its Python state. */
static bool needs_first_sample(const struct sampled_thread *thread) {
  return thread->timer.hint.found == 0 &&
         code_range_has(python_build_code(), (uintptr_t)thread->launch.routine);
}

static uint64_t sample_caller(const struct interruption *interruption) {
  struct runtime_state *state = runtime_state_if_recording();
  struct sampled_thread *thread = runtime_state_caller;
  if (state == NULL || thread == NULL) {
    return 0; /* Recording is about to start, or is over. */
  }
  if (!worker_source_expire(&state->workers, thread)) {
    return worker_source_plan_expiry(&state->workers, thread, thread->worker.sample_in_us);
  }
  if (rest_is_on(&state->sampler.rest) && !needs_first_sample(thread)) {
    return worker_source_plan_expiry(&state->workers, thread, state->timers.interval_us);
  }
  struct clock_reading start = timer_source_observe(&state->timers, thread, interruption);
  native_hooks_note_activity();
  sampler_take_in(&state->sampler, true);
  return worker_source_plan_expiry(&state->workers, thread,
                                   timer_source_finish(&state->timers, thread, start));
}

static void take_in(bool secures) {
  sampler_take_in(&runtime_state_current->sampler, secures);
}

static bool may_report_tasks(void) {
  return !runtime_state_is_confined && runtime_state_if_usable() != NULL;
}

static struct sink *enter_for_submission(struct job_table **jobs) {
  struct runtime_state *state = runtime_state_enter();
  *jobs = state != NULL ? &state->workers.jobs : NULL;
  return state != NULL ? &state->sink : NULL;
}

static void forget_code(uintptr_t code) {
  task_registry_notice_code(code);
  struct runtime_state *state = runtime_state_enter();
  if (state != NULL) {
    sink_drain(&state->sink);
    code_cache_forget(&state->stream.stacks.codes, code);
    heap_forget_code(code);
    runtime_state_leave(state);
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
  runtime_state_leave(state);
  runtime_state_caller = thread;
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
                                      .is_abandoned = runtime_state_is_confined,
                                      .records = &state->sink.records,
                                      .cost_us = cost_us};
  state->sampler.on_over = stop_observing;
  state->sampler.rest.waits = &state->waits;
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
  worker_source_follow_fork(runtime_state_caller);
  sampler_start(&state->sampler);
  runtime_state_current = state;
  memory_start(&state->sampler, &settings);
}

static void start_in_fork(void) {
  if (inherited_state == NULL || runtime_state_current != NULL ||
      clock_has_reached(settings.end_us)) {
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
  return runtime_state_if_usable() != NULL;
}

void runtime_follow_forks(void) {
  if (runtime_state_current != NULL) {
    python_events_on_fork(start_in_fork);
  }
}

struct sampled_thread *runtime_reserve_thread(struct thread_launch launch) {
  struct runtime_state *state = runtime_state_if_usable();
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
  runtime_state_leave(state);
  return thread;
}

void runtime_cancel_thread(struct sampled_thread *thread) {
  struct runtime_state *state = runtime_state_enter();
  if (state != NULL) {
    sink_end_thread(&state->sink, thread, NULL);
    runtime_state_leave(state);
  }
}

void runtime_begin_thread(struct sampled_thread *thread) {
  struct runtime_state *state = runtime_state_current;
  begin_caller(state, thread, (struct clock_reading){.time_us = clock_monotonic_us()});
  sampler_nudge(&state->sampler);
}

void runtime_end_thread(void) {
  struct sampled_thread *thread = runtime_state_caller;
  cpu_timer_stop();
  runtime_state_caller = NULL;
  if (thread == NULL) {
    return;
  }
  thread->is_leaving = true;
  if (runtime_state_if_usable() != NULL) {
    worker_source_end(&runtime_state_current->workers, thread);
  }
  struct runtime_state *state = runtime_state_enter();
  if (state == NULL) {
    return;
  }
  event_source_end_thread(&state->sink, thread, own_cost_clocks());
  bool was_last = state->threads.running_count == 0;
  runtime_state_leave(state);
  sampler_nudge(&state->sampler);

  /* A process ends with its last thread, which must not be ours. */
  if (was_last && runtime_state_if_usable() != NULL) {
    runtime_before_exit();
    if (state->sampler.request == SAMPLER_ENDED) {
      hidden_thread_join();
    }
  }
}

struct sampled_thread *runtime_own_thread(void) {
  return runtime_state_caller;
}

const struct thread_identity *runtime_own_identity(void) {
  return &own_identity;
}

void runtime_detach(void) {
  struct runtime_state *state = runtime_state_current;
  if (state != NULL) {
    inherited_state = state;
    inherited_pid = state->pid;
  }
  runtime_state_current = NULL;
  heap_detach();
  runtime_state_caller = NULL;
  cpu_timers_forget();
  hidden_descriptors_abandon();
  hidden_thread_forget();
}

const struct run_settings *runtime_settings(void) {
  return runtime_is_recording() ? &settings : NULL;
}

uint64_t runtime_draw_boundary(enum boundary boundary) {
  struct runtime_state *state = runtime_state_caller != NULL ? runtime_state_enter() : NULL;
  struct clock_reading now = own_cost_clocks();
  if (state != NULL) {
    event_source_cross(&state->sink, runtime_state_caller, boundary, now,
                       &state->sampler.polls.stack);
    runtime_state_leave(state);
  }
  return now.time_us;
}
