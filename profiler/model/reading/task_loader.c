#include "profiler/model/reading/task_loader.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/reading/loaded_run.h"
#include "profiler/model/reading/task_joining.h"

static enum profile_error add_worker(struct run_loader *run, const struct record_worker *record) {
  struct task_loader *loader = &run->tasks;
  uint32_t thread = sample_loader_thread_id(&run->samples, record->thread);
  if (thread == 0) {
    return PROFILE_BAD_REFERENCE;
  }
  if (!array_reserve(&loader->workers, &loader->worker_capacity, record->thread,
                     sizeof(*loader->workers))) {
    return PROFILE_NO_MEMORY;
  }
  while (loader->worker_count < record->thread) {
    loader->workers[loader->worker_count++] = (struct loaded_worker){0};
  }
  loader->workers[record->thread - 1].key = record->pool;
  loader->workers[record->thread - 1].thread = thread;
  run->profile->threads[thread - 1].pool = UINT32_MAX; /* Until the pools are numbered. */
  return PROFILE_OK;
}

/* A row that is open ends where its thread's next one starts, and one that overlaps is dropped. */
static enum profile_error append_task(struct task_loader *loader, struct loaded_worker *worker,
                                      struct loaded_task added) {
  struct profile_task *last =
      worker->last_task != 0 ? &loader->tasks[worker->last_task - 1].task : NULL;
  if (last != NULL && added.task.function == 0) {
    added.task.function = last->function;
  }
  if (added.task.function == 0 || (last != NULL && added.task.start_unix_us < last->end_unix_us)) {
    return PROFILE_OK;
  }
  if (last != NULL && !last->has_ended && added.task.start_unix_us == last->start_unix_us) {
    loader->tasks[worker->last_task - 1] = added;
    return PROFILE_OK;
  }
  if (last != NULL && !last->has_ended) {
    last->has_ended = true;
    last->end_unix_us = added.task.start_unix_us;
    last->busy_us = last->end_unix_us - last->start_unix_us;
  }
  if (!array_reserve(&loader->tasks, &loader->task_capacity, loader->task_count + 1,
                     sizeof(added))) {
    return PROFILE_NO_MEMORY;
  }
  loader->tasks[loader->task_count++] = added;
  worker->last_task = loader->task_count;
  return PROFILE_OK;
}

static enum profile_error add_task(struct run_loader *run, const struct record_task *record) {
  struct task_loader *loader = &run->tasks;
  uint32_t function = 0;
  if (!id_map_find(&run->code.functions, record->function, &function)) {
    return PROFILE_BAD_REFERENCE;
  }
  if (record->thread == 0 || record->thread > loader->worker_count ||
      loader->workers[record->thread - 1].thread == 0) {
    return PROFILE_OK;
  }
  if (record->count == 0 || record->idle_us > record->length_us ||
      record->start_us > PROFILE_MAX_NUMBER ||
      !profile_add_to_grand_total(run->profile, record->count) ||
      !profile_add_to_grand_total(run->profile, record->length_us)) {
    return PROFILE_BAD_NUMBER;
  }
  struct loaded_worker *worker = &loader->workers[record->thread - 1];
  uint64_t start_unix_us = loaded_run(run)->start_unix_us + record->start_us;
  struct profile_task task = {.thread = worker->thread,
                              .function = function,
                              .start_unix_us = start_unix_us,
                              .end_unix_us = start_unix_us + record->length_us,
                              .busy_us = record->length_us - record->idle_us,
                              .count = record->count,
                              .is_estimate = (record->flags & TASK_IS_ESTIMATE) != 0,
                              .has_ended = (record->flags & TASK_HAS_ENDED) != 0,
                              .continues_chunk = (record->flags & TASK_CONTINUES_CHUNK) != 0};
  return append_task(loader, worker, (struct loaded_task){task, record->job});
}

static enum profile_error add_submission(struct run_loader *run,
                                         const struct record_submission *record) {
  struct task_loader *loader = &run->tasks;
  struct stack_time place;
  struct loaded_submission added = {
      .key = record->pool,
      .job = record->job,
      .count = record->count,
      .unix_us = loaded_run(run)->start_unix_us + record->time_us,
      .length_us = record->length_us,
      .thread = sample_loader_thread_id(&run->samples, record->thread),
  };
  if (added.thread == 0 || !code_loader_find_context(&run->code, record->context, &place) ||
      !id_map_find(&run->code.functions, record->function, &added.function)) {
    return PROFILE_BAD_REFERENCE;
  }
  if (record->count == 0 || record->job > PROFILE_MAX_NUMBER ||
      record->time_us > PROFILE_MAX_NUMBER || record->length_us > PROFILE_MAX_NUMBER ||
      !profile_add_to_grand_total(run->profile, record->count)) {
    return PROFILE_BAD_NUMBER;
  }
  added.stack = place.stack;
  added.label = place.label;
  run->samples.has_submissions = true;
  if (!array_reserve(&loader->submissions, &loader->submission_capacity,
                     loader->submission_count + 1, sizeof(added))) {
    return PROFILE_NO_MEMORY;
  }
  loader->submissions[loader->submission_count++] = added;
  return PROFILE_OK;
}

