#include <stdlib.h>

#include "profiler/report/json/fields.h"
#include "profiler/report/json/lists.h"
#include "profiler/report/prediction/path_rows.h"
#include "profiler/report/prediction/predictor.h"

static int compare_rows(const void *one, const void *other) {
  const struct path_row *first = one;
  const struct path_row *second = other;
  if (first->time_us != second->time_us) {
    return first->time_us > second->time_us ? -1 : 1;
  }
  return (first->first_us > second->first_us) - (first->first_us < second->first_us);
}

static void add_path_row(struct buffer *output, const struct profile *profile,
                         const struct path_row *row) {
  json_begin_item(output, "function");
  if (row->function != 0) {
    json_add_string(output, profile_function_name(profile, row->function));
    json_place_fields(output, profile, row->function,
                      profile_function(profile, row->function)->line);
  } else {
    buffer_add_text(output, "\"" RECORD_NAME_NOT_SAMPLED "\", \"file\": \"\", \"line\": 0");
  }
  json_seconds_field(output, "seconds", row->time_us);
  buffer_add_text(output, "}");
}

bool json_add_critical_path(struct buffer *output, const struct analysis *analysis) {
  struct path_rows rows;
  bool is_done = path_rows_find(analysis, TOTALS_BY_FUNCTION, &rows);
  if (rows.count > 0) {
    qsort(rows.items, rows.count, sizeof(*rows.items), compare_rows);
  }
  json_begin_list(output, "critical_path");
  for (size_t i = 0; i < rows.count; i++) {
    add_path_row(output, analysis->profile, &rows.items[i]);
  }
  buffer_add_text(output, "]");
  free(rows.items);
  return is_done;
}

void json_add_doubts(struct buffer *output, uint32_t doubts) {
  buffer_add_text(output, "[");
  for (uint32_t doubt = 1; doubt <= doubts; doubt <<= 1) {
    if ((doubts & doubt) != 0) {
      json_separate(output);
      json_add_string(output, record_text(doubt_text((enum doubt)doubt)));
    }
  }
  buffer_add_text(output, "]");
}

void json_add_prediction(struct buffer *output, const struct analysis *analysis) {
  const struct prediction *prediction = &analysis->options->prediction;
  if (!what_if_is_asked(&analysis->options->what_if)) {
    return;
  }
  buffer_add_text(output, ",\n \"prediction\": {\"elapsed_s\": ");
  json_add_decimal(output, prediction->elapsed_us, MICROSECOND_DECIMALS);
  json_seconds_field(output, "low_s", prediction->low_us);
  json_seconds_field(output, "high_s", prediction->high_us);
  buffer_add_text(output, ", \"doubts\": ");
  json_add_doubts(output, prediction->doubts);
  buffer_add_text(output, "}");
}
