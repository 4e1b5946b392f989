#include "profiler/report/analysis/label_totals.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/report/analysis/hot_spots.h"

struct line_key {
  uint32_t name;
  uint32_t function;
  uint32_t line;
};

struct tally {
  uint32_t position; /* 1 more than the index of the name's total, or 0. */
  uint64_t most;     /* What its hottest line has so far. */
};

struct collector {
  const struct analysis *analysis;
  struct label_totals *totals;
  size_t capacity;
  struct tally *tallies; /* By text. */
  struct intern_table line_keys;
  uint64_t *line_amounts; /* By line key, less 1. */
  size_t line_capacity;
};

static uint32_t name_of(const struct profile *profile, uint32_t label) {
  return profile_function(profile, profile_stack(profile, label)->function)->name;
}

static bool add_amount(struct collector *collector, uint32_t label, enum measure measure,
                       uint64_t amount) {
  const struct profile *profile = collector->analysis->profile;
  struct label_totals *totals = collector->totals;
  for (; label != 0; label = label_outer(profile, label)) {
    uint32_t name = name_of(profile, label);
    struct tally *tally = &collector->tallies[name];
    if (tally->position == 0) {
      if (!array_reserve(&totals->items, &collector->capacity, totals->count + 1,
                         sizeof(*totals->items))) {
        return false;
      }
      totals->items[totals->count++] =
          (struct label_total){.name = name, .kind = label_kind_of(profile_text(profile, name))};
      tally->position = (uint32_t)totals->count;
    }
    totals->items[tally->position - 1].of[measure] += amount;
  }
  return true;
}

static bool add_process(struct collector *collector, const struct profile_process *process) {
  if (process->kind != PROCESS_KIND_PROFILED) {
    return add_amount(collector, process->label, MEASURE_CPU, process->time.cpu_us);
  }
  for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
    struct stack_amount next;
    for (size_t position = 0;
         totals_measure_is_whole(measure) && measure_next(process, measure, &position, &next);) {
      if (!add_amount(collector, next.label, measure, next.amount)) {
        return false;
      }
    }
  }
  return true;
}

/* Of a label that some amount was added to. */
static struct label_total *total_of(const struct collector *collector, uint32_t label) {
  uint32_t name = name_of(collector->analysis->profile, label);
  return &collector->totals->items[collector->tallies[name].position - 1];
}

static void add_own_wall(struct collector *collector, uint32_t id) {
  const struct analysis *analysis = collector->analysis;
  const struct profile *profile = analysis->profile;
  uint32_t inherited = profile_process(profile, id)->label;
  const struct credit *credits = analysis->contexts[analysis_context(analysis, id)].credits;
  struct stack_amount next;
  for (size_t position = 0; analysis_next(analysis, id, MEASURE_WALL, &position, &next);) {
    for (uint32_t label = credits[next.stack].is_in_native_thread ? 0 : next.label;
         label != 0 && label != inherited; label = label_outer(profile, label)) {
      total_of(collector, label)->own_wall_us += next.amount;
    }
  }
}

/* A label that mostly waits is explained by where it waits. */
static enum measure telling_measure(const struct label_total *total, enum measure measure) {
  if (measure != MEASURE_CPU && measure != MEASURE_WALL) {
    return measure;
  }
  if (total->of[MEASURE_CPU] >= total->own_wall_us / 2) {
    return MEASURE_CPU;
  }
  return total->of[MEASURE_AWAIT] >= total->own_wall_us / 2 ? MEASURE_AWAIT : MEASURE_WALL;
}

static bool add_to_line(struct collector *collector, struct label_total *total,
                        const struct hot_spot *spot, uint64_t amount) {
  struct line_key key = {total->name, spot->function, spot->line};
  uint32_t known_count = collector->line_keys.count;
  uint32_t id = intern_table_add(&collector->line_keys, &key, sizeof(key));
  if (id == 0 || !array_reserve(&collector->line_amounts, &collector->line_capacity, id,
                                sizeof(*collector->line_amounts))) {
    return false;
  }
  uint64_t *sum = &collector->line_amounts[id - 1];
  *sum = id > known_count ? amount : *sum + amount;
  struct tally *tally = &collector->tallies[total->name];
  if (*sum > tally->most) {
    tally->most = *sum;
    total->function = spot->function;
    total->line = spot->line;
  }
  return true;
}

