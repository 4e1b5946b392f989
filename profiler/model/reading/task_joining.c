#include "profiler/model/reading/task_joining.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/bytes.h"

/* Keys in records are below 2^63. */
#define KEY_OF_CHILDREN (UINT64_C(1) << 63)

struct joined_pool {
  uint64_t key;
  uint32_t process; /* Of its last worker. */
  const struct loaded_worker *workers;
  size_t worker_count;
  uint64_t end_unix_us;
  uint64_t last_job; /* The highest that a worker was seen to run. */
  uint64_t seen_count;
  uint64_t submitted_count; /* Of the counted jobs that must have been run. */
  size_t row_count;
  size_t estimate_count;
  uint64_t estimate_weight;
  bool has_open_row;
};

static int compare_pairs(uint64_t major_a, uint64_t minor_a, uint64_t major_b, uint64_t minor_b) {
  if (major_a != major_b) {
    return major_a < major_b ? -1 : 1;
  }
  return (minor_a > minor_b) - (minor_a < minor_b);
}

static int compare_workers(const void *first, const void *second) {
  const struct loaded_worker *a = first;
  const struct loaded_worker *b = second;
  return compare_pairs(a->key, a->thread, b->key, b->thread);
}

static int compare_submissions(const void *first, const void *second) {
  const struct loaded_submission *a = first;
  const struct loaded_submission *b = second;
  return compare_pairs(a->key, a->job, b->key, b->job);
}

static int compare_tasks(const void *first, const void *second) {
  const struct profile_task *a = &((const struct loaded_task *)first)->task;
  const struct profile_task *b = &((const struct loaded_task *)second)->task;
  int order = compare_pairs(a->thread, a->start_unix_us, b->thread, b->start_unix_us);
  return order != 0 ? order
                    : compare_pairs(a->end_unix_us, !a->has_ended, b->end_unix_us, !b->has_ended);
}

static uint32_t find_parent(const struct profile *profile, uint32_t thread) {
  const struct profile_process *process =
      profile_process(profile, profile_thread(profile, thread)->process);
  while (process->origin == PROCESS_ORIGIN_EXEC && process->parent != 0) {
    process = profile_process(profile, process->parent);
  }
  return process->parent;
}

static uint64_t pool_key(const struct profile *profile, const struct loaded_worker *worker) {
  return worker->key != 0 ? worker->key : KEY_OF_CHILDREN | find_parent(profile, worker->thread);
}

/* Leaves only the threads that are workers, sorted by their pools. */
static void sort_workers(struct task_loader *loader, const struct profile *profile) {
  size_t count = 0;
  for (size_t i = 0; i < loader->worker_count; i++) {
    struct loaded_worker worker = loader->workers[i];
    if (worker.thread != 0) {
      worker.key = pool_key(profile, &worker);
      loader->workers[count++] = worker;
    }
  }
  loader->worker_count = count;
  qsort(loader->workers, count, sizeof(*loader->workers), compare_workers);
}

/* The key of a pool of threads is an address, which a later pool may have too. Returns how many
 * pools there are. */
static uint32_t number_pools(const struct task_loader *loader, struct profile *profile,
                             struct joined_pool *pools) {
  uint32_t count = 0;
  for (size_t i = 0; i < loader->worker_count; i++) {
    const struct loaded_worker *worker = &loader->workers[i];
    struct profile_thread *thread = &profile->threads[worker->thread - 1];
    struct joined_pool *pool = &pools[count > 0 ? count - 1 : 0];
    if (count == 0 || worker->key != pool->key ||
        (thread->process == pool->process && thread->start_unix_us > pool->end_unix_us)) {
      pool = &pools[count++];
      pool->workers = worker;
    }
    pool->worker_count++;
    pool->key = worker->key;
    pool->process = thread->process;
    pool->end_unix_us =
        thread->end_unix_us > pool->end_unix_us ? thread->end_unix_us : pool->end_unix_us;
    thread->pool = profile->tasks.pool_count + count;
  }
  return count;
}

/* joblib's caller submits the first batches, and each that ends submits one more. */
static bool is_relayed(const struct profile *profile, uint32_t stack) {
  for (; stack != 0; stack = profile_stack(profile, stack)->parent) {
    uint32_t function = profile_stack(profile, stack)->function;
    if (bytes_end_with(profile_function_name(profile, function), "dispatch_next") &&
        bytes_end_with(profile_path(profile, profile_function(profile, function)->file),
                       "parallel.py")) {
      return true;
    }
  }
  return false;
}

