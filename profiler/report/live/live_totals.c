#include "profiler/report/live/live_totals.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/format/hash.h"
#include "profiler/model/bytes.h"
#include "profiler/report/analysis/hot_spots.h"

static uint64_t key_of(const struct profile *profile, const struct live_totals_entry *entry) {
  const struct profile_process *process = profile_process(profile, entry->process);
  uint64_t key =
      hash_add(hash_add(hash_add(0, process->run), process->pid), process->start_unix_us);
  if (entry->function == 0) {
    return key;
  }
  key = bytes_hash(key, profile_function_name(profile, entry->function));
  key = bytes_hash(key, profile_path(profile, profile_function(profile, entry->function)->file));
  return hash_add(hash_add(key, entry->line), (uint64_t)entry->kind * 2 + entry->is_idle);
}

static bool charge(struct live_totals *totals, const struct profile *profile,
                   struct live_totals_entry entry, enum report_metric metric, uint64_t amount) {
  uint64_t key = key_of(profile, &entry);
  uint32_t known_count = totals->keys.count;
  if (!array_reserve(&totals->entries, &totals->capacity, (size_t)known_count + 1, sizeof(entry))) {
    return false;
  }
  uint32_t id = intern_table_add(&totals->keys, &key, sizeof(key));
  if (id > known_count) {
    totals->entries[id - 1] = entry;
  }
  if (id != 0) {
    totals->entries[id - 1].amounts[metric] += amount;
  }
  return id != 0;
}

static bool add_lines(struct live_totals *totals, const struct analysis *analysis, uint32_t process,
                      enum report_metric metric) {
  const struct credit *credits = analysis->by_mode[analysis_credit_mode(analysis, process)].credits;
  struct stack_amount next;
  for (size_t position = 0; measure_next(profile_process(analysis->profile, process),
                                         report_metric_measure(metric), &position, &next);) {
    struct hot_spot spot = hot_spot_of(analysis, TOTALS_BY_LINE, &credits[next.stack]);
    struct live_totals_entry entry = {.process = process,
                                      .function = spot.function,
                                      .line = spot.line,
                                      .kind = spot.kind,
                                      .is_idle = credits[next.stack].is_idle};
    if (!charge(totals, analysis->profile, entry, metric, next.amount)) {
      return false;
    }
  }
  return true;
}

static bool add_process(struct live_totals *totals, const struct analysis *analysis, uint32_t id) {
  const struct profile_process *process = profile_process(analysis->profile, id);
  if (process->kind == PROCESS_KIND_SUPERVISOR || process->is_left_out) {
    return true;
  }
  bool is_done = charge(totals, analysis->profile, (struct live_totals_entry){.process = id},
                        REPORT_METRIC_CPU, process->time.cpu_us);
  for (enum report_metric metric = 0; is_done && metric < REPORT_METRIC_COUNT; metric++) {
    is_done = !analysis_counts_process(analysis, id) || add_lines(totals, analysis, id, metric);
  }
  return is_done;
}

bool live_totals_build(struct live_totals *totals, const struct analysis *analysis) {
  *totals = (struct live_totals){.elapsed_us = profile_elapsed_us(analysis->profile)};
  bool is_done = true;
  for (uint32_t id = 1; is_done && id <= analysis->profile->process_count; id++) {
    is_done =
        !process_is_chosen(id, analysis->options->process) || add_process(totals, analysis, id);
  }
  return is_done;
}

/* An amount can fall: time that was only inferred moves once its samples come. */
uint64_t live_totals_gain(const struct live_totals *totals, size_t index,
                          const struct live_totals *earlier, enum report_metric metric) {
  size_t key_size;
  const void *key = intern_table_key(&totals->keys, (uint32_t)index + 1, &key_size);
  uint32_t earlier_id = intern_table_find(&earlier->keys, key, key_size);
  uint64_t before = earlier_id != 0 ? earlier->entries[earlier_id - 1].amounts[metric] : 0;
  uint64_t now = totals->entries[index].amounts[metric];
  return now > before ? now - before : 0;
}

void live_totals_free(struct live_totals *totals) {
  intern_table_free(&totals->keys);
  free(totals->entries);
  *totals = (struct live_totals){0};
}
