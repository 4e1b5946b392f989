/* Decides which part each process and thread plays. */
#include <stdlib.h>

#include "profiler/report/findings/study.h"

/* Outside a pool, one that does less than this share of the busiest one's work is no worker... */
#define LEAST_WORK_SHARE 0.02
/* ...unless it is on the move for this share of its life... */
#define LEAST_RUNNING_SHARE 0.5
/* ...or is a process that lives for less than this share of the run. */
#define BRIEF_LIFE_SHARE 0.05
/* A program whose busiest thread works for less than this share of the run is made of waiting. */
#define WAITING_PROGRAM_SHARE 0.1

enum {
  /* The start of a process that was first seen from outside is rounded down by up to this much. */
  START_ERROR_US = 10000
};

static void add_span(struct habits *habits, const struct history_span *span, struct place place,
                     double time_us) {
  double cpu_us = time_us * span->cpu_share;
  bool is_task = !place.is_in_plumbing && !place.is_booting && !place.is_importing &&
                 !place.is_in_library_thread && !place.is_unknown;
  habits->seen_us += span->activity != ACTIVITY_STOPPED ? time_us : 0;
  habits->cpu_us += cpu_us;
  habits->running_us += span_is_running(span) ? time_us : 0;
  habits->task_cpu_us += is_task ? cpu_us : 0;
  habits->python_cpu_us += span->activity == ACTIVITY_PYTHON ? cpu_us : 0;
  habits->gil_us += span->activity == ACTIVITY_GIL ? time_us : 0;
  habits->is_in_child = habits->is_in_child || place.is_in_child;
  habits->is_in_pool = habits->is_in_pool || place.is_in_pool;
  habits->is_in_service = habits->is_in_service || place.is_in_service;
}

/* Returns the CPU time that the busiest thread spent on tasks. */
static double gather_habits(struct study *study) {
  const struct profile *profile = study->profile;
  struct crew *crew = &study->crew;
  for (size_t i = 0; i < profile->history.span_count; i++) {
    const struct history_span *span = &profile->history.spans[i];
    uint32_t process = profile_thread(profile, span->thread)->process;
    double time_us = study->step_us * (study_moment_after(study, span->end_unix_us) -
                                       study_moment_after(study, span->start_unix_us));
    add_span(&crew->threads[span->thread].habits, span, study->places[span->stack], time_us);
    add_span(&crew->processes[process].habits, span, study->places[span->stack], time_us);
  }
  double busiest_us = 0;
  for (uint32_t id = 1; id <= profile->thread_count; id++) {
    const struct habits *habits = &crew->threads[id].habits;
    struct member *process = &crew->processes[profile_thread(profile, id)->process];
    process->thread_count += habits->seen_us > 0 ? 1 : 0;
    process->busiest_cpu_us = greater(process->busiest_cpu_us, habits->cpu_us);
    busiest_us = greater(busiest_us, habits->task_cpu_us);
  }
  return busiest_us;
}

static bool does_work(const struct habits *habits, double busiest_us) {
  return habits->task_cpu_us > LEAST_WORK_SHARE * busiest_us ||
         habits->running_us >= LEAST_RUNNING_SHARE * habits->seen_us;
}

static enum part part_of_process(const struct study *study, uint32_t id, double busiest_us) {
  const struct process_role *role = &study->roles.processes[id];
  const struct profile_process *process = profile_process(study->profile, id);
  const struct habits *habits = &study->crew.processes[id].habits;
  if (role->is_helper || process->kind != PROCESS_KIND_PROFILED) {
    return PART_NONE;
  }
  if (role->is_main) {
    return PART_LEADER;
  }
  if (habits->is_in_service) {
    return PART_SERVICE;
  }
  double run_us = study->step_us * study->moment_count;
  bool all_wait = busiest_us < WAITING_PROGRAM_SHARE * run_us;
  bool is_in_pool = study->crew.threads[process->first_thread].habits.is_in_pool;
  bool is_brief = habits->seen_us < BRIEF_LIFE_SHARE * run_us;
  return is_in_pool || all_wait || is_brief || does_work(habits, busiest_us) ? PART_WORKER
                                                                             : PART_SERVICE;
}

/* A script that another one runs may well lead workers of its own. */
static void find_parents(struct study *study) {
  const struct profile *profile = study->profile;
  struct member *processes = study->crew.processes;
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    if (!processes[id].habits.is_in_child || processes[id].part == PART_NONE ||
        process->parent == 0 || process->origin == PROCESS_ORIGIN_EXEC) {
      continue;
    }
    const struct process_role *parent = &study->roles.processes[process->parent];
    if (parent->is_helper && !parent->is_daemon) {
      processes[process->parent].part = PART_NURSERY;
    }
    uint32_t starter = study->launches[id].starter;
    if (starter != 0 && processes[starter].part != PART_NONE &&
        !processes[starter].habits.is_in_child) {
      processes[starter].part = PART_LEADER;
    }
  }
}

