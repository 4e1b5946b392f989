#include "profiler/report/stacks/thread_states.h"

#include <stdlib.h>

#include "profiler/system/clock.h"

enum {
  /* Processes that end this close together were ended together, as by one signal. The end of one
   * that is not profiled is known only to the time between two scans. */
  JOINT_END_US = 250 * US_PER_MS,
  UNPROFILED_JOINT_END_US = US_PER_S,
};

static void note_process(struct thread_states *states, uint32_t id) {
  const struct profile *profile = states->analysis->profile;
  const struct profile_process *process = profile_process(profile, id);
  const struct process_role *role = &states->analysis->roles.processes[id];
  struct run_ending *ending = &states->endings[process->run];
  if (process->last.phase == LAST_PHASE_UNBORN) {
    return;
  }
  if (process->origin == PROCESS_ORIGIN_EXEC) {
    states->is_replaced[process->parent] = true;
  }
  bool is_main = ending->main_process == 0 ||
                 (process->parent == ending->main_process && process->kind != PROCESS_KIND_UNSEEN &&
                  (process->origin == PROCESS_ORIGIN_EXEC ||
                   profile_process(profile, process->parent)->kind == PROCESS_KIND_SUPERVISOR));
  bool goes_on = process->last.phase == LAST_PHASE_LIVING && !role->is_helper &&
                 process->last.interrupted_process == 0 && process->kind != PROCESS_KIND_UNSEEN;
  ending->main_process = is_main ? id : ending->main_process;
  if (goes_on || (is_main && !ending->goes_on)) {
    ending->unix_us = process->last.unix_us;
    ending->goes_on = goes_on;
  }
}

bool thread_states_build(struct thread_states *states, const struct analysis *analysis) {
  const struct profile *profile = analysis->profile;
  *states = (struct thread_states){
      .analysis = analysis,
      .endings = calloc(profile->run_count + 1, sizeof(*states->endings)),
      .is_replaced = calloc((size_t)profile->process_count + 1, sizeof(*states->is_replaced)),
      .next_threads = calloc((size_t)profile->thread_count + 1, sizeof(*states->next_threads)),
  };
  uint32_t *firsts = calloc((size_t)profile->process_count + 1, sizeof(*firsts));
  bool has_memory = states->endings != NULL && states->is_replaced != NULL &&
                    states->next_threads != NULL && firsts != NULL;
  for (uint32_t id = 1; has_memory && id <= profile->process_count; id++) {
    note_process(states, id);
  }
  for (uint32_t id = profile->thread_count; has_memory && id > 0; id--) {
    uint32_t *first = &firsts[profile_thread(profile, id)->process];
    states->next_threads[id] = *first;
    *first = id;
  }
  free(firsts);
  return has_memory;
}

bool thread_states_is_early(const struct thread_states *states, uint32_t id) {
  const struct profile_process *process = profile_process(states->analysis->profile, id);
  const struct run_ending *ending = &states->endings[process->run];
  if (ending->goes_on) {
    return process->last.phase == LAST_PHASE_ENDED || process->last.interrupted_process != 0;
  }
  uint64_t joint_us =
      process->kind == PROCESS_KIND_PROFILED ? JOINT_END_US : UNPROFILED_JOINT_END_US;
  return process->last.unix_us + joint_us < ending->unix_us;
}

/* Whoever ended a wait after an interruption was only cleaning up. */
static struct profile_wait as_at_the_end(struct profile_wait wait, bool is_interrupted) {
  bool has_ender = wait.ender.pid != 0 || wait.ender.process != 0;
  if (!has_ender || (is_interrupted && wait.blocker_count > 0)) {
    wait.ender = (struct wait_party){0};
    wait.outcome = WAIT_OPEN;
  }
  return wait;
}

/* A wait that has no record is young, and may be one of many at that stack. The thread's latest
 * wait that has one bounds its length and, if it was the same call, gives its kind. */
static void follow_earlier_wait(const struct profile *profile, struct last_stack last,
                                struct thread_state *state) {
  size_t after = wait_list_find(&profile->waits, state->wait.thread, last.unix_us);
  const struct profile_wait *earlier = after > 0 ? &profile->waits.items[after - 1] : NULL;
  if (earlier == NULL || earlier->thread != state->wait.thread ||
      earlier->end_unix_us < last.since_unix_us || earlier->end_unix_us > last.unix_us) {
    return;
  }
  state->length_us = last.unix_us - earlier->end_unix_us;
  if (earlier->stack == last.stack && state->wait.kind == TARGET_UNKNOWN &&
      earlier->kind != TARGET_GIL) {
    state->wait.kind = earlier->kind;
    state->wait.flags = earlier->flags;
  }
}

/* A process that exits in order ends its threads, but some of them may be stuck to the last. */
static bool has_ended(const struct thread_states *states, const struct profile_thread *thread,
                      const struct profile_wait *wait) {
  const struct profile_process *process =
      profile_process(states->analysis->profile, thread->process);
  return thread->last.phase == LAST_PHASE_ENDED || states->is_replaced[thread->process] ||
         (process->last.phase == LAST_PHASE_ENDED &&
          (thread_states_is_early(states, thread->process) ||
           (process->last.has_exited && wait == NULL)));
}

struct thread_state thread_state_of(const struct thread_states *states, uint32_t id) {
  const struct profile *profile = states->analysis->profile;
  const struct profile_thread *thread = profile_thread(profile, id);
  const struct last_process_state *process = &profile_process(profile, thread->process)->last;
  const struct profile_wait *wait = last_stack_wait(profile, id);
  struct last_stack last = thread->last;
  if (last.phase == LAST_PHASE_UNBORN) {
    return (struct thread_state){0};
  }
  if (has_ended(states, thread, wait)) {
    return (struct thread_state){.kind = THREAD_STATE_ENDED};
  }
  struct thread_state state = {
      .length_us = last.unix_us - last.since_unix_us,
      .has_record = wait != NULL,
      .wait = {.thread = id, .kind = last.activity == ACTIVITY_GIL ? TARGET_GIL : TARGET_UNKNOWN},
  };
  bool is_idle_native = last.stack == 0 && state.length_us > 0;
  state.is_in_wait = wait != NULL || is_idle_native || last.activity == ACTIVITY_BLOCKED ||
                     last.activity == ACTIVITY_GIL;
  if (wait != NULL) {
    state.wait = as_at_the_end(*wait, process->interrupted_process != 0);
  } else if (state.is_in_wait) {
    follow_earlier_wait(profile, last, &state);
  }
  state.may_be_longer = profile_may_predate(profile, id, last.unix_us - state.length_us);
  if (process->is_stopped || last.activity == ACTIVITY_STOPPED) {
    state.kind = THREAD_STATE_STOPPED;
  } else if (state.is_in_wait) {
    state.kind = THREAD_STATE_WAITING;
  } else if (last.activity != ACTIVITY_UNKNOWN) {
    state.kind = THREAD_STATE_RUNNING;
  }
  return state;
}

const char *thread_state_name(enum thread_state_kind kind) {
  static const char *const names[] = {
      [THREAD_STATE_UNKNOWN] = "unknown", [THREAD_STATE_RUNNING] = "running",
      [THREAD_STATE_WAITING] = "waiting", [THREAD_STATE_STOPPED] = "stopped",
      [THREAD_STATE_ENDED] = "ended",
  };
  return names[kind];
}

void thread_states_free(struct thread_states *states) {
  free(states->endings);
  free(states->is_replaced);
  free(states->next_threads);
}
