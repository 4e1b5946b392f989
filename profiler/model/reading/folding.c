#include "profiler/model/reading/folding.h"

#include <stdlib.h>

#include "profiler/model/reading/loaded_run.h"
#include "profiler/model/reading/process_merging.h"
#include "profiler/model/reading/text_sweep.h"
#include "profiler/model/reading/wait_joining.h"

enum {
  RECENT_US = 60 * 1000 * 1000, /* No record comes this long after what it tells of. */
  RECORDS_PER_MEASUREMENT = 4096,
  /* Roughly, with their shares of the loaders' arrays and of the texts. */
  THREAD_BYTES = 320,
  PROCESS_BYTES = 1024,
};

static size_t measure(const struct run_loader *run) {
  const struct profile *profile = run->profile;
  size_t bytes = (size_t)profile->thread_count * THREAD_BYTES +
                 run->tasks.task_count * sizeof(*run->tasks.tasks) +
                 run->tasks.submission_count * sizeof(*run->tasks.submissions);
  for (uint32_t i = 0; i < profile->process_count; i++) {
    const struct profile_process *process = &profile->processes[i];
    if (process->has_ended) {
      bytes += PROCESS_BYTES + process->stacks.slot_count * sizeof(*process->stacks.items);
    }
  }
  for (uint32_t i = 0; run->tasks.worker_count > 0 && i < profile->thread_count; i++) {
    bytes += profile->threads[i].sample_count * sizeof(struct stack_time);
  }
  return bytes;
}

static bool is_over(const struct run_loader *run, const struct fold *fold, uint32_t id) {
  const struct profile_thread *thread = profile_thread(run->profile, id);
  const struct profile_process *process = profile_process(run->profile, thread->process);
  return (run->samples.threads[id - 1].has_ended && thread->end_unix_us < fold->before_unix_us) ||
         (process->has_ended && process->end_unix_us < fold->before_unix_us);
}

/* The system's ids of those who hold up the open waits of the threads that are marked. */
static bool list_blockers(const struct wait_loader *waits, const struct fold *fold,
                          struct intern_table *ids) {
  for (size_t i = 0; i < waits->wait_count; i++) {
    const struct profile_wait *wait = &waits->waits[i].wait;
    bool is_last = i + 1 == waits->wait_count || waits->waits[i + 1].wait.thread != wait->thread;
    if (!is_last || wait->outcome != WAIT_OPEN || fold->threads[wait->thread] == 0) {
      continue;
    }
    for (uint32_t j = 0; j < wait->blocker_count; j++) {
      if (intern_table_add(ids, &wait->blockers[j].pid, sizeof(uint32_t)) == 0 ||
          intern_table_add(ids, &wait->blockers[j].tid, sizeof(uint32_t)) == 0) {
        return false;
      }
    }
  }
  return true;
}

/* Marks with 1 the threads and processes that must stay. */
static bool mark_needed(const struct run_loader *run, struct fold *fold) {
  const struct profile *profile = run->profile;
  struct intern_table blockers = {0};
  bool has_memory = list_blockers(&run->waits, fold, &blockers);
  task_loader_mark_threads(&run->tasks, fold);
  for (uint32_t id = 1; id <= profile->thread_count; id++) {
    const struct profile_thread *thread = profile_thread(profile, id);
    fold->threads[id] |= intern_table_find(&blockers, &thread->native_id, sizeof(uint32_t)) != 0;
    fold->processes[thread->process] |= fold->threads[id];
  }
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    fold->processes[id] |= intern_table_find(&blockers, &process->pid, sizeof(uint32_t)) != 0;
  }
  intern_table_free(&blockers);
  return has_memory;
}

