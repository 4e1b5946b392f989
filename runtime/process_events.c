/* What the runtime does as a process starts or reaps a child, execs, or ends. */
#include <errno.h>

#include "profiler/system/clock.h"
#include "runtime/program_events.h"
#include "runtime/python/python_build.h"
#include "runtime/runtime_state.h"
#include "runtime/sources/event_source.h"
#include "runtime/system/console.h"
#include "runtime/system/hidden_thread.h"

void runtime_before_child(void) {
  struct runtime_state *state = runtime_state_current;
  if (state != NULL && !runtime_state_is_confined && !lock_is_in_use_by_caller()) {
    sampler_await_hello(&state->sampler);
  }
}

static _Atomic uint64_t child_count;

uint64_t runtime_child_count(void) {
  return child_count;
}

void runtime_note_child(uint32_t pid) {
  child_count++;
  struct runtime_state *state = runtime_state_if_recording();
  if (state != NULL) {
    event_source_start_child(&state->queue, runtime_state_caller, pid);
    sampler_nudge(&state->sampler);
  }
}

void runtime_note_reaped(struct record_reaped child) {
  struct runtime_state *state = runtime_state_if_usable() != NULL ? runtime_state_enter() : NULL;
  if (state == NULL) {
    return;
  }
  sink_drain(&state->sink); /* The `child` record has to come first. */
  outbox_add(&state->stream.outbox, &(struct record){.type = RECORD_REAPED, .reaped = child});
  if (child.signal != 0) {
    sampler_secure_outbox(&state->sampler);
  }
  runtime_state_leave(state);
}

void runtime_note_interruption(uint32_t signal) {
  struct runtime_state *state = runtime_state_current;
  if (state != NULL) {
    state->sink.interrupting_signal = signal;
    state->sink.interrupted_us = clock_monotonic_us();
  }
}

static bool request(struct runtime_state *state, enum sampler_request kind) {
  /* Without a sampler thread the caller would send, which its seccomp filter may forbid. */
  if (runtime_state_is_confined && !state->sampler.has_thread) {
    return false;
  }
  struct sampled_thread *thread = runtime_state_caller;
  if (thread != NULL) {
    thread->is_leaving = true;
  }
  bool is_done = sampler_request(&state->sampler, kind);
  if (thread != NULL) {
    thread->is_leaving = false;
  }
  return is_done;
}

void runtime_flush(void) {
  struct runtime_state *state = runtime_state_if_usable();
  if (state != NULL) {
    request(state, SAMPLER_FLUSH);
  }
}

void runtime_before_exec(void) {
  struct runtime_state *state = runtime_state_if_usable();
  if (state != NULL) {
    request(state, SAMPLER_EXEC);
  } else if (runtime_state_current != NULL &&
             runtime_state_current->pid != thread_identity_process_id()) {
    /* A child of vfork, which stands on its parent's stack. */
    runtime_before_child();
    runtime_note_child(thread_identity_process_id());
  }
}

void runtime_after_failed_exec(void) {
  int error = errno;
  struct runtime_state *state = runtime_state_if_usable();
  if (state != NULL) {
    request(state, SAMPLER_STAY);
  }
  errno = error;
}

bool runtime_can_read_caller(void) {
  return runtime_state_caller != NULL && !runtime_state_is_confined &&
         runtime_state_if_usable() != NULL && !python_build_has_shut_down();
}

void runtime_note_end_call(uint32_t pid, uint32_t signal) {
  if (pid == 0 && runtime_can_read_caller()) {
    worker_source_end(&runtime_state_current->workers, runtime_state_caller);
  }
  struct runtime_state *state = runtime_can_read_caller() ? runtime_state_enter() : NULL;
  if (state == NULL) {
    return;
  }
  struct record_end_call call = {.time_us = clock_monotonic_us(), .pid = pid, .signal = signal};
  event_source_end_process(&state->sink, runtime_state_caller, call, &state->sampler.polls.stack);
  runtime_state_leave(state);
  /* A young process has not even connected yet. An exit sends everything anyway. */
  if (signal != 0 && pid == 0) {
    runtime_flush();
  }
}

void runtime_note_exit_status(uint32_t status) {
  struct runtime_state *state = runtime_state_if_usable();
  if (state != NULL) {
    state->sampler.exit_status = status;
    state->sampler.has_exit_status = true;
  }
}

void runtime_before_exit(void) {
  struct runtime_state *state = runtime_state_if_own();
  if (state == NULL) {
    return;
  }
  if (runtime_state_caller != NULL && !state->sampler.is_over) {
    worker_source_end(&state->workers, runtime_state_caller);
  }
  bool is_root = state->sampler.connection.settings->is_root;
  if (is_root) {
    state->sampler.summary.columns = console_columns();
  }
  if (request(state, SAMPLER_EXIT) && is_root) {
    exit_summary_print(&state->sampler.summary);
  }
}

bool runtime_suspend(void) {
  struct runtime_state *state = runtime_state_if_usable();
  if (state == NULL || !request(state, SAMPLER_SUSPEND)) {
    return false;
  }
  hidden_thread_join();
  hidden_descriptors_abandon();
  connection_prepare_next(&state->sampler.connection);
  return true;
}

void runtime_resume(void) {
  sampler_start(&runtime_state_current->sampler);
}
