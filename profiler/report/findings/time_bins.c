/* Counts, for each time bin, the threads by what they were doing. */
#include <stdlib.h>

#include "profiler/report/findings/study.h"

/* For one time bin, the last process that was found running Python, and the last found in a task.
 */
struct marks {
  uint32_t ran_python;
  uint32_t was_in_task;
};

struct bin_counter {
  struct study *study;
  struct marks *marks; /* By time bin. */
  uint32_t process;
};

static double presence_of(const struct thread_interval *interval) {
  return interval->is_background ? interval->cpu_share : 1;
}

static void count_running(struct time_bin *bin, const struct thread_interval *interval) {
  bin->running += presence_of(interval);
  bin->running_cpu += interval->cpu_share;
  bin->has_background = bin->has_background || interval->is_background;
  if (interval->role == ROLE_WORKER && interval->state != WORK_LIBRARY &&
      !interval->is_background) {
    bin->running_workers++;
    bin->running_workers_cpu += interval->cpu_share;
  }
}

/* Samples of different threads are not taken at once, and a thread that has just been offered the
 * GIL may be waiting for a core. Still, only one of them can be running Python. */
static bool lacks_gil(const struct bin_counter *counter, const struct thread_interval *interval,
                      uint32_t i) {
  if (!interval->is_python ||
      counter->study->workers.processes[counter->process].statistics.gil_us == 0) {
    return false;
  }
  bool is_taken = counter->marks[i].ran_python == counter->process;
  counter->marks[i].ran_python = counter->process;
  return is_taken;
}

static void count_task(const struct bin_counter *counter, const struct thread_interval *interval,
                       uint32_t i) {
  struct time_bin *bin = &counter->study->bins[i];
  if (lacks_gil(counter, interval, i)) {
    bin->gil_waiters++;
    bin->running_cpu += interval->cpu_share;
    return;
  }
  count_running(bin, interval);
  bin->tasks++;
  bin->busy_workers += interval->role == ROLE_WORKER ? 1 : 0;
  bin->leaders += interval->role == ROLE_LEADER ? 1 : 0;
}

static void count(const struct bin_counter *counter, const struct thread_interval *interval,
                  uint32_t i) {
  struct time_bin *bin = &counter->study->bins[i];
  switch (interval->state) {
    case WORK_WAIT:
      bin->is_awaited = true;
      break;
    case WORK_BLOCKED_TASK:
      bin->blocked_tasks++;
      bin->busy_workers++;
      break;
    case WORK_BLOCKED_START:
      bin->starting++;
      bin->starting_cpu++;
      break;
    case WORK_GIL_WAIT:
      bin->gil_waiters++;
      break;
    case WORK_STOPPED:
      bin->has_stop = true;
      break;
    case WORK_TASK:
      count_task(counter, interval, i);
      break;
    case WORK_START:
      count_running(bin, interval);
      bin->starting++;
      bin->starting_cpu += interval->cpu_share;
      break;
    case WORK_SEND:
      count_running(bin, interval);
      bin->sending += presence_of(interval);
      bin->sending_cpu += interval->cpu_share;
      break;
    case WORK_OTHER:
      count_running(bin, interval);
      break;
    case WORK_NOTHING:
    case WORK_LIBRARY:
      break;
  }
}

static void count_interval(const struct bin_counter *counter,
                           const struct thread_interval *interval) {
  const struct study *study = counter->study;
  struct place place = study->places[interval->stack];
  bool leads = interval->role == ROLE_LEADER &&
               profile_process(study->profile, counter->process)->first_thread == interval->thread;
  bool is_in_task = interval->state == WORK_TASK || interval->state == WORK_BLOCKED_TASK ||
                    (leads && interval->state == WORK_NOTHING);
  if (!leads && interval->state == WORK_NOTHING && !study->workers.is_of_threads) {
    return;
  }
  for (uint32_t i = interval->first; i < interval->end; i++) {
    struct time_bin *bin = &study->bins[i];
    bin->is_seen = true;
    if (leads && (place.inner_frame != 0 || bin->leader_stack == 0)) {
      bin->leader_stack = interval->stack;
    }
    if (is_in_task) {
      counter->marks[i].was_in_task = counter->process;
    }
    count(counter, interval, i);
  }
}

