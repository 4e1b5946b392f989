#include "profiler/report/analysis/label_lines.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/report/analysis/hot_spots.h"

enum {
  LARGE_SHARE_DIVISOR = 3
};

enum line_end {
  LINE_INNERMOST,
  LINE_OUTERMOST,
  LINE_END_COUNT,
};

struct line_key {
  uint32_t label; /* An index into the totals. */
  uint32_t end;
  uint32_t function;
  uint32_t line;
};

struct explained_label {
  enum measure measure;
  uint64_t amount;
  struct line_key best[LINE_END_COUNT];
  uint64_t best_amounts[LINE_END_COUNT];
};

struct finder {
  const struct analysis *analysis;
  struct label_totals *totals;
  uint32_t *positions;            /* By text: 1 more than the index of a total to explain, or 0. */
  struct explained_label *labels; /* Beside the totals. */
  struct intern_table keys;
  uint64_t *sums; /* By key, less 1. */
  size_t sum_capacity;
};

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

static bool add_to_line(struct finder *finder, uint32_t label, enum line_end end,
                        const struct credit *credit, uint64_t amount) {
  struct hot_spot spot = hot_spot_of(finder->analysis, TOTALS_BY_LINE, credit);
  struct line_key key = {label, end, spot.function, spot.line};
  uint32_t known_count = finder->keys.count;
  uint32_t id = intern_table_add(&finder->keys, &key, sizeof(key));
  if (id == 0 || !array_reserve(&finder->sums, &finder->sum_capacity, id, sizeof(*finder->sums))) {
    return false;
  }
  uint64_t sum = id > known_count ? amount : finder->sums[id - 1] + amount;
  finder->sums[id - 1] = sum;
  struct explained_label *explained = &finder->labels[label];
  if (key.line != 0 && sum > explained->best_amounts[end]) {
    explained->best[end] = key;
    explained->best_amounts[end] = sum;
  }
  return true;
}

/* Of the user's code if the stack has any, and else of its task. */
static const struct credit *find_outermost(const struct profile *profile,
                                           const struct credit *credits,
                                           const struct credit *credit) {
  for (;;) {
    const struct credit *outer = &credits[profile_stack(profile, credit->owner)->parent];
    if (outer->owner_kind < credit->owner_kind) {
      return credit;
    }
    credit = outer;
  }
}

static bool add_stack(struct finder *finder, const struct credit *credits, uint32_t label,
                      struct stack_amount item) {
  const struct credit *credit = &credits[item.stack];
  finder->labels[label].amount += item.amount;
  if (credit->owner_kind < OWNER_LIBRARY) {
    return true;
  }
  const struct credit *outermost = find_outermost(finder->analysis->profile, credits, credit);
  return add_to_line(finder, label, LINE_INNERMOST, credit, item.amount) &&
         add_to_line(finder, label, LINE_OUTERMOST, outermost, item.amount);
}

static bool add_process(struct finder *finder, uint32_t id, enum measure measure) {
  const struct analysis *analysis = finder->analysis;
  const struct profile *profile = analysis->profile;
  const struct credit *credits = analysis->contexts[analysis_context(analysis, id)].credits;
  struct stack_amount next;
  for (size_t position = 0; analysis_next(analysis, id, measure, &position, &next);) {
    for (uint32_t label = next.label; label != 0; label = label_outer(profile, label)) {
      uint32_t found = finder->positions[label_totals_name(profile, label)];
      if (found != 0 && finder->labels[found - 1].measure == measure &&
          !add_stack(finder, credits, found - 1, next)) {
        return false;
      }
    }
  }
  return true;
}

static void choose_line(const struct finder *finder, const struct explained_label *label,
                        struct label_total *total) {
  bool is_spread = label->best_amounts[LINE_INNERMOST] < label->amount / LARGE_SHARE_DIVISOR;
  bool has_own_frame = total->kind != LABEL_KIND_OWN && total->kind != LABEL_KIND_COLLECTION &&
                       !finder->analysis->options->shows_all_frames;
  struct line_key best = label->best[is_spread && has_own_frame ? LINE_OUTERMOST : LINE_INNERMOST];
  total->function = best.function;
  total->line = best.line;
}

static bool find(struct finder *finder, size_t most) {
  const struct analysis *analysis = finder->analysis;
  size_t counts[LABEL_KIND_COLLECTION + 1] = {0};
  bool is_needed[MEASURE_COUNT] = {0};
  for (uint32_t i = 0; i < finder->totals->count; i++) {
    const struct label_total *total = &finder->totals->items[i];
    if (counts[total->kind]++ < most) {
      finder->positions[total->name] = i + 1;
      finder->labels[i].measure = telling_measure(total, analysis->measure);
      is_needed[finder->labels[i].measure] = true;
    }
  }
  for (uint32_t id = 1; id <= analysis->profile->process_count; id++) {
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
      if (is_needed[measure] && analysis_counts_stacks(analysis, id) &&
          !add_process(finder, id, measure)) {
        return false;
      }
    }
  }
  for (size_t i = 0; i < finder->totals->count; i++) {
    choose_line(finder, &finder->labels[i], &finder->totals->items[i]);
  }
  return true;
}

bool label_lines_find(const struct analysis *analysis, struct label_totals *totals, size_t most) {
  struct finder finder = {
      .analysis = analysis,
      .totals = totals,
      .positions = calloc((size_t)analysis->profile->texts.count + 1, sizeof(*finder.positions)),
      .labels = calloc(totals->count + 1, sizeof(*finder.labels)),
  };
  bool is_done = finder.positions != NULL && finder.labels != NULL && find(&finder, most);
  free(finder.positions);
  free(finder.labels);
  free(finder.sums);
  intern_table_free(&finder.keys);
  return is_done;
}
