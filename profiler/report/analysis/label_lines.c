#include "profiler/report/analysis/label_lines.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

#define LARGE_SHARE 0.4

struct line_key {
  uint32_t label; /* An index into the totals. */
  uint32_t function;
  uint32_t line;
};

struct line_sum {
  uint64_t amount;
  double weighted_height; /* Each amount, times the frames between this line and the innermost. */
  uint64_t visit;         /* The last that added to it, so that recursion counts once. */
};

struct explained_label {
  enum measure measure;
  uint64_t amount;
  const struct line_sum *best;
};

struct finder {
  const struct analysis *analysis;
  struct label_totals *totals;
  uint32_t *positions;            /* By text: 1 more than the index of a total to explain, or 0. */
  struct explained_label *labels; /* Beside the totals. */
  struct intern_table keys;
  struct line_sum *sums; /* By key, less 1. */
  size_t sum_capacity;
  uint64_t visit;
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

static bool add_to_line(struct finder *finder, struct line_key key, uint64_t amount,
                        size_t height) {
  uint32_t known_count = finder->keys.count;
  uint32_t id = intern_table_add(&finder->keys, &key, sizeof(key));
  if (id == 0 || !array_reserve(&finder->sums, &finder->sum_capacity, id, sizeof(*finder->sums))) {
    return false;
  }
  struct line_sum *sum = &finder->sums[id - 1];
  if (id > known_count) {
    *sum = (struct line_sum){0};
  }
  if (sum->visit != finder->visit) {
    sum->visit = finder->visit;
    sum->amount += amount;
    sum->weighted_height += (double)amount * (double)height;
  }
  return true;
}

/* Only frames that could take the credit count, and of a stack with the user's code only that. */
static bool add_stack(struct finder *finder, const struct credit *credits, uint32_t label,
                      struct stack_amount item) {
  const struct profile *profile = finder->analysis->profile;
  const struct credit *credit = &credits[item.stack];
  enum owner_kind kind = credit->owner_kind;
  finder->labels[label].amount += item.amount;
  finder->visit++;
  for (size_t height = 0; kind >= OWNER_LIBRARY && credit->owner_kind >= kind;) {
    const struct profile_stack *frame = profile_stack(profile, credit->owner);
    struct line_key key = {label, frame->function, frame->line};
    if (frame->line != 0 && !add_to_line(finder, key, item.amount, height++)) {
      return false;
    }
    credit = &credits[frame->parent];
  }
  return true;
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

static bool explains_better(const struct line_sum *line, const struct explained_label *label) {
  const struct line_sum *best = label->best;
  if (best == NULL) {
    return true;
  }
  double least = (double)label->amount * LARGE_SHARE;
  double height = line->weighted_height / (double)line->amount;
  double best_height = best->weighted_height / (double)best->amount;
  bool are_large = (double)line->amount >= least && (double)best->amount >= least;
  if ((are_large || line->amount == best->amount) && height != best_height) {
    return height < best_height;
  }
  return line->amount > best->amount;
}

static void choose_lines(struct finder *finder) {
  for (uint32_t id = 1; id <= finder->keys.count; id++) {
    const struct line_key *key = intern_table_key(&finder->keys, id, NULL);
    if (explains_better(&finder->sums[id - 1], &finder->labels[key->label])) {
      finder->labels[key->label].best = &finder->sums[id - 1];
      finder->totals->items[key->label].function = key->function;
      finder->totals->items[key->label].line = key->line;
    }
  }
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
  choose_lines(finder);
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
