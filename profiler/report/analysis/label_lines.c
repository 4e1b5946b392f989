#include "profiler/report/analysis/label_lines.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/report/analysis/hot_spots.h"

enum {
  LARGE_SHARE_DIVISOR = 3
};

/* A label that mostly waits is explained by where it waits, also if that is for a program that is
 * not profiled. */
enum account_kind {
  ACCOUNT_OWN, /* Time spent running or ready to, or else the report's measure. */
  ACCOUNT_AWAIT,
  ACCOUNT_WALL,
  ACCOUNT_KIND_COUNT,
};

enum line_end {
  LINE_INNERMOST,
  LINE_OUTERMOST,
  LINE_END_COUNT,
};

struct line_key {
  uint32_t account;
  uint32_t end;
  uint32_t function;
  uint32_t line;
};

struct account {
  uint64_t amount; /* In tasks. */
  struct line_key best[LINE_END_COUNT];
  uint64_t best_amounts[LINE_END_COUNT];
};

struct finder {
  const struct analysis *analysis;
  uint32_t *positions;      /* By text: 1 more than the index of a total to explain, or 0. */
  struct account *accounts; /* One of each kind for each total. */
  struct intern_table keys;
  uint64_t *sums; /* By key, less 1. */
  size_t sum_capacity;
};

static bool add_to_line(struct finder *finder, uint32_t account, enum line_end end,
                        const struct credit *credit, uint64_t amount) {
  struct hot_spot spot = hot_spot_of(finder->analysis, TOTALS_BY_LINE, credit);
  struct line_key key = {account, end, spot.function, spot.line};
  uint32_t known_count = finder->keys.count;
  uint32_t id = intern_table_add(&finder->keys, &key, sizeof(key));
  if (id == 0 || !array_reserve(&finder->sums, &finder->sum_capacity, id, sizeof(*finder->sums))) {
    return false;
  }
  uint64_t sum = id > known_count ? amount : finder->sums[id - 1] + amount;
  finder->sums[id - 1] = sum;
  if (key.line != 0 && sum > finder->accounts[account].best_amounts[end]) {
    finder->accounts[account].best[end] = key;
    finder->accounts[account].best_amounts[end] = sum;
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

static bool add_stack(struct finder *finder, const struct credit *credits, uint32_t account,
                      struct stack_amount item) {
  const struct profile *profile = finder->analysis->profile;
  const struct credit *credit = &credits[item.stack];
  if (credit->owner_kind < OWNER_LIBRARY ||
      profile_function(profile, profile_stack(profile, credit->owner)->function)->file == 0) {
    return true;
  }
  finder->accounts[account].amount += item.amount;
  return add_to_line(finder, account, LINE_INNERMOST, credit, item.amount) &&
         add_to_line(finder, account, LINE_OUTERMOST, find_outermost(profile, credits, credit),
                     item.amount);
}

static bool add_measure(struct finder *finder, uint32_t id, enum measure measure,
                        enum account_kind kind) {
  const struct analysis *analysis = finder->analysis;
  const struct profile *profile = analysis->profile;
  const struct credit *credits = analysis->by_mode[analysis_credit_mode(analysis, id)].credits;
  struct stack_amount next;
  for (size_t position = 0; analysis_next(analysis, id, measure, &position, &next);) {
    for (uint32_t label = next.label; label != 0; label = label_outer(profile, label)) {
      uint32_t found = finder->positions[label_totals_name(profile, label)];
      if (found != 0 &&
          !add_stack(finder, credits, (found - 1) * ACCOUNT_KIND_COUNT + kind, next)) {
        return false;
      }
    }
  }
  return true;
}

static bool add_process(struct finder *finder, uint32_t id) {
  enum measure measure = finder->analysis->measure;
  if (!measure_is_threads_time(measure)) {
    return add_measure(finder, id, measure, ACCOUNT_OWN);
  }
  return add_measure(finder, id, MEASURE_CPU, ACCOUNT_OWN) &&
         add_measure(finder, id, MEASURE_CORE_WAIT, ACCOUNT_OWN) &&
         add_measure(finder, id, MEASURE_AWAIT, ACCOUNT_AWAIT) &&
         add_measure(finder, id, MEASURE_WALL, ACCOUNT_WALL);
}

static void choose_line(const struct analysis *analysis, const struct account *accounts,
                        struct label_total *total) {
  const struct account *account = accounts;
  while (measure_is_threads_time(analysis->measure) && account < accounts + ACCOUNT_WALL &&
         account->amount <= total->own_wall_us / 2) {
    account++;
  }
  bool is_spread = account->best_amounts[LINE_INNERMOST] < account->amount / LARGE_SHARE_DIVISOR;
  bool has_own_frame = total->kind >= LABEL_KIND_TEST && total->kind != LABEL_KIND_COLLECTION &&
                       !analysis->options->shows_all_frames;
  struct line_key best =
      account->best[is_spread && has_own_frame ? LINE_OUTERMOST : LINE_INNERMOST];
  total->function = best.function;
  total->line = best.line;
}

static bool find(struct finder *finder, struct label_totals *totals, size_t most) {
  const struct analysis *analysis = finder->analysis;
  size_t counts[LABEL_KIND_COLLECTION + 1] = {0};
  for (uint32_t i = 0; i < totals->count; i++) {
    if (counts[totals->items[i].kind]++ < most) {
      finder->positions[totals->items[i].name] = i + 1;
    }
  }
  for (uint32_t id = 1; id <= analysis->profile->process_count; id++) {
    if (analysis_counts_stacks(analysis, id) && !add_process(finder, id)) {
      return false;
    }
  }
  for (size_t i = 0; i < totals->count; i++) {
    choose_line(analysis, &finder->accounts[i * ACCOUNT_KIND_COUNT], &totals->items[i]);
  }
  return true;
}

bool label_lines_find(const struct analysis *analysis, struct label_totals *totals, size_t most) {
  if (totals->count == 0) {
    return true;
  }
  struct finder finder = {
      .analysis = analysis,
      .positions = calloc((size_t)analysis->profile->texts.count + 1, sizeof(*finder.positions)),
      .accounts = calloc(totals->count * ACCOUNT_KIND_COUNT, sizeof(*finder.accounts)),
  };
  bool is_done = finder.positions != NULL && finder.accounts != NULL && find(&finder, totals, most);
  free(finder.positions);
  free(finder.accounts);
  free(finder.sums);
  intern_table_free(&finder.keys);
  return is_done;
}
