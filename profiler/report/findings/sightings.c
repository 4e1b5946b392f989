/* Says what a thread was doing in each span of the history. */
#include <stdlib.h>

#include "profiler/report/findings/study.h"

/* A library's thread with less than this share of the busiest thread's CPU time is a timer or the
 * like. On a busy machine it waits for a core far longer than it runs. */
#define LEAST_LIBRARY_SHARE 0.05
/* A thread that gets less than this part of a fair turn at the GIL only wakes now and then. */
#define LEAST_TURN_SHARE 0.1

struct subject {
  const struct member *thread;
  const struct member *process;
  struct place place;
  bool is_main_thread;
};

static bool is_starting(const struct subject *subject) {
  enum part part = subject->process->part;
  return (part == PART_WORKER || part == PART_NURSERY) &&
         (subject->place.is_booting || subject->place.is_importing);
}

static bool is_in_task(const struct subject *subject) {
  struct place place = subject->place;
  if (place.is_in_plumbing || place.is_pickling || place.is_passing || place.is_unknown) {
    return false;
  }
  return place.outer_frame != 0 ||
         (!place.is_in_event_loop &&
          (subject->is_main_thread || place.is_in_pool || subject->thread->part == PART_WORKER));
}

static enum doing doing_when_running(const struct subject *subject) {
  struct place place = subject->place;
  if (place.is_in_library_thread) {
    return subject->thread->habits.cpu_us >= LEAST_LIBRARY_SHARE * subject->process->busiest_cpu_us
               ? DOING_LIBRARY
               : DOING_NOTHING;
  }
  /* A worker that is gone before its first sample has done little but start and end. */
  bool is_fleeting = place.is_unknown && subject->process->part == PART_WORKER &&
                     subject->process->habits.task_cpu_us == 0;
  if (is_starting(subject) || is_fleeting) {
    return DOING_START;
  }
  if (place.is_pickling || place.is_passing) {
    return DOING_SEND;
  }
  if (place.is_launching) {
    return DOING_START;
  }
  bool is_only_importing = place.is_importing && !place.is_in_pool;
  return is_in_task(subject) && !is_only_importing ? DOING_TASK : DOING_OTHER;
}

/* A heartbeat waits for the GIL at every beat, and nothing is later for it. */
static bool is_held_up_by_gil(const struct subject *subject) {
  const struct habits *habits = &subject->thread->habits;
  double fair_turn_us = habits->gil_us / subject->process->thread_count;
  return habits->cpu_us >= LEAST_TURN_SHARE * fair_turn_us ||
         (subject->is_main_thread && 2 * habits->gil_us > habits->seen_us);
}

static enum doing doing_when_blocked(const struct subject *subject) {
  struct place place = subject->place;
  if (subject->thread->part == PART_LEADER) {
    bool waits = place.is_in_plumbing && !place.is_in_event_loop && subject->is_main_thread;
    return waits ? DOING_WAIT : DOING_NOTHING;
  }
  if (subject->thread->part != PART_WORKER || place.is_in_library_thread) {
    return DOING_NOTHING;
  }
  if (is_starting(subject)) {
    return DOING_BLOCKED_START;
  }
  /* Whatever a pool's task waits for, its worker can take no other. */
  if (place.is_in_pool && place.outer_frame != 0) {
    return DOING_BLOCKED_TASK;
  }
  bool carries_tasks =
      subject->is_main_thread || place.is_in_pool || subject->process->part == PART_LEADER;
  return carries_tasks && is_in_task(subject) && !place.is_in_worker_loop ? DOING_BLOCKED_TASK
                                                                          : DOING_NOTHING;
}

static enum doing doing_of(const struct subject *subject, const struct history_span *span) {
  if (span->activity == ACTIVITY_STOPPED) {
    return DOING_STOPPED;
  }
  if (span_is_running(span)) {
    return doing_when_running(subject);
  }
  if (span->activity == ACTIVITY_GIL && doing_when_running(subject) == DOING_TASK &&
      is_held_up_by_gil(subject)) {
    return DOING_GIL_WAIT;
  }
  return doing_when_blocked(subject);
}

static bool is_background(const struct subject *subject, enum doing doing) {
  struct place place = subject->place;
  if (place.is_in_event_loop && place.outer_frame == 0) {
    return doing == DOING_OTHER || doing == DOING_SEND;
  }
  return doing == DOING_OTHER && !subject->is_main_thread && !place.is_in_pool;
}

static struct sighting sight(const struct study *study, const struct history_span *span) {
  uint32_t process = profile_thread(study->profile, span->thread)->process;
  struct subject subject = {
      .thread = &study->crew.threads[span->thread],
      .process = &study->crew.processes[process],
      .place = study->places[span->stack],
      .is_main_thread = profile_process(study->profile, process)->first_thread == span->thread,
  };
  enum doing doing = subject.thread->part != PART_NONE ? doing_of(&subject, span) : DOING_NOTHING;
  return (struct sighting){
      .first = study_moment_after(study, span->start_unix_us),
      .end = study_moment_after(study, span->end_unix_us),
      .thread = span->thread,
      .stack = span->stack,
      .cpu_share = span->cpu_share,
      .doing = doing,
      .part = subject.thread->part,
      .is_python = span->activity == ACTIVITY_PYTHON,
      .is_background = is_background(&subject, doing),
  };
}

bool sightings_find(struct study *study) {
  const struct profile *profile = study->profile;
  const struct history *history = &profile->history;
  size_t *positions = calloc((size_t)profile->process_count + 2, sizeof(*positions));
  study->sightings = calloc(history->span_count, sizeof(*study->sightings));
  if (positions == NULL || study->sightings == NULL) {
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
    study->sightings[positions[process]++] = sight(study, &history->spans[i]);
  }
  study->sighting_count = history->span_count;
  free(positions);
  return true;
}
