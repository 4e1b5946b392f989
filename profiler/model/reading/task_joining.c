#include "profiler/model/reading/task_joining.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"

/* Keys in records are below 2^63. */
#define KEY_OF_CHILDREN (UINT64_C(1) << 63)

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

/* Leaves only the threads that are workers, sorted by their pools. */
static void sort_workers(struct task_loader *loader, const struct profile *profile) {
  size_t count = 0;
  for (size_t i = 0; i < loader->worker_count; i++) {
    struct loaded_worker worker = loader->workers[i];
    if (worker.thread != 0) {
      worker.key =
          worker.key != 0 ? worker.key : KEY_OF_CHILDREN | find_parent(profile, worker.thread);
      loader->workers[count++] = worker;
    }
  }
  loader->worker_count = count;
  qsort(loader->workers, count, sizeof(*loader->workers), compare_workers);
}

/* The key of a pool of threads is an address, which a later pool may have too. `keys` is by pool.
 */
static void number_pools(const struct task_loader *loader, struct profile *profile,
                         uint64_t *keys) {
  uint32_t count = 0;
  uint32_t process = 0;
  uint64_t end_unix_us = 0;
  for (size_t i = 0; i < loader->worker_count; i++) {
    const struct loaded_worker *worker = &loader->workers[i];
    struct profile_thread *thread = &profile->threads[worker->thread - 1];
    if (count == 0 || worker->key != keys[count - 1] ||
        (thread->process == process && thread->start_unix_us > end_unix_us)) {
      keys[count++] = worker->key;
      end_unix_us = 0;
    }
    process = thread->process;
    end_unix_us = thread->end_unix_us > end_unix_us ? thread->end_unix_us : end_unix_us;
    thread->pool = profile->tasks.pool_count + count;
  }
  profile->tasks.pool_count += count;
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

static const struct loaded_submission *find_submission(const struct task_loader *loader,
                                                       uint64_t key, uint64_t job) {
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
  const struct loaded_submission *found = low > 0 ? &loader->submissions[low - 1] : NULL;
  return found != NULL && found->key == key && job - found->job < found->count ? found : NULL;
}

static void join(struct loaded_task *loaded, const struct loaded_submission *submission) {
  struct profile_task *task = &loaded->task;
  uint64_t unix_us = submission->unix_us;
  if (submission->count > 1) {
    unix_us += time_window_scale(submission->length_us, loaded->job - submission->job,
                                 submission->count - 1);
  }
  task->submitting_thread = submission->thread;
  task->submitting_stack = submission->stack;
  task->label = submission->label;
  task->submitted_unix_us = unix_us < task->start_unix_us ? unix_us : task->start_unix_us;
}

bool task_joining_run(struct task_loader *loader, struct profile *profile) {
  uint32_t first_pool = profile->tasks.pool_count + 1;
  sort_workers(loader, profile);
  uint64_t *keys = calloc(loader->worker_count + 1, sizeof(*keys));
  if (keys == NULL) {
    return false;
  }
  number_pools(loader, profile, keys);
  sort_submissions(loader, profile);
  for (size_t i = 0; i < loader->task_count; i++) {
    struct loaded_task *loaded = &loader->tasks[i];
    loaded->task.pool = profile_thread(profile, loaded->task.thread)->pool;
    const struct loaded_submission *submission =
        find_submission(loader, keys[loaded->task.pool - first_pool], loaded->job);
    if (submission != NULL) {
      join(loaded, submission);
    }
  }
  free(keys);
  if (loader->task_count > 0) {
    qsort(loader->tasks, loader->task_count, sizeof(*loader->tasks), compare_tasks);
  }
  return true;
}