enum profile_error task_loader_add(struct run_loader *run, const struct record *record) {
  if (record->type == RECORD_WORKER) {
    return add_worker(run, &record->worker);
  }
  return record->type == RECORD_TASK ? add_task(run, &record->task)
                                     : add_submission(run, &record->submission);
}

static void end_open_rows(struct task_loader *loader, const struct profile *profile) {
  for (size_t i = 0; i < loader->task_count; i++) {
    struct profile_task *task = &loader->tasks[i].task;
    uint64_t end_unix_us = profile_thread(profile, task->thread)->end_unix_us;
    if (!task->has_ended && end_unix_us > task->end_unix_us) {
      task->end_unix_us = end_unix_us;
      task->busy_us = end_unix_us - task->start_unix_us;
    }
  }
}

static bool is_in_window(const struct time_window *window, const struct profile_task *task) {
  return time_window_overlap_us(window, task->start_unix_us, task->end_unix_us + 1) > 0;
}

enum profile_error task_loader_finish(struct run_loader *run) {
  struct task_loader *loader = &run->tasks;
  struct task_list *list = &run->profile->tasks;
  if (loader->worker_count == 0) {
    return PROFILE_OK;
  }
  end_open_rows(loader, run->profile);
  if (!task_joining_run(loader, run->profile) ||
      !array_reserve(&list->items, &list->capacity, list->count + loader->task_count + 1,
                     sizeof(*list->items))) {
    return PROFILE_NO_MEMORY;
  }
  for (size_t i = 0; i < loader->task_count; i++) {
    if (is_in_window(&run->samples.window, &loader->tasks[i].task)) {
      list->items[list->count++] = loader->tasks[i].task;
    }
  }
  return PROFILE_OK;
}

static void drop_old_tasks(struct task_loader *loader, const struct fold *fold) {
  size_t count = 0;
  for (size_t i = 0; i < loader->task_count; i++) {
    const struct profile_task *task = &loader->tasks[i].task;
    struct loaded_worker *worker = &loader->workers[task->thread - 1];
    bool is_last = worker->last_task == i + 1;
    bool stays = !task->has_ended || task->end_unix_us + FOLD_MARGIN_US >= fold->before_unix_us ||
                 (is_last && fold->threads[task->thread] != 0);
    if (stays) {
      loader->tasks[count++] = loader->tasks[i];
    }
    if (is_last) {
      worker->last_task = stays ? count : 0;
    }
  }
  loader->task_count = count;
}

enum profile_error task_loader_settle(struct run_loader *run, const struct fold *fold) {
  /* Joining uses up the tasks and the workers, so it gets a copy. */
  struct task_loader kept = run->tasks;
  struct block_walk walk = {.makes_copies = true};
  BLOCK_WALK_ARRAY(&walk, kept.workers, kept.worker_count, kept.worker_capacity);
  BLOCK_WALK_ARRAY(&walk, kept.tasks, kept.task_count, kept.task_capacity);
  if (!block_walk_end(&walk)) {
    return PROFILE_NO_MEMORY;
  }
  enum profile_error error = task_loader_finish(run);
  if (error == PROFILE_OK) {
    error = label_loader_settle(&run->labels, run->profile, fold->before_unix_us);
  }
  task_list_free(&run->profile->tasks);
  free(run->tasks.workers);
  free(run->tasks.tasks);
  run->tasks = kept;
  drop_old_tasks(&run->tasks, fold);
  bool has_memory = task_joining_drop_submissions(&run->tasks, run->profile, fold->before_unix_us);
  return has_memory ? error : PROFILE_NO_MEMORY;
}

void task_loader_mark_threads(const struct task_loader *loader, struct fold *fold) {
  for (size_t i = 0; i < loader->task_count; i++) {
    fold->threads[loader->tasks[i].task.thread] = 1;
  }
  for (size_t i = 0; i < loader->submission_count; i++) {
    fold->threads[loader->submissions[i].thread] = 1;
  }
}

void task_loader_fold(struct task_loader *loader, const struct fold *fold) {
  loader->worker_count =
      fold_array(loader->workers, loader->worker_count, sizeof(*loader->workers), fold->threads);
  for (size_t i = 0; i < loader->worker_count; i++) {
    loader->workers[i].thread = fold->threads[loader->workers[i].thread];
  }
  for (size_t i = 0; i < loader->task_count; i++) {
    loader->tasks[i].task.thread = fold->threads[loader->tasks[i].task.thread];
  }
  for (size_t i = 0; i < loader->submission_count; i++) {
    loader->submissions[i].thread = fold->threads[loader->submissions[i].thread];
  }
}

void task_loader_walk(struct task_loader *loader, struct block_walk *walk) {
  BLOCK_WALK_ARRAY(walk, loader->workers, loader->worker_count, loader->worker_capacity);
  BLOCK_WALK_ARRAY(walk, loader->tasks, loader->task_count, loader->task_capacity);
  BLOCK_WALK_ARRAY(walk, loader->submissions, loader->submission_count,
                   loader->submission_capacity);
}

void task_loader_free(struct task_loader *loader) {
  free(loader->workers);
  free(loader->tasks);
  free(loader->submissions);
}
