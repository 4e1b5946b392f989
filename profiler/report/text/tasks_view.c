/* The tasks of pools: their counts and durations by function, and those that stand out. */
#include <inttypes.h>
#include <stdlib.h>

#include "profiler/report/analysis/task_totals.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/views.h"
#include "profiler/system/clock.h"

enum {
  MAX_FUNCTIONS = 50,
  MAX_LISTED_TASKS = 8,
  LEAST_STRAGGLER_US = 10 * US_PER_MS, /* By so much it exceeds the median, besides doubling it. */
};

static const struct column total_columns[] = {
    {COLUMN_NUMBER, 7, false}, {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, 0, true},  {COLUMN_NUMBER, 0, false},
    {COLUMN_NUMBER, 0, true},  {COLUMN_NUMBER, 0, false},
    {COLUMN_NUMBER, 0, false}, {COLUMN_TEXT, 16, false},
    {COLUMN_PATH, 14, false},
};

static const struct column task_columns[] = {
    {COLUMN_NUMBER, 7, false},
    {COLUMN_TEXT, 16, false},
    {COLUMN_TEXT, 24, false},
    {COLUMN_TEXT, 20, true},
};

struct listed_task {
  const struct profile_task *task;
  uint64_t median_us;
  uint64_t rank;
};

struct listing {
  struct listed_task items[MAX_LISTED_TASKS]; /* The highest ranks, and those first. */
  size_t count;
  uint64_t omitted_count;
};

/* Tasks differ too much in length for one unit to serve. */
static void add_duration(struct buffer *text, uint64_t time_us) {
  double seconds = without_tie((double)time_us / US_PER_S);
  if (time_us < US_PER_MS) {
    buffer_format(text, "%s%" PRIu64 " µs", time_us > 0 ? "" : "<", time_us > 0 ? time_us : 1);
  } else if (time_us < US_PER_S - US_PER_MS / 2) {
    buffer_format(text, "%.*f ms", time_us / US_PER_MS < 10 ? 1 : 0,
                  without_tie((double)time_us / US_PER_MS));
  } else {
    buffer_format(text, "%.*f s", seconds < 100 ? 2 : 0, seconds);
  }
}

static void add_name(struct buffer *text, const struct analysis *analysis, uint32_t function) {
  phrase_function(text, analysis, function, OWNER_USER);
}

static void add_total_note(struct table *table, const struct analysis *analysis,
                           const struct task_total *total) {
  struct buffer *note = table_note(table, 1, STYLE_FAINT);
  buffer_format(note, "%" PRIu32 " worker%s", total->worker_count,
                total->worker_count == 1 ? "" : "s");
  if (total->chunk_count > 0 && total->chunk_count < total->count && !total->is_estimate) {
    buffer_format(note, ", %" PRIu64 " chunk%s", total->chunk_count,
                  total->chunk_count == 1 ? "" : "s");
  }
  if (total->submitting_frame != 0) {
    const struct profile_stack *frame = profile_stack(analysis->profile, total->submitting_frame);
    buffer_add_text(note, ", submitted at ");
    phrase_place(note, analysis, frame->function, frame->line);
  }
}

static void add_total(struct table *table, const struct analysis *analysis,
                      const struct task_total *total) {
  const uint64_t durations[] = {total->total_us, total->min_us, total->median_us, total->p90_us,
                                total->max_us};
  buffer_format(table_cell(table, STYLE_PLAIN), "%s%" PRIu64, total->is_estimate ? "~" : "",
                total->count);
  for (size_t i = 0; i < sizeof(durations) / sizeof(*durations); i++) {
    add_duration(table_cell(table, STYLE_PLAIN), durations[i]);
  }
  struct buffer *queued = table_cell(table, STYLE_PLAIN);
  if (total->submitted_count > 0) {
    add_duration(queued, total->queued_us / total->submitted_count);
  } else {
    buffer_add_text(queued, "?");
  }
  add_name(table_cell(table, STYLE_STRONG), analysis, total->function);
  phrase_place(table_cell(table, STYLE_PLACE), analysis, total->function, 0);
  add_total_note(table, analysis, total);
}

static void write_totals(const struct analysis *analysis, const struct task_totals *totals,
                         struct screen *screen) {
  static const char *const headings[] = {"count", "total",  "min", "median", "90%",
                                         "max",   "queued", "",    ""};
  struct table table = TABLE_OF(total_columns);
  view_write_heading(screen, "Tasks", "wall time");
  for (size_t i = 0; i < sizeof(headings) / sizeof(*headings); i++) {
    buffer_add_text(table_cell(&table, STYLE_FAINT), headings[i]);
  }
  size_t count = totals->count;
  count = count <= MAX_FUNCTIONS || analysis->options->shows_all_frames ? count : MAX_FUNCTIONS;
  for (size_t i = 0; i < count; i++) {
    add_total(&table, analysis, &totals->items[i]);
  }
  if (count < totals->count) {
    buffer_format(table_note(&table, 1, STYLE_FAINT), "and %zu more functions",
                  totals->count - count);
  }
  table_finish(&table, screen);
}

