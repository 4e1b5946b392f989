/* What the runtime does as a thread waits, or ends the wait of another. */
#include "profiler/system/clock.h"
#include "runtime/program_events.h"
#include "runtime/python/gil_reader.h"
#include "runtime/runtime_state.h"
#include "runtime/sources/event_source.h"
#include "runtime/sources/own_cost.h"

/* A crowd of threads waits for the GIL too often to look each time whether one is a pool's worker.
 */
static bool shows_tasks(const struct sampled_thread *thread, const struct blocking_call *call) {
  return thread->worker.account != NULL ||
         !gil_reader_is_in_main_gil(wait_call_condition(&call->made));
}

void runtime_begin_blocking(struct blocking_call *call) {
  struct runtime_state *state = runtime_state_if_recording();
  struct sampled_thread *thread = runtime_state_caller;
  if (state != NULL && thread != NULL) {
    wait_source_begin(&state->waits, thread, call);
    if (shows_tasks(thread, call)) {
      worker_source_begin_call(&state->workers, thread, call->began_us);
    }
  }
}

bool runtime_end_blocking(struct blocking_call *call) {
  struct runtime_state *state = runtime_state_if_recording();
  struct sampled_thread *thread = runtime_state_caller;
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
  struct runtime_state *state = runtime_state_current;
  struct sampled_thread *thread = runtime_state_caller;
  if (state == NULL || thread == NULL) {
    return;
  }
  if (has_room && runtime_state_if_usable() != NULL) {
    bool was_open = thread->open_wait.began_us == call->began_us;
    wait_source_observe(&state->waits, thread, call);
    sampler_take_in(&state->sampler, was_open);
  }
  wait_source_finish(&state->waits, thread, call);
}

bool runtime_wants_release(uint64_t awaited_us, uint64_t now_us) {
  struct runtime_state *state = runtime_state_if_recording();
  return state != NULL && runtime_state_caller != NULL && !runtime_state_is_confined &&
         !state->waits.is_resting &&
         record_budget_choose(&state->sink.records, RECORDS_OF_RELEASES, awaited_us, now_us) != 0;
}

void runtime_report_release(struct seen_release release) {
  struct runtime_state *state = runtime_state_if_usable();
  struct sampled_thread *thread = runtime_state_caller;
  if (state != NULL && thread != NULL) {
    struct clock_reading start = own_cost_clocks();
    event_source_release(&state->queue, thread, release);
    sampler_take_in(&state->sampler, false);
    state->sampler.observing_cpu_us += smaller(own_cost_since(start), PACE_LEAST_STOLEN_US);
  }
}

void runtime_report_aliases(const struct seen_aliases *aliases) {
  struct runtime_state *state = runtime_state_if_usable();
  if (state != NULL) {
    event_source_add_aliases(&state->queue, aliases);
    sampler_take_in(&state->sampler, false);
  }
}

void runtime_report_retries(const struct failed_try *tried, uint64_t began_us) {
  struct runtime_state *state = runtime_state_if_usable();
  if (state != NULL && runtime_state_caller != NULL) {
    bool was_open = runtime_state_caller->open_wait.began_us == began_us;
    wait_source_end_retries(&state->waits, runtime_state_caller, tried, began_us);
    sampler_take_in(&state->sampler, was_open);
  }
}

void runtime_note_renaming(void) {
  struct runtime_state *state = runtime_state_if_recording();
  if (state != NULL && runtime_state_caller != NULL &&
      runtime_state_caller->worker.account != NULL && !runtime_state_is_confined) {
    worker_source_begin_call(&state->workers, runtime_state_caller, clock_monotonic_us());
  }
}

void runtime_stop_timing_calls(void) {
  runtime_state_is_confined = true;
  runtime_state_current->waits.is_abandoned = true;
}