static bool add_lines(struct collector *collector, uint32_t id, enum measure measure) {
  const struct analysis *analysis = collector->analysis;
  const struct credit *credits = analysis->contexts[analysis_context(analysis, id)].credits;
  struct stack_amount next;
  for (size_t position = 0; analysis_next(analysis, id, measure, &position, &next);) {
    for (uint32_t label = next.label; label != 0; label = label_outer(analysis->profile, label)) {
      struct label_total *total = total_of(collector, label);
      if (telling_measure(total, analysis->measure) != measure) {
        continue;
      }
      struct hot_spot spot = hot_spot_of(analysis, TOTALS_BY_LINE, &credits[next.stack]);
      if (spot.line != 0 && spot.kind != OWNER_IMPORT &&
          !add_to_line(collector, total, &spot, next.amount)) {
        return false;
      }
    }
  }
  return true;
}

static bool is_counted(const struct analysis *analysis, uint32_t id) {
  return profile_process(analysis->profile, id)->kind == PROCESS_KIND_PROFILED &&
         analysis_counts_process(analysis, id);
}

static bool explain_totals(struct collector *collector) {
  const struct analysis *analysis = collector->analysis;
  for (uint32_t id = 1; id <= analysis->profile->process_count; id++) {
    if (is_counted(analysis, id)) {
      add_own_wall(collector, id);
    }
  }
  bool is_time = analysis->measure == MEASURE_CPU || analysis->measure == MEASURE_WALL;
  bool is_done = true;
  for (uint32_t id = 1; is_done && id <= analysis->profile->process_count; id++) {
    if (is_counted(analysis, id) && is_time) {
      is_done = add_lines(collector, id, MEASURE_CPU) && add_lines(collector, id, MEASURE_WALL) &&
                add_lines(collector, id, MEASURE_AWAIT);
    } else if (is_counted(analysis, id)) {
      is_done = add_lines(collector, id, analysis->measure);
    }
  }
  return is_done;
}

static uint64_t rank_of(const struct label_total *total, enum measure measure) {
  return measure == MEASURE_CPU || measure == MEASURE_WALL ? total->own_wall_us
                                                           : total->of[measure];
}

static int compare_totals(const void *left, const void *right) {
  const struct label_total *a = left;
  const struct label_total *b = right;
  if (a->rank != b->rank) {
    return a->rank > b->rank ? -1 : 1;
  }
  return (a->name > b->name) - (a->name < b->name);
}

static void rank_totals(struct label_totals *totals, enum measure measure) {
  for (size_t i = 0; i < totals->count; i++) {
    totals->items[i].rank = rank_of(&totals->items[i], measure);
  }
  qsort(totals->items, totals->count, sizeof(*totals->items), compare_totals);
}

bool label_totals_find(const struct analysis *analysis, struct label_totals *totals) {
  const struct profile *profile = analysis->profile;
  *totals = (struct label_totals){0};
  struct collector collector = {
      .analysis = analysis,
      .totals = totals,
      .tallies = calloc((size_t)profile->texts.count + 1, sizeof(*collector.tallies)),
  };
  bool is_done = collector.tallies != NULL;
  for (uint32_t id = 1; is_done && id <= profile->process_count; id++) {
    if (process_is_chosen(id, analysis->options->process)) {
      is_done = add_process(&collector, profile_process(profile, id));
    }
  }
  if (is_done && totals->count > 0) {
    is_done = explain_totals(&collector);
    rank_totals(totals, analysis->measure);
  }
  free(collector.tallies);
  free(collector.line_amounts);
  intern_table_free(&collector.line_keys);
  return is_done;
}