static void list_task(struct listing *listing, struct listed_task added) {
  size_t place = listing->count;
  if (listing->count < MAX_LISTED_TASKS) {
    listing->count++;
  } else {
    listing->omitted_count++;
  }
  for (; place > 0 && listing->items[place - 1].rank < added.rank; place--) {
    if (place < MAX_LISTED_TASKS) {
      listing->items[place] = listing->items[place - 1];
    }
  }
  if (place < MAX_LISTED_TASKS) {
    listing->items[place] = added;
  }
}

/* False if memory ran out. */
static bool list_tasks(const struct analysis *analysis, const struct task_totals *totals,
                       struct listing *stragglers, struct listing *unfinished) {
  const struct profile *profile = analysis->profile;
  uint64_t *medians_us = calloc((size_t)profile->functions.count + 1, sizeof(*medians_us));
  if (medians_us == NULL) {
    return false;
  }
  for (size_t i = 0; i < totals->count; i++) {
    medians_us[totals->items[i].function] = totals->items[i].median_us;
  }
  for (size_t i = 0; i < profile->tasks.count; i++) {
    const struct profile_task *task = &profile->tasks.items[i];
    struct listed_task listed = {task, medians_us[task->function], task_mean_us(task)};
    if (!task_totals_include(analysis, task)) {
      continue;
    }
    if (!task->has_ended) {
      list_task(unfinished, listed);
    } else if (listed.rank >= 2 * listed.median_us &&
               listed.rank >= listed.median_us + LEAST_STRAGGLER_US) {
      list_task(stragglers, listed);
    }
  }
  free(medians_us);
  return true;
}

static void add_worker(struct buffer *text, const struct profile *profile, uint32_t id) {
  const struct profile_thread *thread = profile_thread(profile, id);
  const struct profile_process *process = profile_process(profile, thread->process);
  struct record_bytes name = profile_thread_name(profile, id);
  if (process->first_thread != id && name.size > 0) {
    buffer_add(text, name);
  } else {
    buffer_format(text, "pid %" PRIu32, process->pid);
  }
}

static void add_listed(struct table *table, const struct analysis *analysis,
                       struct listed_task listed) {
  const struct profile_task *task = listed.task;
  uint64_t origin_unix_us = profile_origin_unix_us(analysis->profile);
  add_duration(table_cell(table, STYLE_PLAIN), listed.rank);
  add_name(table_cell(table, STYLE_STRONG), analysis, task->function);
  struct buffer *when = table_cell(table, STYLE_PLAIN);
  buffer_add_text(when, "from ");
  phrase_time(when, analysis,
              task->start_unix_us > origin_unix_us ? task->start_unix_us - origin_unix_us : 0);
  buffer_add_text(when, " in ");
  add_worker(when, analysis->profile, task->thread);
  struct buffer *remark = table_cell(table, STYLE_FAINT);
  if (task->has_ended && task->count > 1) {
    buffer_format(remark, "mean of %" PRIu64 " in a row", task->count);
  } else if (task->has_ended && listed.median_us > 0) {
    buffer_format(remark, "%.*f × the median", listed.rank < 10 * listed.median_us ? 1 : 0,
                  without_tie((double)listed.rank / (double)listed.median_us));
  }
}

static void write_listing(const struct analysis *analysis, const struct listing *listing,
                          const char *heading, struct screen *screen) {
  if (listing->count == 0) {
    return;
  }
  struct table table = TABLE_OF(task_columns);
  view_write_heading(screen, heading, "wall time");
  for (size_t i = 0; i < listing->count; i++) {
    add_listed(&table, analysis, listing->items[i]);
  }
  if (listing->omitted_count > 0) {
    buffer_format(table_note(&table, 1, STYLE_FAINT), "and %" PRIu64 " more",
                  listing->omitted_count);
  }
  table_finish(&table, screen);
}

static void write_legend(const struct task_totals *totals, struct screen *screen) {
  struct buffer text = {0};
  bool has_estimates = false;
  for (size_t i = 0; i < totals->count; i++) {
    has_estimates |= totals->items[i].is_estimate;
  }
  buffer_add_text(&text, "Each item of a chunk is a task. Queued is the mean time from submission "
                         "until a worker took it.");
  if (has_estimates) {
    buffer_add_text(&text, " ~ marks estimates: some tasks were too brief to see one by one.");
  }
  screen_paragraph(screen, STYLE_FAINT, &text);
}

bool tasks_view_write(const struct analysis *analysis, struct screen *screen) {
  struct task_totals totals;
  struct listing stragglers = {0};
  struct listing unfinished = {0};
  bool is_done = task_totals_find(analysis, &totals) &&
                 list_tasks(analysis, &totals, &stragglers, &unfinished);
  if (totals.count > 0) {
    write_totals(analysis, &totals, screen);
    write_listing(analysis, &stragglers, "Stragglers", screen);
    write_listing(analysis, &unfinished, "Unfinished", screen);
  }
  screen_end_line(screen);
  view_write_warnings(analysis, screen);
  if (totals.count > 0) {
    write_legend(&totals, screen);
  } else {
    screen_sentence(screen, STYLE_PLAIN,
                    "There are no tasks. They come from multiprocessing's pools, "
                    "concurrent.futures, joblib, pytest-xdist, Celery, Dask and Ray.");
  }
  free(totals.items);
  return is_done;
}
