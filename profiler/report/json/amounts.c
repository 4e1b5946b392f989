/* The lists whose items have an amount for each measure: functions, lines and labels. */
#include <stdlib.h>

#include "profiler/report/analysis/label_totals.h"
#include "profiler/report/json/fields.h"
#include "profiler/report/json/lists.h"

struct recorded_measures {
  bool has[MEASURE_COUNT];
};

static struct recorded_measures find_recorded_measures(const struct profile *profile) {
  struct recorded_measures recorded;
  for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
    recorded.has[measure] = measure_is_recorded(profile, measure);
  }
  return recorded;
}

static void add_code_fields(struct buffer *output, const struct recorded_measures *recorded,
                            const struct code_total *item, const char *time_prefix) {
  for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
    if (!recorded->has[measure]) {
      continue;
    }
    json_amount_field(output, measure_is_threads_time(measure) ? time_prefix : "", measure,
                      item->self[measure]);
    if (totals_measure_is_whole(measure)) {
      json_amount_field(output, "total_", measure, item->total[measure]);
    }
  }
  if (recorded->has[MEASURE_LIVE]) {
    json_number_field(output, "leak_bytes_per_s", item->leak_bytes_per_s);
  }
}

static void begin_function(struct buffer *output, const struct profile *profile, uint32_t id) {
  json_begin_item(output, "name");
  json_add_string(output, profile_function_name(profile, id));
  json_place_fields(output, profile, id, profile_function(profile, id)->line);
  if (totals_function_is_native(profile, id)) {
    json_flag_field(output, "native", true);
  }
}

static void begin_line(struct buffer *output, const struct profile *profile,
                       const struct code_total *item) {
  json_begin_item(output, "file");
  json_add_string(output, profile_path(profile, profile_function(profile, item->function)->file));
  json_number_field(output, "line", item->line);
  json_string_field(output, "function", profile_function_name(profile, item->function));
}

static bool is_own(const struct analysis *analysis, uint32_t function, bool has_users_command) {
  enum frame_kind kind = analysis->code.functions[function].kind;
  return kind == FRAME_USER || (kind == FRAME_COMMAND && has_users_command);
}

bool json_add_code(struct buffer *output, const struct analysis *analysis, enum totals_unit unit) {
  const struct profile *profile = analysis->profile;
  struct code_totals totals;
  if (!totals_of_code(profile, analysis->options->process, unit, &totals)) {
    return false;
  }
  struct line_causes causes = {0};
  bool is_done = unit != TOTALS_BY_LINE || line_causes_find(analysis, CAUSES_SEPARATE, &causes);
  struct recorded_measures recorded = find_recorded_measures(profile);
  bool has_users_command = analysis->by_mode[CREDIT_MODE_USERS_COMMAND].credits != NULL;
  json_begin_list(output, unit == TOTALS_BY_LINE ? "lines" : "functions");
  for (size_t i = 0; i < totals.count; i++) {
    if (unit == TOTALS_BY_LINE) {
      begin_line(output, profile, &totals.items[i]);
    } else {
      begin_function(output, profile, totals.items[i].function);
    }
    json_flag_field(output, "own", is_own(analysis, totals.items[i].function, has_users_command));
    add_code_fields(output, &recorded, &totals.items[i], unit == TOTALS_BY_LINE ? "" : "self_");
    json_add_line_waits(output, analysis,
                        line_causes_at(&causes, totals.items[i].function, totals.items[i].line));
    buffer_add_text(output, "}");
  }
  buffer_add_text(output, "]");
  free(totals.items);
  line_causes_free(&causes);
  return is_done;
}

bool json_add_labels(struct buffer *output, const struct analysis *analysis) {
  struct label_totals totals;
  bool is_done = label_totals_find(analysis, &totals);
  struct recorded_measures recorded = find_recorded_measures(analysis->profile);
  json_begin_list(output, "labels");
  for (size_t i = 0; is_done && i < totals.count; i++) {
    json_begin_item(output, "name");
    json_add_string(output, profile_text(analysis->profile, totals.items[i].name));
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
      if (recorded.has[measure] && totals_measure_is_whole(measure)) {
        json_amount_field(output, "", measure, totals.items[i].of[measure]);
      }
    }
    buffer_add_text(output, "}");
  }
  buffer_add_text(output, "]");
  free(totals.items);
  return is_done;
}
