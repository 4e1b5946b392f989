/* The comparison for scripts: every function of either profile, with nothing folded. */
#include <stdlib.h>

#include "profiler/model/loss.h"
#include "profiler/model/totals.h"
#include "profiler/report/diff/diff.h"
#include "profiler/report/diff/growth.h"
#include "profiler/report/diff/matching.h"
#include "profiler/report/json_text.h"

enum {
  SECONDS_DECIMALS = 6
};

struct side {
  const struct profile *profile;
  struct code_totals totals;
  const struct code_total **by_function; /* NULL where it has no amount, or is already written. */
};

static bool open_side(struct side *side, uint32_t process) {
  side->by_function = calloc((size_t)side->profile->functions.count + 1, sizeof(void *));
  if (side->by_function == NULL ||
      !totals_of_code(side->profile, process, TOTALS_BY_FUNCTION, &side->totals)) {
    return false;
  }
  for (size_t i = 0; i < side->totals.count; i++) {
    side->by_function[side->totals.items[i].function] = &side->totals.items[i];
  }
  return true;
}

static void close_side(struct side *side) {
  free(side->totals.items);
  free((void *)side->by_function);
}

static void add_amount(struct buffer *output, const char *name, enum measure measure,
                       uint64_t amount) {
  buffer_format(output, ", \"%s\": ", name);
  json_add_decimal(output, amount, measure_is_in_bytes(measure) ? 0 : SECONDS_DECIMALS);
}

static void add_side(struct buffer *output, const struct profile *profile,
                     const struct code_total *total, enum measure measure) {
  if (total == NULL) {
    buffer_add_text(output, "null");
    return;
  }
  const struct profile_function *function = profile_function(profile, total->function);
  buffer_add_text(output, "{\"file\": ");
  json_add_string(output, profile_path(profile, function->file));
  buffer_add_text(output, ", \"line\": ");
  json_add_number(output, function->line);
  add_amount(output, "self", measure, total->self[measure]);
  add_amount(output, "total", measure, total->total[measure]);
  buffer_add_text(output, "}");
}

static void add_function(struct buffer *output, const struct profile *profile,
                         const struct report_options *options, const struct code_total *base,
                         const struct code_total *current) {
  enum measure measure = report_metric_measure(options->metric);
  json_separate(output);
  buffer_add_text(output, "\n  {\"name\": ");
  json_add_string(output, current != NULL ? profile_function_name(profile, current->function)
                                          : profile_function_name(options->base, base->function));
  buffer_add_text(output, ", \"base\": ");
  add_side(output, options->base, base, measure);
  buffer_add_text(output, ", \"current\": ");
  add_side(output, profile, current, measure);
  buffer_add_text(output, "}");
}

static void add_functions(struct buffer *output, const struct report_options *options,
                          struct side *base, const struct side *current,
                          const struct function_matching *matching) {
  for (size_t i = 0; i < current->totals.count; i++) {
    const struct code_total *total = &current->totals.items[i];
    uint32_t partner = matching->base_of_current[total->function];
    add_function(output, current->profile, options, base->by_function[partner], total);
    base->by_function[partner] = NULL;
  }
  for (size_t i = 0; i < base->totals.count; i++) {
    if (base->by_function[base->totals.items[i].function] != NULL) {
      add_function(output, current->profile, options, &base->totals.items[i], NULL);
    }
  }
}

static void add_totals(struct buffer *output, const struct profile *profile,
                       const struct report_options *options) {
  enum measure measure = report_metric_measure(options->metric);
  struct growth growth = growth_of_total(profile, options);
  buffer_format(output, "{\"version\": 1, \"complete\": %s, \"metric\": \"%s\", \"unit\": \"%s\"",
                profile_is_complete(profile) && profile_is_complete(options->base) ? "true"
                                                                                   : "false",
                report_metric_name(options->metric), measure_is_in_bytes(measure) ? "bytes" : "s");
  add_amount(output, "base", measure, growth.base);
  add_amount(output, "current", measure, growth.current);
  buffer_add_text(output, ", \"growth_percent\": ");
  if (growth.base == 0 && growth.current > 0) {
    buffer_add_text(output, "null");
  } else {
    buffer_format(output, "%.3f", growth_percent(growth));
  }
}

bool diff_json_write(const struct profile *profile, const struct report_options *options,
                     struct buffer *output) {
  struct side base = {.profile = options->base};
  struct side current = {.profile = profile};
  struct function_matching matching;
  bool is_done = function_matching_build(&matching, options->base, profile) &&
                 open_side(&base, options->process) && open_side(&current, options->process);
  if (is_done) {
    add_totals(output, profile, options);
    buffer_add_text(output, ",\n\"functions\": [");
    add_functions(output, options, &base, &current, &matching);
    buffer_add_text(output, "]}\n");
  }
  close_side(&base);
  close_side(&current);
  function_matching_free(&matching);
  return is_done && !output->has_failed;
}
