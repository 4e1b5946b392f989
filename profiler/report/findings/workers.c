/* Decides the role of each process and thread: leader, worker, service or fork server. */
#include <stdlib.h>

#include "profiler/report/findings/study.h"

/* Outside a pool, a child is a worker if it does more than this share of the busiest thread's work.
 */
#define LEAST_WORK_SHARE 0.02
/* A child that is running or runnable for this share of its life is a worker too. */
#define LEAST_RUNNING_SHARE 0.5
/* So is a process that lives for less than this share of the run. */
#define BRIEF_LIFE_SHARE 0.05
/* A program whose busiest thread works for less than this share of the run mostly waits. */
#define WAITING_PROGRAM_SHARE 0.1

static void add_span(struct thread_statistics *statistics, const struct history_span *span,
                     struct place place, double time_us) {
  double cpu_us = time_us * span->cpu_share;
  bool is_task = !place.is_in_plumbing && !place.is_booting && !place.is_importing &&
                 !place.is_in_library_thread && !place.is_unknown;
  statistics->seen_us += span->activity != ACTIVITY_STOPPED ? time_us : 0;
  statistics->cpu_us += cpu_us;
  statistics->running_us += span_is_running(span) ? time_us : 0;
  statistics->task_cpu_us += is_task ? cpu_us : 0;
  statistics->python_cpu_us += span->activity == ACTIVITY_PYTHON ? cpu_us : 0;
  statistics->gil_us += span->activity == ACTIVITY_GIL ? time_us : 0;
  statistics->is_in_child = statistics->is_in_child || place.is_in_child;
  statistics->is_in_pool = statistics->is_in_pool || place.is_in_pool;
  statistics->is_in_service = statistics->is_in_service || place.is_in_service;
}

/* Returns the CPU time that the busiest thread spent on tasks. */
static double gather_statistics(struct study *study) {
  const struct profile *profile = study->profile;
  struct worker_set *workers = &study->workers;
  for (size_t i = 0; i < profile->history.span_count; i++) {
    const struct history_span *span = &profile->history.spans[i];
    uint32_t process = profile_thread(profile, span->thread)->process;
    double time_us = study->step_us * (study_bin_after(study, span->end_unix_us) -
                                       study_bin_after(study, span->start_unix_us));
    add_span(&workers->threads[span->thread].statistics, span, study->places[span->stack], time_us);
    add_span(&workers->processes[process].statistics, span, study->places[span->stack], time_us);
  }
  double busiest_us = 0;
  for (uint32_t id = 1; id <= profile->thread_count; id++) {
    const struct thread_statistics *statistics = &workers->threads[id].statistics;
    struct participant *process = &workers->processes[profile_thread(profile, id)->process];
    process->thread_count += statistics->seen_us > 0 ? 1 : 0;
    process->busiest_cpu_us = greater(process->busiest_cpu_us, statistics->cpu_us);
    busiest_us = greater(busiest_us, statistics->task_cpu_us);
  }
  return busiest_us;
}

static bool does_work(const struct thread_statistics *statistics, double busiest_us) {
  return statistics->task_cpu_us > LEAST_WORK_SHARE * busiest_us ||
         statistics->running_us >= LEAST_RUNNING_SHARE * statistics->seen_us;
}

static enum work_role role_of_process(const struct study *study, uint32_t id, double busiest_us) {
  const struct process_role *known = &study->roles.processes[id];
  const struct profile_process *process = profile_process(study->profile, id);
  const struct thread_statistics *statistics = &study->workers.processes[id].statistics;
  if (known->is_helper || process->kind != PROCESS_KIND_PROFILED) {
    return ROLE_NONE;
  }
  if (known->is_main) {
    return ROLE_LEADER;
  }
  if (statistics->is_in_service) {
    return ROLE_SERVICE;
  }
  double run_us = study->step_us * study->bin_count;
  bool all_wait = busiest_us < WAITING_PROGRAM_SHARE * run_us;
  bool is_in_pool = study->workers.threads[process->first_thread].statistics.is_in_pool;
  bool is_brief = statistics->seen_us < BRIEF_LIFE_SHARE * run_us;
  return is_in_pool || all_wait || is_brief || does_work(statistics, busiest_us) ? ROLE_WORKER
                                                                                 : ROLE_SERVICE;
}

/* A script that another one runs may well lead workers of its own. */
static void find_parents(struct study *study) {
  const struct profile *profile = study->profile;
  struct participant *processes = study->workers.processes;
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    if (!processes[id].statistics.is_in_child || processes[id].role == ROLE_NONE ||
        process->parent == 0 || process->origin == PROCESS_ORIGIN_EXEC) {
      continue;
    }
    const struct process_role *parent = &study->roles.processes[process->parent];
    if (parent->is_helper && !parent->is_daemon) {
      processes[process->parent].role = ROLE_FORK_SERVER;
    }
    uint32_t starter = study->launches[id].starter;
    if (starter != 0 && processes[starter].role != ROLE_NONE &&
        !processes[starter].statistics.is_in_child) {
      processes[starter].role = ROLE_LEADER;
    }
  }
}

