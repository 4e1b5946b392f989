/* Decides what is worth a row of the summary. */
#include <stdlib.h>

#include "profiler/report/analysis/label_lines.h"
#include "profiler/report/prediction/path_rows.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/summary.h"

enum {
  HOT_SHARE_DIVISOR = 100,
  HELD_SHARE_DIVISOR = 50,
  CALL_SHARE_DIVISOR = 10,
  SAME_CALL_PERCENT = 75,
  PATH_SHARE_DIVISOR = 20,
  LEAST_OFF_PATH_US = 100000,
};

typedef bool spot_test(const struct summary *summary, const struct hot_spot *spot);

/* Which line of a library's module was being imported is of no use to anyone. */
static bool has_line(const struct hot_spot *spot) {
  return spot->kind == OWNER_COMPILED_TASK || (spot->line != 0 && spot->kind != OWNER_IMPORT);
}

static bool is_hot(const struct summary *summary, const struct hot_spot *spot) {
  const struct analysis *analysis = summary->analysis;
  return spot->amount >= phrase_least_amount(analysis, analysis->measure, HOT_SHARE_DIVISOR);
}

static bool is_hot_line(const struct summary *summary, const struct hot_spot *spot) {
  return has_line(spot) && is_hot(summary, spot);
}

static uint64_t least_wait_us(const struct summary *summary) {
  return summary->analysis->recorded_us / (summary->mostly_waits ? 20 : 5);
}

static bool is_contended(const struct summary *summary, const struct hot_spot *spot) {
  return has_line(spot) &&
         line_causes_contended_us(&summary->causes, spot) > least_wait_us(summary);
}

/* On a busy machine every line waits for a core. A line is listed as waiting only if others are in
 * its way, or it waits for the GIL, or does little but wait, though a library call, such as a
 * download, may mix some work with its waiting. */
static bool is_long_wait(const struct summary *summary, const struct hot_spot *spot) {
  uint64_t least_us = least_wait_us(summary);
  bool may_also_work = summary->mostly_waits && spot->call_amount > spot->amount / 2;
  uint64_t most_cpu_us = spot->amount / (may_also_work ? 3 : 9);
  const uint64_t *of = spot->amounts.of;
  return is_contended(summary, spot) ||
         (has_line(spot) && !spot->is_background && spot->kind != OWNER_PLUMBING &&
          spot->amount > least_us + of[MEASURE_CORE_WAIT] &&
          (of[MEASURE_CPU] < most_cpu_us || of[MEASURE_GIL_WAIT] > least_us));
}

static bool is_holder(const struct summary *summary, const struct hot_spot *spot) {
  return has_line(spot) && spot->amount >= PHRASE_NOTABLE_BYTES &&
         spot->amount >= phrase_least_amount(summary->analysis, MEASURE_PEAK, HELD_SHARE_DIVISOR);
}

static bool is_leak(const struct summary *summary, const struct hot_spot *spot) {
  (void)summary;
  return spot->amounts.leak_bytes_per_s > 0;
}

static void keep_wanted(const struct summary *summary, spot_test *is_wanted,
                        struct hot_spots *spots) {
  size_t count = 0;
  for (size_t i = 0; i < spots->count; i++) {
    if (is_wanted(summary, &spots->items[i])) {
      spots->items[count++] = spots->items[i];
    }
  }
  spots->count = count;
  hot_spots_keep(spots, SUMMARY_MAX_ROWS);
}

/* Whether a row of the hottest lines names the call, with about as much. */
static bool is_call_named(const struct hot_spots *spots, const struct library_call *call) {
  for (size_t i = 0; i < spots->count; i++) {
    const struct hot_spot *spot = &spots->items[i];
    uint64_t least = call->amount / 100 * SAME_CALL_PERCENT;
    if ((spot->function == call->function && spot->amount >= least) ||
        (spot->call == call->function && spot->call_amount >= least)) {
      return true;
    }
  }
  return false;
}

/* The list is shown only if it says something new. */
static void drop_evident_calls(struct summary *summary) {
  struct library_calls *calls = &summary->calls;
  for (size_t i = 0; i < calls->count; i++) {
    if (!is_call_named(&summary->lines, &calls->items[i])) {
      return;
    }
  }
  calls->count = 0;
}