static void add_life(const struct study *study, int64_t *changes, uint64_t start_unix_us,
                     uint64_t end_unix_us) {
  if (end_unix_us > start_unix_us) {
    changes[study_moment_after(study, start_unix_us)]++;
    changes[study_moment_after(study, end_unix_us)]--;
  }
}

/* Workers that have finished still count as idle, for as long as others carry on. */
static void spread_widths(struct study *study, const int64_t *changes) {
  int64_t alive = 0;
  uint32_t peak = 0;
  study->crew.width = 0;
  for (uint32_t i = 0; i < study->moment_count; i++) {
    alive += changes[i];
    peak = alive == 0 || alive > peak ? (uint32_t)alive : peak;
    study->moments[i].width = peak;
    study->crew.width = peak > study->crew.width ? peak : study->crew.width;
  }
}

/* Leaves out the first `margin_us` of each process. */
static bool measure_widths(struct study *study, uint64_t margin_us) {
  const struct profile *profile = study->profile;
  int64_t *changes = calloc((size_t)study->moment_count + 1, sizeof(*changes));
  if (changes == NULL) {
    return false;
  }
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    if (study->crew.processes[id].part == PART_WORKER) {
      add_life(study, changes, process->start_unix_us + margin_us, process->end_unix_us);
    }
  }
  for (uint32_t id = 1; study->crew.is_of_threads && id <= profile->thread_count; id++) {
    const struct profile_thread *thread = profile_thread(profile, id);
    if (study->crew.threads[id].part == PART_WORKER) {
      add_life(study, changes, thread->start_unix_us, thread->end_unix_us);
    }
  }
  spread_widths(study, changes);
  free(changes);
  return true;
}

/* Scripts that are run one after the other are steps of a serial program. */
static void count_children(struct study *study) {
  struct crew *crew = &study->crew;
  for (uint32_t id = 1; id <= study->profile->process_count; id++) {
    const struct profile_process *process = profile_process(study->profile, id);
    struct member *member = &crew->processes[id];
    if (member->part == PART_WORKER && crew->width < 2 && !member->habits.is_in_child &&
        process->origin != PROCESS_ORIGIN_FORK) {
      member->part = PART_LEADER;
    }
    bool is_counted = process->origin == PROCESS_ORIGIN_EXEC &&
                      crew->processes[process->parent].part == PART_WORKER;
    crew->child_count += member->part == PART_WORKER || member->part == PART_SERVICE ? 1 : 0;
    crew->started_count += member->part == PART_WORKER && !is_counted ? 1 : 0;
  }
}

/* Threads that take turns at the GIL would gain nothing from more even or more parallel work. */
static bool is_worker_thread(const struct study *study, uint32_t id, double busiest_us) {
  uint32_t process = profile_thread(study->profile, id)->process;
  const struct habits *habits = &study->crew.threads[id].habits;
  if (profile_process(study->profile, process)->first_thread == id) {
    return false;
  }
  bool has_gil = study->crew.processes[process].habits.gil_us > 0;
  double awake_us = habits->is_in_pool ? habits->seen_us : habits->running_us;
  bool needs_gil = 2 * habits->python_cpu_us > habits->cpu_us || 3 * habits->gil_us > awake_us;
  if (has_gil && needs_gil && habits->task_cpu_us > LEAST_WORK_SHARE * habits->seen_us) {
    return false;
  }
  return habits->is_in_pool || (habits->task_cpu_us > 0 && does_work(habits, busiest_us));
}

static void assign_threads(struct study *study, double busiest_us) {
  struct crew *crew = &study->crew;
  crew->is_of_threads = crew->started_count == 0;
  for (uint32_t id = 1; id <= study->profile->thread_count; id++) {
    enum part part = crew->processes[profile_thread(study->profile, id)->process].part;
    bool is_worker =
        crew->is_of_threads && part == PART_LEADER && is_worker_thread(study, id, busiest_us);
    crew->threads[id].part = is_worker ? PART_WORKER : part;
  }
}

bool crew_find(struct study *study) {
  const struct profile *profile = study->profile;
  struct crew *crew = &study->crew;
  crew->processes = calloc((size_t)profile->process_count + 1, sizeof(*crew->processes));
  crew->threads = calloc((size_t)profile->thread_count + 1, sizeof(*crew->threads));
  if (crew->processes == NULL || crew->threads == NULL) {
    return false;
  }
  double busiest_us = gather_habits(study);
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    crew->processes[id].part = part_of_process(study, id, busiest_us);
  }
  find_parents(study);
  if (!measure_widths(study, START_ERROR_US)) {
    return false;
  }
  count_children(study);
  assign_threads(study, busiest_us);
  return measure_widths(study, 0);
}