static void add_life(const struct study *study, int64_t *changes, uint64_t start_unix_us,
                     uint64_t end_unix_us) {
  if (end_unix_us > start_unix_us) {
    changes[study_bin_after(study, start_unix_us)]++;
    changes[study_bin_after(study, end_unix_us)]--;
  }
}

/* Workers that have finished still count as idle, for as long as others carry on. */
static void spread_widths(struct study *study, const int64_t *changes) {
  int64_t alive = 0;
  uint32_t peak = 0;
  study->workers.width = 0;
  for (uint32_t i = 0; i < study->bin_count; i++) {
    alive += changes[i];
    peak = alive == 0 || alive > peak ? (uint32_t)alive : peak;
    study->bins[i].width = peak;
    study->workers.width = peak > study->workers.width ? peak : study->workers.width;
  }
}

/* Finds how many workers there were in each time bin. */
static bool measure_widths(struct study *study) {
  const struct profile *profile = study->profile;
  int64_t *changes = calloc((size_t)study->bin_count + 1, sizeof(*changes));
  if (changes == NULL) {
    return false;
  }
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    if (study->workers.processes[id].role == ROLE_WORKER) {
      add_life(study, changes, process->start_unix_us, process->end_unix_us);
    }
  }
  for (uint32_t id = 1; study->workers.is_of_threads && id <= profile->thread_count; id++) {
    const struct profile_thread *thread = profile_thread(profile, id);
    if (study->workers.threads[id].role == ROLE_WORKER) {
      add_life(study, changes, thread->start_unix_us, thread->end_unix_us);
    }
  }
  spread_widths(study, changes);
  free(changes);
  return true;
}

static void count_children(struct study *study) {
  struct worker_set *workers = &study->workers;
  for (uint32_t id = 1; id <= study->profile->process_count; id++) {
    const struct profile_process *process = profile_process(study->profile, id);
    const struct participant *participant = &workers->processes[id];
    bool is_counted = process->origin == PROCESS_ORIGIN_EXEC &&
                      workers->processes[process->parent].role == ROLE_WORKER;
    workers->child_count +=
        participant->role == ROLE_WORKER || participant->role == ROLE_SERVICE ? 1 : 0;
    workers->started_count += participant->role == ROLE_WORKER && !is_counted ? 1 : 0;
  }
}

/* Threads that take turns at the GIL would gain nothing from more even or more parallel work. */
static bool is_worker_thread(const struct study *study, uint32_t id, double busiest_us) {
  uint32_t process = profile_thread(study->profile, id)->process;
  const struct thread_statistics *statistics = &study->workers.threads[id].statistics;
  if (profile_process(study->profile, process)->first_thread == id) {
    return false;
  }
  bool has_gil = study->workers.processes[process].statistics.gil_us > 0;
  double awake_us = statistics->is_in_pool ? statistics->seen_us : statistics->running_us;
  bool needs_gil =
      2 * statistics->python_cpu_us > statistics->cpu_us || 3 * statistics->gil_us > awake_us;
  if (has_gil && needs_gil && statistics->task_cpu_us > LEAST_WORK_SHARE * statistics->seen_us) {
    return false;
  }
  return statistics->is_in_pool ||
         (statistics->task_cpu_us > 0 && does_work(statistics, busiest_us));
}

static void assign_threads(struct study *study, double busiest_us) {
  struct worker_set *workers = &study->workers;
  workers->is_of_threads = workers->started_count == 0;
  for (uint32_t id = 1; id <= study->profile->thread_count; id++) {
    enum work_role role = workers->processes[profile_thread(study->profile, id)->process].role;
    bool is_worker =
        workers->is_of_threads && role == ROLE_LEADER && is_worker_thread(study, id, busiest_us);
    workers->threads[id].role = is_worker ? ROLE_WORKER : role;
  }
}

bool workers_find(struct study *study) {
  const struct profile *profile = study->profile;
  struct worker_set *workers = &study->workers;
  workers->processes = calloc((size_t)profile->process_count + 1, sizeof(*workers->processes));
  workers->threads = calloc((size_t)profile->thread_count + 1, sizeof(*workers->threads));
  if (workers->processes == NULL || workers->threads == NULL) {
    return false;
  }
  double busiest_us = gather_statistics(study);
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    workers->processes[id].role = role_of_process(study, id, busiest_us);
  }
  find_parents(study);
  if (!serial_steps_find(study)) {
    return false;
  }
  count_children(study);
  assign_threads(study, busiest_us);
  return measure_widths(study);
}
