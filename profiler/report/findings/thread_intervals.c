/* Says what a thread was doing in each span of the history. */
#include <stdlib.h>

#include "profiler/report/findings/study.h"

/* A library's thread with less than this share of the busiest thread's CPU time is a timer or the
 * like. On a busy machine it waits for a core far longer than it runs. */
#define LEAST_LIBRARY_SHARE 0.05
/* A thread that gets less than this share of a fair turn at the GIL only wakes now and then. */
#define LEAST_TURN_SHARE 0.1

struct subject {
  const struct participant *thread;
  const struct participant *process;
  struct place place;
  bool is_main_thread;
};

static bool is_starting(const struct subject *subject) {
  enum work_role role = subject->process->role;
  return (role == ROLE_WORKER || role == ROLE_FORK_SERVER) &&
         (subject->place.is_booting || subject->place.is_importing);
}

static bool is_in_task(const struct subject *subject) {
  struct place place = subject->place;
  if (place.is_in_plumbing || place.is_pickling || place.is_passing || place.is_unknown) {
    return false;
  }
  return place.outer_frame != 0 ||
         (!place.is_in_event_loop &&
          (subject->is_main_thread || place.is_in_pool || subject->thread->role == ROLE_WORKER));
}

static enum work_state state_when_running(const struct subject *subject) {
  struct place place = subject->place;
  if (place.is_in_library_thread) {
    return subject->thread->statistics.cpu_us >=
                   LEAST_LIBRARY_SHARE * subject->process->busiest_cpu_us
               ? WORK_LIBRARY
               : WORK_NOTHING;
  }
  /* A worker that is gone before its first sample has done little but start and end. */
  bool is_fleeting = place.is_unknown && subject->process->role == ROLE_WORKER &&
                     subject->process->statistics.task_cpu_us == 0;
  if (is_starting(subject) || is_fleeting) {
    return WORK_START;
  }
  if (place.is_pickling || place.is_passing) {
    return WORK_SEND;
  }
  if (place.is_launching) {
    return WORK_START;
  }
  bool is_only_importing = place.is_importing && !place.is_in_pool;
  return is_in_task(subject) && !is_only_importing ? WORK_TASK : WORK_OTHER;
}

/* A heartbeat thread waits for the GIL at every beat, but those waits do not delay the program. */
static bool is_held_up_by_gil(const struct subject *subject) {
  const struct thread_statistics *statistics = &subject->thread->statistics;
  double fair_turn_us = statistics->gil_us / subject->process->thread_count;
  return statistics->cpu_us >= LEAST_TURN_SHARE * fair_turn_us ||
         (subject->is_main_thread && 2 * statistics->gil_us > statistics->seen_us);
}

static enum work_state state_when_blocked(const struct subject *subject) {
  struct place place = subject->place;
  if (subject->thread->role == ROLE_LEADER) {
    bool waits = place.is_in_plumbing && !place.is_in_event_loop && subject->is_main_thread;
    return waits ? WORK_WAIT : WORK_NOTHING;
  }
  if (subject->thread->role != ROLE_WORKER || place.is_in_library_thread) {
    return WORK_NOTHING;
  }
  if (is_starting(subject)) {
    return WORK_BLOCKED_START;
  }
  /* Whatever a pool's task waits for, its worker can take no other. */
  if (place.is_in_pool && place.outer_frame != 0) {
    return WORK_BLOCKED_TASK;
  }
  bool carries_tasks =
      subject->is_main_thread || place.is_in_pool || subject->process->role == ROLE_LEADER;
  return carries_tasks && is_in_task(subject) && !place.is_in_worker_loop ? WORK_BLOCKED_TASK
                                                                          : WORK_NOTHING;
}

static enum work_state state_of(const struct subject *subject, const struct history_span *span) {
  if (span->activity == ACTIVITY_STOPPED) {
    return WORK_STOPPED;
  }
  if (span_is_running(span)) {
    return state_when_running(subject);
  }
  if (span->activity == ACTIVITY_GIL && state_when_running(subject) == WORK_TASK &&
      is_held_up_by_gil(subject)) {
    return WORK_GIL_WAIT;
  }
  return state_when_blocked(subject);
}

static bool is_background(const struct subject *subject, enum work_state state) {
  struct place place = subject->place;
  if (place.is_in_event_loop && place.outer_frame == 0) {
    return state == WORK_OTHER || state == WORK_SEND;
  }
  return state == WORK_OTHER && !subject->is_main_thread && !place.is_in_pool;
}

static struct thread_interval make_interval(const struct study *study,
                                            const struct history_span *span) {
  uint32_t process = profile_thread(study->profile, span->thread)->process;
  struct subject subject = {
      .thread = &study->workers.threads[span->thread],
      .process = &study->workers.processes[process],
      .place = study->places[span->stack],
      .is_main_thread = profile_process(study->profile, process)->first_thread == span->thread,
  };
  enum work_state state =
      subject.thread->role != ROLE_NONE ? state_of(&subject, span) : WORK_NOTHING;
  return (struct thread_interval){
      .first = study_bin_after(study, span->start_unix_us),
      .end = study_bin_after(study, span->end_unix_us),
      .thread = span->thread,
      .stack = span->stack,
      .cpu_share = span->cpu_share,
      .state = state,
      .role = subject.thread->role,
      .is_python = span->activity == ACTIVITY_PYTHON,
      .is_background = is_background(&subject, state),
  };
}

bool thread_intervals_find(struct study *study) {
  const struct profile *profile = study->profile;
  const struct history *history = &profile->history;
  size_t *positions = calloc((size_t)profile->process_count + 2, sizeof(*positions));
  study->intervals = calloc(history->span_count, sizeof(*study->intervals));
  if (positions == NULL || study->intervals == NULL) {
    free(positions);
    return false;
  }
  for (size_t i = 0; i < history->span_count; i++) {
    positions[profile_thread(profile, history->spans[i].thread)->process + 1]++;
  }
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    positions[id] += positions[id - 1];
  }
  for (size_t i = 0; i < history->span_count; i++) {
    uint32_t process = profile_thread(profile, history->spans[i].thread)->process;
    study->intervals[positions[process]++] = make_interval(study, &history->spans[i]);
  }
  study->interval_count = history->span_count;
  free(positions);
  return true;
}
