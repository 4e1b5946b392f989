#include "profiler/report/analysis/label_totals.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

struct collector {
  const struct analysis *analysis;
  struct label_totals *totals;
  size_t capacity;
  uint32_t *positions; /* By text: 1 more than the index of that name's total, or 0. */
};

uint32_t label_totals_name(const struct profile *profile, uint32_t label) {
  return profile_function(profile, profile_stack(profile, label)->function)->name;
}

static bool add_amount(struct collector *collector, uint32_t label, enum measure measure,
                       uint64_t amount) {
  const struct profile *profile = collector->analysis->profile;
  struct label_totals *totals = collector->totals;
  for (; label != 0; label = label_outer(profile, label)) {
    uint32_t name = label_totals_name(profile, label);
    uint32_t *position = &collector->positions[name];
    if (*position == 0) {
      if (!array_reserve(&totals->items, &collector->capacity, totals->count + 1,
                         sizeof(*totals->items))) {
        return false;
      }
      totals->items[totals->count++] =
          (struct label_total){.name = name, .kind = label_kind_of(profile, label)};
      *position = (uint32_t)totals->count;
    }
    totals->items[*position - 1].of[measure] += amount;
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
  uint32_t name = label_totals_name(collector->analysis->profile, label);
  return &collector->totals->items[collector->positions[name] - 1];
}

static void add_own_wall(struct collector *collector, uint32_t id) {
  const struct analysis *analysis = collector->analysis;
  const struct profile *profile = analysis->profile;
  uint32_t inherited = profile_process(profile, id)->label;
  const struct credit *credits = analysis->by_mode[analysis_credit_mode(analysis, id)].credits;
  struct stack_amount next;
  for (size_t position = 0; analysis_next(analysis, id, MEASURE_WALL, &position, &next);) {
    for (uint32_t label = credits[next.stack].is_in_native_thread ? 0 : next.label;
         label != 0 && label != inherited; label = label_outer(profile, label)) {
      total_of(collector, label)->own_wall_us += next.amount;
    }
  }
}

/* A request also lasts while its task is suspended. */
static void add_request_awaits(struct collector *collector, uint32_t id) {
  const struct profile *profile = collector->analysis->profile;
  struct stack_amount next;
  for (size_t position = 0;
       analysis_next(collector->analysis, id, MEASURE_AWAIT, &position, &next);) {
    for (uint32_t label = next.label; label != 0; label = label_outer(profile, label)) {
      struct label_total *total = total_of(collector, label);
      total->own_wall_us += total->kind == LABEL_KIND_REQUEST ? next.amount : 0;
    }
  }
}

static uint64_t rank_of(const struct label_total *total, enum measure measure) {
  return measure_is_threads_time(measure) ? total->own_wall_us : total->of[measure];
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
      .positions = calloc((size_t)profile->texts.count + 1, sizeof(*collector.positions)),
  };
  bool is_done = collector.positions != NULL;
  for (uint32_t id = 1; is_done && id <= profile->process_count; id++) {
    if (process_is_chosen(id, analysis->options->process)) {
      is_done = add_process(&collector, profile_process(profile, id));
    }
  }
  for (uint32_t id = 1; is_done && totals->count > 0 && id <= profile->process_count; id++) {
    if (analysis_counts_stacks(analysis, id)) {
      add_own_wall(&collector, id);
      add_request_awaits(&collector, id);
    }
  }
  if (totals->count > 0) {
    rank_totals(totals, analysis->measure);
  }
  free(collector.positions);
  return is_done;
}
