#include "profiler/report/live/ranking.h"

#include <stdlib.h>

enum {
  BUSY_DIVISOR = 10 /* A process that ran for less than the span over this is taken to wait. */
};

static uint64_t gain_at(const struct live_view *view, size_t index, enum report_metric metric) {
  uint32_t process = view->totals->entries[index].process;
  /* Such a process ended long ago, and gains only what was counted for others before. */
  if (profile_process(view->analysis->profile, process)->merged_count > 0) {
    return 0;
  }
  return live_totals_gain(view->totals, index, view->earlier, metric);
}

static int compare_rows(const void *left, const void *right) {
  const struct ranked_row *a = left;
  const struct ranked_row *b = right;
  if (a->rank != b->rank) {
    return a->rank > b->rank ? -1 : 1;
  }
  if (a->total != b->total) {
    return a->total > b->total ? -1 : 1;
  }
  return (a->entry > b->entry) - (a->entry < b->entry);
}

static void sort(struct ranking *ranking, bool by_total) {
  for (size_t i = 0; i < ranking->count; i++) {
    ranking->rows[i].rank = by_total ? ranking->rows[i].total : ranking->rows[i].recent;
  }
  qsort(ranking->rows, ranking->count, sizeof(*ranking->rows), compare_rows);
}

static bool start(const struct live_view *view, struct ranking *ranking) {
  *ranking = (struct ranking){
      .rows = calloc((size_t)view->totals->keys.count + 1, sizeof(*ranking->rows))};
  return ranking->rows != NULL;
}

/* Many threads may wait all the time. A wait in the user's code is the most useful one to show. */
static unsigned interest_of_wait(const struct live_totals_entry *entry) {
  return entry->is_idle ? 0 : (unsigned)entry->kind + 1;
}

/* The line on which the process at `first` ran most, or else the one on which it waited. */
static const struct live_totals_entry *find_place(const struct live_view *view, size_t first) {
  const struct live_totals *totals = view->totals;
  bool is_busy = gain_at(view, first, REPORT_METRIC_CPU) > live_view_span_us(view) / BUSY_DIVISOR;
  const struct live_totals_entry *best = NULL;
  uint64_t best_us = 0;
  unsigned best_interest = 0;
  for (size_t i = first + 1; i < totals->keys.count && totals->entries[i].function != 0; i++) {
    uint64_t time_us = gain_at(view, i, is_busy ? REPORT_METRIC_CPU : REPORT_METRIC_WALL);
    bool is_long_wait = !is_busy && time_us > live_view_span_us(view) / 2;
    unsigned interest = is_long_wait ? interest_of_wait(&totals->entries[i]) : 0;
    if (interest > best_interest || (interest == best_interest && time_us > best_us)) {
      best = &totals->entries[i];
      best_us = time_us;
      best_interest = interest;
    }
  }
  return best;
}

bool ranking_of_processes(const struct live_view *view, struct ranking *ranking) {
  if (!start(view, ranking)) {
    return false;
  }
  for (size_t i = 0; i < view->totals->keys.count; i++) {
    const struct live_totals_entry *entry = &view->totals->entries[i];
    if (entry->function != 0) {
      continue;
    }
    struct ranked_row row = {.entry = entry,
                             .recent = gain_at(view, i, REPORT_METRIC_CPU),
                             .total = entry->amounts[REPORT_METRIC_CPU]};
    ranking->recent += row.recent;
    const struct profile_process *process =
        profile_process(view->analysis->profile, entry->process);
    if (view->ranks_by_total || !process->has_ended ||
        (process->kind == PROCESS_KIND_UNSEEN && row.recent > 0)) {
      row.place = find_place(view, i);
      ranking->rows[ranking->count++] = row;
    }
  }
  sort(ranking, view->ranks_by_total);
  return true;
}

static bool add_code(const struct live_view *view, size_t index, struct intern_table *keys,
                     struct ranking *ranking) {
  const struct live_totals_entry *entry = &view->totals->entries[index];
  bool is_idle_time = entry->is_idle && view->metric == REPORT_METRIC_WALL;
  enum report_metric metric = is_idle_time ? REPORT_METRIC_CPU : view->metric;
  if (entry->function == 0 || entry->amounts[metric] == 0) {
    return true;
  }
  bool is_import = entry->kind == OWNER_IMPORT;
  bool seeks_module = is_import && !view->analysis->code.functions[entry->function].is_module;
  uint32_t key[] = {seeks_module ? 0 : entry->function, view->shows_lines ? entry->line : 0,
                    is_import};
  uint32_t id = intern_table_add(keys, key, sizeof(key));
  if (id > ranking->count) {
    ranking->rows[ranking->count++].entry = entry;
  }
  if (id != 0) {
    ranking->rows[id - 1].recent += gain_at(view, index, metric);
    ranking->rows[id - 1].total += entry->amounts[metric];
  }
  return id != 0;
}

bool ranking_of_code(const struct live_view *view, struct ranking *ranking) {
  struct intern_table keys = {0};
  bool is_done = start(view, ranking);
  for (size_t i = 0; is_done && i < view->totals->keys.count; i++) {
    is_done = add_code(view, i, &keys, ranking);
  }
  intern_table_free(&keys);
  if (is_done) {
    sort(ranking, view->ranks_by_total || !metric_accumulates(view->metric));
  }
  return is_done;
}