static void sort_submissions(struct task_loader *loader, const struct profile *profile) {
  struct loaded_submission *all = loader->submissions;
  if (loader->submission_count > 0) {
    qsort(all, loader->submission_count, sizeof(*all), compare_submissions);
  }
  for (size_t i = 1; i < loader->submission_count; i++) {
    if (all[i].key == all[i - 1].key && is_relayed(profile, all[i].stack)) {
      all[i].thread = all[i - 1].thread;
      all[i].stack = all[i - 1].stack;
      all[i].label = all[i - 1].label;
    }
  }
}

static struct loaded_submission *find_submission(const struct task_loader *loader, uint64_t key,
                                                 uint64_t job) {
  size_t low = 0;
  size_t high = job != 0 ? loader->submission_count : 0;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    const struct loaded_submission *other = &loader->submissions[middle];
    if (compare_pairs(other->key, other->job, key, job) <= 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  struct loaded_submission *found = low > 0 ? &loader->submissions[low - 1] : NULL;
  return found != NULL && found->key == key && job - found->job < found->count ? found : NULL;
}

static void join(struct loaded_task *loaded, struct loaded_submission *submission) {
  struct profile_task *task = &loaded->task;
  uint64_t unix_us = submission->unix_us;
  if (submission->count > 1) {
    unix_us += time_window_scale(submission->length_us, loaded->job - submission->job,
                                 submission->count - 1);
  }
  submission->is_seen = true;
  task->submitting_thread = submission->thread;
  task->submitting_stack = submission->stack;
  task->label = submission->label;
  task->submitted_unix_us = unix_us < task->start_unix_us ? unix_us : task->start_unix_us;
}

static uint64_t weight_of(const struct profile_task *task) {
  return task->is_estimate && task->has_ended ? task->busy_us + 1 : 0;
}

static void tally(struct joined_pool *pool, const struct loaded_task *loaded) {
  pool->last_job = loaded->job > pool->last_job ? loaded->job : pool->last_job;
  pool->seen_count += loaded->task.count;
  pool->row_count++;
  pool->estimate_count += loaded->task.is_estimate;
  pool->estimate_weight += weight_of(&loaded->task);
  pool->has_open_row |= !loaded->task.has_ended;
}

/* Workers take jobs in order. Those after the last that was seen may have been cancelled, or may
 * still wait, unless the pool is over and most of its tasks were too brief to see. */
static uint64_t count_taken(const struct profile *profile, const struct joined_pool *pool,
                            const struct loaded_submission *submission) {
  if (!pool->has_open_row && profile_process(profile, pool->process)->has_exit_status &&
      pool->estimate_count > pool->row_count / 2) {
    return submission->count;
  }
  uint64_t count = pool->last_job >= submission->job ? pool->last_job - submission->job + 1 : 0;
  return count < submission->count ? count : submission->count;
}

/* Among the first `count` tasks, which are sorted. */
static bool is_busy(const struct loaded_task *tasks, size_t count, uint32_t thread,
                    uint64_t unix_us) {
  size_t low = 0;
  while (low < count) {
    size_t middle = low + (count - low) / 2;
    const struct profile_task *task = &tasks[middle].task;
    if (compare_pairs(task->thread, task->start_unix_us, thread, unix_us) <= 0) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low > 0 && tasks[low - 1].task.thread == thread &&
         unix_us <= tasks[low - 1].task.end_unix_us;
}

/* An idle worker takes a job at once. So if one was, jobs that nobody saw have run in no time. The
 * row has no thread otherwise. */
static struct loaded_task find_missed(const struct task_loader *loader, size_t sorted_count,
                                      const struct profile *profile, const struct joined_pool *pool,
                                      struct loaded_submission *submission) {
  struct loaded_task missed = {.job = submission->job};
  for (size_t i = 0; i < pool->worker_count && missed.task.thread == 0; i++) {
    uint32_t id = pool->workers[i].thread;
    const struct profile_thread *thread = profile_thread(profile, id);
    uint64_t unix_us =
        submission->unix_us > thread->start_unix_us ? submission->unix_us : thread->start_unix_us;
    if (unix_us < thread->end_unix_us && !is_busy(loader->tasks, sorted_count, id, unix_us)) {
      missed.task = (struct profile_task){.thread = id,
                                          .function = submission->function,
                                          .pool = thread->pool,
                                          .start_unix_us = unix_us,
                                          .end_unix_us = unix_us,
                                          .count = submission->count,
                                          .is_estimate = true,
                                          .has_ended = true};
      join(&missed, submission);
    }
  }
  return missed;
}

/* False if memory ran out. */
static bool count_submission(struct task_loader *loader, size_t sorted_count,
                             const struct profile *profile, struct joined_pool *pool,
                             struct loaded_submission *submission) {
  struct loaded_task missed = {0};
  if (!submission->is_seen && pool->estimate_count == 0 &&
      profile_process(profile, pool->process)->has_ended) {
    missed = find_missed(loader, sorted_count, profile, pool, submission);
  }
  if (missed.task.thread == 0) {
    pool->submitted_count += count_taken(profile, pool, submission);
    return true;
  }
  if (!array_reserve(&loader->tasks, &loader->task_capacity, loader->task_count + 1,
                     sizeof(missed))) {
    return false;
  }
  loader->tasks[loader->task_count++] = missed;
  pool->estimate_weight += weight_of(&missed.task);
  return true;
}

/* The pools are in the order of the submissions: by key, and then by time. */
static bool count_submissions(struct task_loader *loader, const struct profile *profile,
                              struct joined_pool *pools, uint32_t pool_count) {
  struct joined_pool *pool = pools;
  size_t sorted_count = loader->task_count;
  bool has_memory = true;
  for (size_t i = 0; i < loader->submission_count && has_memory; i++) {
    struct loaded_submission *submission = &loader->submissions[i];
    while (pool < pools + pool_count &&
           compare_pairs(pool->key, pool->end_unix_us, submission->key, submission->unix_us) < 0) {
      pool++;
    }
    if (pool < pools + pool_count && pool->key == submission->key && submission->function != 0) {
      has_memory = count_submission(loader, sorted_count, profile, pool, submission);
    }
  }
  return has_memory;
}

static void sort_tasks(struct task_loader *loader) {
  if (loader->task_count > 0) {
    qsort(loader->tasks, loader->task_count, sizeof(*loader->tasks), compare_tasks);
  }
}

/* The jobs that nobody saw ran where the brief ones did. */
static void add_unseen(struct joined_pool *pool, struct profile_task *task) {
  if (pool->submitted_count > pool->seen_count && weight_of(task) > 0) {
    uint64_t count = time_window_scale(pool->submitted_count - pool->seen_count, weight_of(task),
                                       pool->estimate_weight);
    task->count += count;
    pool->seen_count += count;
    pool->estimate_weight -= weight_of(task);
  }
}

bool task_joining_run(struct task_loader *loader, struct profile *profile) {
  uint32_t first_pool = profile->tasks.pool_count + 1;
  sort_workers(loader, profile);
  struct joined_pool *pools = calloc(loader->worker_count + 1, sizeof(*pools));
  if (pools == NULL) {
    return false;
  }
  uint32_t pool_count = number_pools(loader, profile, pools);
  profile->tasks.pool_count += pool_count;
  sort_submissions(loader, profile);
  for (size_t i = 0; i < loader->task_count; i++) {
    struct loaded_task *loaded = &loader->tasks[i];
    loaded->task.pool = profile_thread(profile, loaded->task.thread)->pool;
    struct joined_pool *pool = &pools[loaded->task.pool - first_pool];
    struct loaded_submission *submission = find_submission(loader, pool->key, loaded->job);
    if (submission != NULL) {
      join(loaded, submission);
    }
    tally(pool, loaded);
  }
  sort_tasks(loader);
  size_t seen_count = loader->task_count;
  bool has_memory = count_submissions(loader, profile, pools, pool_count);
  for (size_t i = 0; i < loader->task_count; i++) {
    add_unseen(&pools[loader->tasks[i].task.pool - first_pool], &loader->tasks[i].task);
  }
  if (loader->task_count > seen_count) {
    sort_tasks(loader);
  }
  free(pools);
  return has_memory;
}

bool task_joining_drop_submissions(struct task_loader *loader, const struct profile *profile,
                                   uint64_t before_unix_us) {
  bool *has_task = calloc(loader->submission_count + 1, sizeof(*has_task));
  if (has_task == NULL) {
    return false;
  }
  sort_submissions(loader, profile);
  for (size_t i = 0; i < loader->task_count; i++) {
    const struct loaded_task *loaded = &loader->tasks[i];
    const struct loaded_submission *submission = find_submission(
        loader, pool_key(profile, &loader->workers[loaded->task.thread - 1]), loaded->job);
    if (submission != NULL) {
      has_task[submission - loader->submissions] = true;
    }
  }
  /* Workers take jobs in order, so those that wait come after the pool's last one with a task. */
  size_t count = 0;
  for (size_t first = 0, end = 0; first < loader->submission_count; first = end) {
    uint64_t key = loader->submissions[first].key;
    size_t last_taken = SIZE_MAX;
    for (; end < loader->submission_count && loader->submissions[end].key == key; end++) {
      last_taken = has_task[end] ? end : last_taken;
    }
    for (size_t i = first; i < end; i++) {
      const struct loaded_submission *submission = &loader->submissions[i];
      if (has_task[i] || i > last_taken ||
          submission->unix_us + submission->length_us >= before_unix_us) {
        loader->submissions[count++] = *submission;
      }
    }
  }
  loader->submission_count = count;
  free(has_task);
  return true;
}
