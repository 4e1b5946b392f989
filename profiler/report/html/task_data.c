/* The tasks of pools that the timeline draws. */
#include "profiler/report/html/profile_data.h"

enum {
  MOST_ROWS = 50 * 1000, /* The longest are kept. */
  FLAG_IS_ESTIMATE = 1,
  FLAG_IS_OPEN = 2,
};

static uint64_t length_us(const struct profile_task *task) {
  return task->end_unix_us - task->start_unix_us;
}

/* The least power of two, or 0, that leaves few enough rows, or else some. */
static uint64_t choose_least_us(const struct task_list *tasks) {
  for (uint64_t least_us = 0;; least_us = least_us > 0 ? 2 * least_us : 1) {
    size_t count = 0;
    bool has_longer = false;
    for (size_t i = 0; i < tasks->count; i++) {
      count += length_us(&tasks->items[i]) >= least_us ? 1 : 0;
      has_longer |= length_us(&tasks->items[i]) / 2 > least_us;
    }
    if (count <= MOST_ROWS || !has_longer) {
      return least_us;
    }
  }
}

static void pack_task(const struct profile_data *data, const struct profile_task *task,
                      uint32_t position, struct buffer *numbers) {
  const struct analysis *analysis = &data->analysis;
  uint32_t stack =
      launches_find_submitter(analysis->profile, &analysis->code, task->submitting_stack);
  struct profile_stack frame =
      stack != 0 ? *profile_stack(analysis->profile, stack) : (struct profile_stack){0};
  uint64_t start_us = profile_data_time_us(data, task->start_unix_us);
  const uint64_t row[] = {
      position,
      start_us,
      profile_data_time_us(data, task->end_unix_us) - start_us,
      task->function,
      task->count,
      (task->is_estimate ? FLAG_IS_ESTIMATE : 0) | (task->has_ended ? 0 : FLAG_IS_OPEN),
      frame.function,
      frame.line,
      stack != 0 ? task->start_unix_us - task->submitted_unix_us : 0,
  };
  for (size_t i = 0; i < sizeof(row) / sizeof(*row); i++) {
    buffer_add_varint(numbers, row[i]);
  }
}

void task_data_write(const struct profile_data *data, struct buffer *output) {
  const struct task_list *tasks = &data->analysis.profile->tasks;
  uint64_t least_us = choose_least_us(tasks);
  struct buffer numbers = {0};
  uint32_t thread = 0;
  uint32_t position = 0; /* Of that thread among the page's, from 1. */
  for (size_t i = 0, count = 0; data->has_timeline && i < tasks->count && count < MOST_ROWS; i++) {
    const struct profile_task *task = &tasks->items[i];
    while (thread < task->thread) {
      position += profile_data_includes_thread(data, ++thread) ? 1 : 0;
    }
    if (length_us(task) >= least_us && profile_data_includes_thread(data, thread)) {
      pack_task(data, task, position, &numbers);
      count++;
    }
  }
  data_add_packed(output, "tasks", &numbers);
}
