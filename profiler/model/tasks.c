#include "profiler/model/tasks.h"

#include <stdlib.h>

size_t task_list_find(const struct task_list *tasks, uint32_t thread, uint64_t unix_us) {
  size_t low = 0;
  size_t high = tasks->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    const struct profile_task *task = &tasks->items[middle];
    if (task->thread < thread || (task->thread == thread && task->start_unix_us < unix_us)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

const struct profile_task *task_list_latest(const struct task_list *tasks, uint32_t thread,
                                            uint64_t unix_us) {
  size_t next = task_list_find(tasks, thread, unix_us < UINT64_MAX ? unix_us + 1 : unix_us);
  return next > 0 && tasks->items[next - 1].thread == thread ? &tasks->items[next - 1] : NULL;
}

void task_list_free(struct task_list *tasks) {
  free(tasks->items);
  *tasks = (struct task_list){0};
}