/* Turns the marks into new ids. A process that stays keeps its main thread. */
static enum profile_error number_threads(struct run_loader *run, struct fold *fold) {
  const struct profile *profile = run->profile;
  enum profile_error error = PROFILE_OK;
  uint32_t count = 0;
  for (uint32_t id = 1; id <= profile->thread_count && error == PROFILE_OK; id++) {
    uint32_t process = profile_thread(profile, id)->process;
    if (fold->threads[id] != 0 ||
        (fold->processes[process] != 0 && profile_process(profile, process)->first_thread == id)) {
      fold->threads[id] = ++count;
    } else {
      error = sample_loader_extend_wait(&run->samples, id, 0);
    }
  }
  return error == PROFILE_OK ? sample_loader_drain(&run->samples) : error;
}

static void fold_threads(struct run_loader *run, const struct fold *fold) {
  struct profile *profile = run->profile;
  for (uint32_t id = 1; id <= profile->thread_count; id++) {
    struct profile_thread *thread = &profile->threads[id - 1];
    thread->process = fold->processes[thread->process];
    run->samples.threads[id - 1].id = fold->threads[id];
    if (fold->threads[id] == 0) {
      free(thread->samples);
    }
  }
  run->samples.thread_count = fold_array(run->samples.threads, run->samples.thread_count,
                                         sizeof(*run->samples.threads), fold->threads);
  profile->thread_count = (uint32_t)fold_array(profile->threads, profile->thread_count,
                                               sizeof(*profile->threads), fold->threads);
  history_renumber_threads(&profile->history, fold->threads);
}

static enum profile_error apply(struct run_loader *run, const struct fold *fold) {
  if (!renumbering_fold(&run->folding.numbers, fold, run->profile->thread_count,
                        run->profile->process_count) ||
      !label_loader_fold(&run->labels, fold) || !end_call_loader_fold(run, fold) ||
      !process_merging_apply(run, fold)) {
    return PROFILE_NO_MEMORY;
  }
  fold_threads(run, fold);
  wait_loader_fold(&run->waits, fold);
  task_loader_fold(&run->tasks, fold);
  memory_loader_fold(&run->memory, fold);
  last_stack_loader_fold(&run->last_stacks, fold);
  return text_sweep(run) ? PROFILE_OK : PROFILE_NO_MEMORY;
}

static enum profile_error plan_and_apply(struct run_loader *run, struct fold *fold) {
  for (uint32_t id = 1; id <= run->profile->thread_count; id++) {
    fold->threads[id] = !is_over(run, fold, id);
  }
  wait_joining_join(&run->waits);
  enum profile_error error = task_loader_settle(run, fold);
  if (error != PROFILE_OK) {
    return error;
  }
  if (!mark_needed(run, fold) || !process_merging_plan(run, fold)) {
    return PROFILE_NO_MEMORY;
  }
  error = number_threads(run, fold);
  return error == PROFILE_OK ? apply(run, fold) : error;
}

enum profile_error folding_take_turn(struct run_loader *run, enum record_type type) {
  struct folding *folding = &run->folding;
  if (folding->most_bytes == 0 || ++folding->record_count < RECORDS_PER_MEASUREMENT ||
      type != RECORD_CHECKPOINT || run->checkpoint_us <= RECENT_US) {
    return PROFILE_OK;
  }
  folding->record_count = 0;
  size_t bytes = measure(run);
  /* A round takes time in proportion to all there is, so much of that must be new. */
  if (bytes <= folding->most_bytes || bytes <= 2 * folding->kept_bytes) {
    return PROFILE_OK;
  }
  struct profile *profile = run->profile;
  struct fold fold = {
      .before_unix_us = loaded_run(run)->start_unix_us + run->checkpoint_us - RECENT_US,
      .threads = calloc((size_t)profile->thread_count + 1, sizeof(*fold.threads)),
      .processes = calloc((size_t)profile->process_count + 1, sizeof(*fold.processes)),
      .heirs = calloc((size_t)profile->process_count + 1, sizeof(*fold.heirs)),
  };
  enum profile_error error = fold.threads != NULL && fold.processes != NULL && fold.heirs != NULL
                                 ? plan_and_apply(run, &fold)
                                 : PROFILE_NO_MEMORY;
  free(fold.threads);
  free(fold.processes);
  free(fold.heirs);
  profile->is_folded = true;
  folding->kept_bytes = measure(run);
  return error;
}
