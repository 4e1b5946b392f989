#include "profiler/report/text/cause_phrases.h"

#include <limits.h>

#include "profiler/model/bytes.h"
#include "profiler/report/analysis/wait_wording.h"
#include "profiler/report/text/phrases.h"

enum {
  NEARLY_ALL_DIVISOR = 10, /* The rest is less than the whole over this. */
  NOTABLE_DIVISOR = 50,    /* Of the elapsed time. */
};

/* Text tells stopped time apart from other blocked time. */
static uint64_t shown_us(const struct hot_spot *line, enum measure measure) {
  const uint64_t *of = line->amounts.of;
  return of[measure] - (measure == MEASURE_BLOCKED ? of[MEASURE_STOPPED] : 0);
}

static bool is_nearly_all(uint64_t part, uint64_t whole) {
  return part >= whole - whole / NEARLY_ALL_DIVISOR;
}

/* NULL where the cause would say nothing new. */
static const struct line_cause *find_cause(const struct analysis *analysis,
                                           const struct line_causes *causes,
                                           const struct hot_spot *line, enum measure measure) {
  const struct line_cause *found = measure == MEASURE_BLOCKED || measure == MEASURE_GIL_WAIT
                                       ? line_causes_main(causes, line, measure)
                                       : NULL;
  if (found == NULL || (found->cause.kind == TARGET_GIL && found->cause.party_count == 0)) {
    return NULL;
  }
  uint32_t file = profile_function(analysis->profile, line->function)->file;
  struct record_bytes source = profile_source_line(analysis->profile, file, line->line);
  return found->cause.kind == TARGET_SLEEP && bytes_contain(source, "sleep(") ? NULL : found;
}

void phrase_line_cause(struct buffer *text, const struct analysis *analysis,
                       const struct line_causes *causes, const struct hot_spot *line) {
  const uint64_t *of = line->amounts.of;
  enum measure measure =
      of[MEASURE_GIL_WAIT] > of[MEASURE_BLOCKED] ? MEASURE_GIL_WAIT : MEASURE_BLOCKED;
  const struct line_cause *found = find_cause(analysis, causes, line, measure);
  /* A busy machine adds a wait for a core to every wake-up. */
  uint64_t whole_us = of[MEASURE_BLOCKED] + of[MEASURE_GIL_WAIT] + of[MEASURE_AWAIT];
  if (found == NULL || found->waited_us <= whole_us / 2) {
    return;
  }
  if (!is_nearly_all(found->waited_us, whole_us)) {
    phrase_share(text, found->waited_us, whole_us);
    buffer_add_text(text, " ");
  }
  word_wait_cause(text, analysis, &found->cause);
}

uint64_t phrase_least_wait_us(const struct analysis *analysis) {
  return phrase_least_amount(analysis, MEASURE_WALL, UINT_MAX) +
         analysis->recorded_us / NOTABLE_DIVISOR;
}

void phrase_line_waits(struct buffer *text, const struct analysis *analysis,
                       const struct line_causes *causes, const struct hot_spot *line,
                       uint64_t least_us) {
  static const struct {
    enum measure measure;
    const char *words; /* They follow its amount. */
  } clauses[] = {
      {MEASURE_AWAIT, " in await"},       {MEASURE_BLOCKED, " blocked"},
      {MEASURE_STOPPED, " stopped"},      {MEASURE_GIL_WAIT, " for the GIL"},
      {MEASURE_CORE_WAIT, " for a core"},
  };
  const char *separator = "waited ";
  for (size_t i = 0; i < sizeof(clauses) / sizeof(*clauses); i++) {
    uint64_t waited_us = shown_us(line, clauses[i].measure);
    if (waited_us < least_us || line->amounts.waited_us < least_us) {
      continue;
    }
    buffer_add_text(text, separator);
    phrase_time(text, analysis, waited_us);
    const struct line_cause *found = find_cause(analysis, causes, line, clauses[i].measure);
    separator = found != NULL ? "; " : ", ";
    if (found == NULL) {
      buffer_add_text(text, clauses[i].words);
      continue;
    }
    if (!is_nearly_all(found->waited_us, waited_us)) {
      buffer_format(text, "%s, ", clauses[i].words);
      phrase_share(text, found->waited_us, waited_us);
      buffer_add_text(text, " of it");
    }
    buffer_add_text(text, " ");
    word_wait_cause(text, analysis, &found->cause);
  }
}
