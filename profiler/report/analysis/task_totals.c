#include "profiler/report/analysis/task_totals.h"

#include <stdlib.h>

#define MAX_QUEUED_US (UINT64_C(1) << 62)

enum {
  BRIEF_US = 5000
};

struct ranked_row {
  uint32_t function;
  uint64_t mean_us;
  uint64_t count;
};

/* What summing needs for each function, besides its total. */
struct tally {
  uint32_t total; /* Its index, plus 1. */
  uint32_t last_worker;
  uint32_t leading_stack;
  uint64_t lead;
};

bool task_totals_include(const struct analysis *analysis, const struct profile_task *task) {
  const struct profile_thread *worker = profile_thread(analysis->profile, task->thread);
  return !worker->is_left_out && analysis_counts_process(analysis, worker->process);
}

/* Boyer and Moore's vote: a stack that submitted most of the tasks ends in the lead. */
static void vote(struct tally *tally, const struct profile_task *task) {
  if (task->submitting_stack == tally->leading_stack) {
    tally->lead += task->count;
  } else if (task->count > tally->lead) {
    tally->leading_stack = task->submitting_stack;
    tally->lead = task->count - tally->lead;
  } else {
    tally->lead -= task->count;
  }
}

static void add_row(struct task_total *total, struct tally *tally, const struct profile_task *task,
                    uint64_t taken_unix_us) {
  total->function = task->function;
  total->worker_count += task->thread != tally->last_worker;
  tally->last_worker = task->thread;
  total->is_estimate |= task->is_estimate || (task->count > 1 && task_mean_us(task) < BRIEF_US);
  total->count += task->count;
  total->unfinished_count += !task->has_ended;
  total->chunk_count += task->continues_chunk ? 0 : (task->is_estimate ? task->count : 1);
  total->total_us += task->busy_us;
  if (task->submitted_unix_us != 0) {
    uint64_t queued_us =
        taken_unix_us > task->submitted_unix_us ? taken_unix_us - task->submitted_unix_us : 0;
    uint64_t room_us = MAX_QUEUED_US - total->queued_us;
    total->queued_us += queued_us <= room_us / task->count ? queued_us * task->count : room_us;
    total->submitted_count += task->count;
    vote(tally, task);
  }
}

static int compare_rows(const void *first, const void *second) {
  const struct ranked_row *a = first;
  const struct ranked_row *b = second;
  if (a->function != b->function) {
    return a->function < b->function ? -1 : 1;
  }
  return (a->mean_us > b->mean_us) - (a->mean_us < b->mean_us);
}

static int compare_totals(const void *first, const void *second) {
  const struct task_total *a = first;
  const struct task_total *b = second;
  if (a->total_us != b->total_us) {
    return a->total_us > b->total_us ? -1 : 1;
  }
  return (a->function > b->function) - (a->function < b->function);
}

/* The duration of the task that has `rank` shorter ones before it. */
static uint64_t duration_at(const struct ranked_row *rows, uint64_t rank) {
  for (; rank >= rows->count; rows++) {
    rank -= rows->count;
  }
  return rows->mean_us;
}

static void add_spread(struct task_total *total, const struct ranked_row *rows) {
  total->min_us = rows->mean_us;
  total->median_us =
      (duration_at(rows, (total->count - 1) / 2) + duration_at(rows, total->count / 2)) / 2;
  total->p90_us = duration_at(rows, total->count - 1 - total->count / 10);
  total->max_us = duration_at(rows, total->count - 1);
}

static void sum(const struct analysis *analysis, struct task_totals *totals, struct tally *tallies,
                struct ranked_row *rows) {
  const struct task_list *tasks = &analysis->profile->tasks;
  size_t row_count = 0;
  uint64_t taken_unix_us = 0;
  for (size_t i = 0; i < tasks->count; i++) {
    const struct profile_task *task = &tasks->items[i];
    struct tally *tally = &tallies[task->function];
    bool follows = i > 0 && task->continues_chunk && task->thread == task[-1].thread;
    taken_unix_us = follows ? taken_unix_us : task->start_unix_us;
    if (task_totals_include(analysis, task)) {
      tally->total = tally->total != 0 ? tally->total : (uint32_t)++totals->count;
      add_row(&totals->items[tally->total - 1], tally, task, taken_unix_us);
      rows[row_count++] = (struct ranked_row){task->function, task_mean_us(task), task->count};
    }
  }
  qsort(rows, row_count, sizeof(*rows), compare_rows);
  for (size_t i = 0; i < row_count; i++) {
    const struct tally *tally = &tallies[rows[i].function];
    if (i == 0 || rows[i].function != rows[i - 1].function) {
      struct task_total *total = &totals->items[tally->total - 1];
      add_spread(total, &rows[i]);
      total->submitting_frame =
          launches_find_submitter(analysis->profile, &analysis->code, tally->leading_stack);
    }
  }
  qsort(totals->items, totals->count, sizeof(*totals->items), compare_totals);
}

bool task_totals_find(const struct analysis *analysis, struct task_totals *totals) {
  size_t task_count = analysis->profile->tasks.count;
  size_t function_count = analysis->profile->functions.count;
  *totals = (struct task_totals){0};
  if (task_count == 0) {
    return true;
  }
  totals->items =
      calloc(task_count < function_count ? task_count : function_count, sizeof(*totals->items));
  struct tally *tallies = calloc(function_count + 1, sizeof(*tallies));
  struct ranked_row *rows = calloc(task_count, sizeof(*rows));
  bool has_memory = totals->items != NULL && tallies != NULL && rows != NULL;
  if (has_memory) {
    sum(analysis, totals, tallies, rows);
  }
  free(tallies);
  free(rows);
  return has_memory;
}