/* A library's thread counts only while its process is in a task. Between calls it just spins. */
static void count_library_thread(const struct bin_counter *counter,
                                 const struct thread_interval *interval) {
  for (uint32_t i = interval->first; i < interval->end; i++) {
    struct time_bin *bin = &counter->study->bins[i];
    if (counter->marks[i].was_in_task == counter->process) {
      count_running(bin, interval);
      bin->tasks++;
      bin->library++;
    }
  }
}

/* Returns the index of the first interval of the next process. */
static size_t count_process(struct bin_counter *counter, size_t first) {
  const struct study *study = counter->study;
  size_t end = first;
  counter->process = profile_thread(study->profile, study->intervals[first].thread)->process;
  for (; end < study->interval_count &&
         profile_thread(study->profile, study->intervals[end].thread)->process == counter->process;
       end++) {
    count_interval(counter, &study->intervals[end]);
  }
  for (size_t i = first; i < end; i++) {
    if (study->intervals[i].state == WORK_LIBRARY) {
      count_library_thread(counter, &study->intervals[i]);
    }
  }
  return end;
}

/* Of a process that is not profiled only the CPU time is known, so that is spread evenly over its
 * life. */
static void count_unprofiled(struct study *study) {
  for (uint32_t id = 1; id <= study->profile->process_count; id++) {
    const struct profile_process *process = profile_process(study->profile, id);
    uint32_t first = study_bin_after(study, process->start_unix_us);
    uint32_t end = study_bin_after(study, process->end_unix_us);
    if (process->kind != PROCESS_KIND_PROFILED && !study->roles.processes[id].is_helper &&
        first < end) {
      double share = (double)process->time.cpu_us / (study->step_us * (end - first));
      study->bins[first].unprofiled_cpu += share;
      study->bins[end].unprofiled_cpu -= share;
    }
  }
  for (uint32_t i = 1; i < study->bin_count; i++) {
    study->bins[i].unprofiled_cpu += study->bins[i - 1].unprofiled_cpu;
  }
}

static bool needs_cores(const struct time_bin *bin) {
  return bin->running + bin->gil_waiters >= 1;
}

/* The leader and the workers all seem to wait for each other, or for a background thread. Then one
 * of them is in fact waiting for a core. */
static bool is_stalled(const struct time_bin *bin) {
  return bin->is_awaited && (bin->blocked_tasks + bin->starting == 0 || bin->has_background);
}

/* The share that the run was given of the CPU time that it could have used. */
static double pace_of(const struct study *study, const struct time_bin *bin) {
  return bin->running_cpu / lesser(greater(bin->running, 1), study->workers.cores);
}

static double find_usual_pace(const struct study *study) {
  double sum = 0;
  double count = 0;
  for (uint32_t i = 0; i < study->bin_count; i++) {
    if (needs_cores(&study->bins[i])) {
      sum += pace_of(study, &study->bins[i]);
      count++;
    }
  }
  return count > 0 ? lesser(sum / count, 1) : 1;
}

static void weigh(struct study *study) {
  double usual_pace = find_usual_pace(study);
  double running = 0;
  double blocked = 0;
  for (uint32_t i = 0; i < study->bin_count; i++) {
    struct time_bin *bin = &study->bins[i];
    double pace = 1;
    if (needs_cores(bin)) {
      pace = pace_of(study, bin);
    } else if (is_stalled(bin)) {
      pace = usual_pace;
    }
    bin->weight_us = bin->is_seen && !bin->has_stop ? study->step_us * pace : 0;
    study->elapsed_us += bin->weight_us;
    running += (bin->busy_workers - bin->blocked_tasks) * bin->weight_us;
    blocked += bin->blocked_tasks * bin->weight_us;
  }
  study->workers.mostly_waits = blocked > running;
}

bool time_bins_count(struct study *study) {
  struct bin_counter counter = {
      .study = study,
      .marks = calloc((size_t)study->bin_count + 1, sizeof(*counter.marks)),
  };
  if (counter.marks == NULL) {
    return false;
  }
  for (size_t next = 0; next < study->interval_count;) {
    next = count_process(&counter, next);
  }
  free(counter.marks);
  count_unprofiled(study);
  weigh(study);
  return true;
}
