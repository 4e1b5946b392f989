/* Threads and suspended tasks, with their last stacks. */
#include "profiler/report/analysis/wait_wording.h"
#include "profiler/report/json/fields.h"
#include "profiler/report/json/lists.h"
#include "profiler/report/stacks/thread_states.h"

static bool is_listed(const struct analysis *analysis, uint32_t process) {
  return process_is_chosen(process, analysis->options->process) &&
         !profile_process(analysis->profile, process)->is_left_out;
}

static void add_stack(struct buffer *output, const struct profile *profile, uint32_t stack) {
  uint32_t frames[RECORD_MAX_STACK_DEPTH];
  size_t count = 0;
  for (; stack != 0 && count < RECORD_MAX_STACK_DEPTH;
       stack = profile_stack(profile, stack)->parent) {
    frames[count++] = stack;
  }
  buffer_add_text(output, ", \"stack\": [");
  while (count > 0) {
    const struct profile_stack *frame = profile_stack(profile, frames[--count]);
    buffer_add_text(output, "{\"function\": ");
    json_add_string(output, profile_function_name(profile, frame->function));
    json_place_fields(output, profile, frame->function, frame->line);
    buffer_add_text(output, count > 0 ? "}, " : "}");
  }
  buffer_add_text(output, "]");
}

/* A party without a thread is any thread of its process. */
static void add_party(struct buffer *output, const struct thread_states *states, uint32_t waiter,
                      const struct wait_party *party) {
  const struct profile *profile = states->analysis->profile;
  if (party->thread != 0) {
    json_separate(output);
    json_add_number(output, party->thread);
    return;
  }
  if (party->process == 0 || party->tid != 0) {
    return;
  }
  for (uint32_t id = profile_process(profile, party->process)->first_thread; id != 0;
       id = states->next_threads[id]) {
    struct last_stack last = profile_thread(profile, id)->last;
    if (id != waiter && last.phase == LAST_PHASE_LIVING && last.stack != 0) {
      json_separate(output);
      json_add_number(output, id);
    }
  }
}

static void add_waiting(struct buffer *output, const struct thread_states *states,
                        const struct thread_state *state) {
  if (!state->is_in_wait) {
    buffer_add_text(output, ", \"waiting\": null");
    return;
  }
  struct wait_cause cause = wait_cause_of(states->analysis, &state->wait);
  buffer_format(output, ", \"waiting\": {\"kind\": \"%s\"", target_kind_name(state->wait.kind));
  json_seconds_field(output, "for_s", state->length_us);
  if (state->may_be_longer) {
    json_flag_field(output, "at_least", true);
  }
  buffer_add_text(output, ", \"on\": [");
  for (size_t i = 0; i < cause.party_count; i++) {
    add_party(output, states, state->wait.thread, &cause.parties[i]);
  }
  buffer_add_text(output, "]}");
}

static void add_thread(struct buffer *output, const struct thread_states *states, uint32_t id) {
  const struct profile *profile = states->analysis->profile;
  const struct profile_thread *thread = profile_thread(profile, id);
  struct thread_state state = thread_state_of(states, id);
  json_begin_item(output, "id");
  json_add_number(output, id);
  json_number_field(output, "process_id", thread->process);
  json_number_field(output, "tid", thread->native_id);
  if (profile_thread_name(profile, id).size > 0) {
    json_string_field(output, "name", profile_thread_name(profile, id));
  } else {
    buffer_add_text(output, ", \"name\": null");
  }
  json_string_field(output, "state", record_text(thread_state_name(state.kind)));
  add_stack(output, profile, thread->last.stack);
  add_waiting(output, states, &state);
  buffer_add_text(output, "}");
}

static void add_suspended(struct buffer *output, const struct profile *profile, uint32_t process) {
  const struct suspended_list *list = &profile_process(profile, process)->last.suspended;
  for (size_t i = 0; i < list->count; i++) {
    if (list->items[i].stack != 0) {
      json_begin_item(output, "process_id");
      json_add_number(output, process);
      json_number_field(output, "count", list->items[i].count);
      add_stack(output, profile, list->items[i].stack);
      buffer_add_text(output, "}");
    }
  }
}

void json_add_threads(struct buffer *output, const struct analysis *analysis) {
  const struct profile *profile = analysis->profile;
  struct thread_states states;
  output->has_failed |= !thread_states_build(&states, analysis);
  json_begin_list(output, "threads");
  for (uint32_t id = 1; id <= profile->thread_count && !output->has_failed; id++) {
    const struct profile_thread *thread = profile_thread(profile, id);
    if (!thread->is_left_out && is_listed(analysis, thread->process)) {
      add_thread(output, &states, id);
    }
  }
  buffer_add_text(output, "]");
  json_begin_list(output, "suspended");
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    if (is_listed(analysis, id)) {
      add_suspended(output, profile, id);
    }
  }
  buffer_add_text(output, "]");
  thread_states_free(&states);
}
