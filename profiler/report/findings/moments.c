/* Counts, for each moment, the threads by what they were doing. */
#include <stdlib.h>

#include "profiler/report/findings/study.h"

/* The last process of which something was seen at a moment. */
struct marks {
  uint32_t ran_python;
  uint32_t was_in_task;
};

struct census {
  struct study *study;
  struct marks *marks; /* By moment. */
  uint32_t process;
};

static double presence_of(const struct sighting *sighting) {
  return sighting->is_background ? sighting->cpu_share : 1;
}

static void count_running(struct moment *moment, const struct sighting *sighting) {
  moment->running += presence_of(sighting);
  moment->running_cpu += sighting->cpu_share;
  moment->has_background = moment->has_background || sighting->is_background;
  if (sighting->part == PART_WORKER && sighting->doing != DOING_LIBRARY &&
      !sighting->is_background) {
    moment->running_workers++;
    moment->running_workers_cpu += sighting->cpu_share;
  }
}

/* Samples of different threads are not taken at once, and a thread that has just been offered the
 * GIL may be waiting for a core. Still, only one of them can be running Python. */
static bool lacks_gil(const struct census *census, const struct sighting *sighting, uint32_t i) {
  if (!sighting->is_python || census->study->crew.processes[census->process].habits.gil_us == 0) {
    return false;
  }
  bool is_taken = census->marks[i].ran_python == census->process;
  census->marks[i].ran_python = census->process;
  return is_taken;
}

static void count_task(const struct census *census, const struct sighting *sighting, uint32_t i) {
  struct moment *moment = &census->study->moments[i];
  if (lacks_gil(census, sighting, i)) {
    moment->gil_waiters++;
    moment->running_cpu += sighting->cpu_share;
    return;
  }
  count_running(moment, sighting);
  moment->tasks++;
  moment->busy_workers += sighting->part == PART_WORKER ? 1 : 0;
  moment->leaders += sighting->part == PART_LEADER ? 1 : 0;
}

static void count(const struct census *census, const struct sighting *sighting, uint32_t i) {
  struct moment *moment = &census->study->moments[i];
  switch (sighting->doing) {
    case DOING_WAIT:
      moment->is_awaited = true;
      break;
    case DOING_BLOCKED_TASK:
      moment->blocked_tasks++;
      moment->busy_workers++;
      break;
    case DOING_BLOCKED_START:
      moment->starting++;
      moment->starting_cpu++;
      break;
    case DOING_GIL_WAIT:
      moment->gil_waiters++;
      break;
    case DOING_STOPPED:
      moment->has_stop = true;
      break;
    case DOING_TASK:
      count_task(census, sighting, i);
      break;
    case DOING_START:
      count_running(moment, sighting);
      moment->starting++;
      moment->starting_cpu += sighting->cpu_share;
      break;
    case DOING_SEND:
      count_running(moment, sighting);
      moment->sending += presence_of(sighting);
      moment->sending_cpu += sighting->cpu_share;
      break;
    case DOING_OTHER:
      count_running(moment, sighting);
      break;
    case DOING_NOTHING:
    case DOING_LIBRARY:
      break;
  }
}

static void count_sighting(const struct census *census, const struct sighting *sighting) {
  const struct study *study = census->study;
  struct place place = study->places[sighting->stack];
  bool leads = sighting->part == PART_LEADER &&
               profile_process(study->profile, census->process)->first_thread == sighting->thread;
  bool is_in_task = sighting->doing == DOING_TASK || sighting->doing == DOING_BLOCKED_TASK ||
                    (leads && sighting->doing == DOING_NOTHING);
  if (!leads && sighting->doing == DOING_NOTHING && !study->crew.is_of_threads) {
    return;
  }
  for (uint32_t i = sighting->first; i < sighting->end; i++) {
    struct moment *moment = &study->moments[i];
    moment->is_seen = true;
    if (leads && (place.inner_frame != 0 || moment->leader_stack == 0)) {
      moment->leader_stack = sighting->stack;
    }
    if (is_in_task) {
      census->marks[i].was_in_task = census->process;
    }
    count(census, sighting, i);
  }
}