static bool find_spots(struct summary *summary) {
  const struct analysis *analysis = summary->analysis;
  enum measure measure = analysis->measure;
  bool shows_holders = !measure_is_in_bytes(measure) && analysis->sums.of[MEASURE_PEAK] > 0;
  return hot_spots_find(analysis, TOTALS_BY_FUNCTION, measure, &summary->functions) &&
         hot_spots_find(analysis, TOTALS_BY_LINE, measure, &summary->lines) &&
         library_calls_find(analysis, phrase_least_amount(analysis, measure, CALL_SHARE_DIVISOR),
                            &summary->calls) &&
         (measure != MEASURE_CPU || hot_spots_find_waits(analysis, &summary->waits)) &&
         (!measure_is_threads_time(measure) ||
          line_causes_find(analysis, CAUSES_MERGED, &summary->causes)) &&
         (!shows_holders ||
          hot_spots_find(analysis, TOTALS_BY_LINE, MEASURE_PEAK, &summary->holders)) &&
         (analysis->sums.leak_bytes_per_s == 0 ||
          hot_spots_find(analysis, TOTALS_BY_LINE, MEASURE_LIVE, &summary->leaks));
}

/* Only a function with a good share of the CPU time of a parallel run is worth the remark. False if
 * memory ran out. */
static bool check_path(struct summary *summary) {
  const struct analysis *analysis = summary->analysis;
  const struct hot_spot *hottest = summary->functions.items;
  if (analysis->measure != MEASURE_CPU || summary->functions.count == 0 ||
      hottest->kind != OWNER_USER || analysis->profile->is_folded ||
      analysis->profile->waits.count + analysis->profile->tasks.count == 0 ||
      hottest->amount < analysis->totals.elapsed_us / CALL_SHARE_DIVISOR ||
      hottest->amount < LEAST_OFF_PATH_US) {
    return true;
  }
  struct path_rows rows;
  bool is_done = path_rows_find(analysis, TOTALS_BY_FUNCTION, &rows);
  uint64_t on_path_us = 0;
  for (size_t i = 0; i < rows.count; i++) {
    on_path_us += rows.items[i].function == hottest->function ? rows.items[i].time_us : 0;
  }
  summary->is_hottest_off_path = rows.count > 0 &&
                                 on_path_us < analysis->totals.elapsed_us / PATH_SHARE_DIVISOR &&
                                 on_path_us < hottest->amount / CALL_SHARE_DIVISOR;
  free(rows.items);
  return is_done;
}

bool summary_gather(struct summary *summary, const struct analysis *analysis) {
  uint64_t runnable_us = analysis->totals.time.cpu_us + analysis->sums.of[MEASURE_CORE_WAIT];
  *summary = (struct summary){
      .analysis = analysis,
      .mostly_waits = runnable_us < analysis->recorded_us / 2,
  };
  for (size_t i = 0; i < analysis->group_count; i++) {
    summary->working_group_count += analysis->groups[i].is_set_aside ? 0 : 1;
  }
  if (!find_spots(summary) || !label_totals_find(analysis, &summary->labels) ||
      !label_lines_find(analysis, &summary->labels, SUMMARY_MAX_ROWS)) {
    return false;
  }
  keep_wanted(summary, is_hot, &summary->functions);
  keep_wanted(summary, is_hot_line, &summary->lines);
  drop_evident_calls(summary);
  keep_wanted(summary, is_long_wait, &summary->waits);
  for (size_t i = 0; i < summary->waits.count; i++) {
    summary->has_contention |= is_contended(summary, &summary->waits.items[i]);
  }
  keep_wanted(summary, is_holder, &summary->holders);
  keep_wanted(summary, is_leak, &summary->leaks);
  return measure_is_in_bytes(analysis->measure)
             ? hangs_find(analysis, &summary->findings.hangs)
             : check_path(summary) && findings_find_for_report(analysis, &summary->findings);
}

void summary_free(struct summary *summary) {
  findings_free(&summary->findings);
  free(summary->labels.items);
  free(summary->functions.items);
  free(summary->lines.items);
  free(summary->waits.items);
  line_causes_free(&summary->causes);
  free(summary->holders.items);
  free(summary->leaks.items);
}