/* Between calls such threads spin, and do nothing for the program. */
static void count_library_thread(const struct census *census, const struct sighting *sighting) {
  for (uint32_t i = sighting->first; i < sighting->end; i++) {
    struct moment *moment = &census->study->moments[i];
    if (census->marks[i].was_in_task == census->process) {
      count_running(moment, sighting);
      moment->tasks++;
      moment->library++;
    }
  }
}

/* Returns the index of the first sighting of the next process. */
static size_t count_process(struct census *census, size_t first) {
  const struct study *study = census->study;
  size_t end = first;
  census->process = profile_thread(study->profile, study->sightings[first].thread)->process;
  for (; end < study->sighting_count &&
         profile_thread(study->profile, study->sightings[end].thread)->process == census->process;
       end++) {
    count_sighting(census, &study->sightings[end]);
  }
  for (size_t i = first; i < end; i++) {
    if (study->sightings[i].doing == DOING_LIBRARY) {
      count_library_thread(census, &study->sightings[i]);
    }
  }
  return end;
}

/* Only their CPU time is known, so it is spread evenly over their lives. */
static void count_unprofiled(struct study *study) {
  for (uint32_t id = 1; id <= study->profile->process_count; id++) {
    const struct profile_process *process = profile_process(study->profile, id);
    uint32_t first = study_moment_after(study, process->start_unix_us);
    uint32_t end = study_moment_after(study, process->end_unix_us);
    if (process->kind != PROCESS_KIND_PROFILED && !study->roles.processes[id].is_helper &&
        first < end) {
      double share = (double)process->time.cpu_us / (study->step_us * (end - first));
      study->moments[first].unprofiled_cpu += share;
      study->moments[end].unprofiled_cpu -= share;
    }
  }
  for (uint32_t i = 1; i < study->moment_count; i++) {
    study->moments[i].unprofiled_cpu += study->moments[i - 1].unprofiled_cpu;
  }
}

static bool needs_cores(const struct moment *moment) {
  return moment->running + moment->gil_waiters >= 1;
}

/* All seem to wait for each other, or for a thread in the background: one has yet to get a core. */
static bool is_stalled(const struct moment *moment) {
  return moment->is_awaited &&
         (moment->blocked_tasks + moment->starting == 0 || moment->has_background);
}

/* The share that the run was given of the CPU time that it could have used. */
static double pace_of(const struct study *study, const struct moment *moment) {
  return moment->running_cpu / lesser(greater(moment->running, 1), study->crew.cores);
}

static double find_usual_pace(const struct study *study) {
  double sum = 0;
  double count = 0;
  for (uint32_t i = 0; i < study->moment_count; i++) {
    if (needs_cores(&study->moments[i])) {
      sum += pace_of(study, &study->moments[i]);
      count++;
    }
  }
  return count > 0 ? lesser(sum / count, 1) : 1;
}

static void weigh(struct study *study) {
  double usual_pace = find_usual_pace(study);
  double running = 0;
  double blocked = 0;
  for (uint32_t i = 0; i < study->moment_count; i++) {
    struct moment *moment = &study->moments[i];
    double pace = 1;
    if (needs_cores(moment)) {
      pace = pace_of(study, moment);
    } else if (is_stalled(moment)) {
      pace = usual_pace;
    }
    moment->weight_us = moment->is_seen && !moment->has_stop ? study->step_us * pace : 0;
    study->elapsed_us += moment->weight_us;
    running += (moment->busy_workers - moment->blocked_tasks) * moment->weight_us;
    blocked += moment->blocked_tasks * moment->weight_us;
  }
  study->crew.mostly_waits = blocked > running;
}

bool moments_count(struct study *study) {
  struct census census = {
      .study = study,
      .marks = calloc((size_t)study->moment_count + 1, sizeof(*census.marks)),
  };
  if (census.marks == NULL) {
    return false;
  }
  for (size_t next = 0; next < study->sighting_count;) {
    next = count_process(&census, next);
  }
  free(census.marks);
  count_unprofiled(study);
  weigh(study);
  return true;
}
