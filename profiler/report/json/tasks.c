#include <stdlib.h>

#include "profiler/report/analysis/task_totals.h"
#include "profiler/report/json/fields.h"
#include "profiler/report/json/lists.h"

static void add_submitter(struct buffer *output, const struct profile *profile, uint32_t stack) {
  if (stack == 0) {
    buffer_add_text(output, ", \"submitted_at\": null");
    return;
  }
  const struct profile_stack *frame = profile_stack(profile, stack);
  buffer_add_text(output, ", \"submitted_at\": {\"function\": ");
  json_add_string(output, profile_function_name(profile, frame->function));
  json_place_fields(output, profile, frame->function, frame->line);
  buffer_add_text(output, "}");
}

static void add_total(struct buffer *output, const struct profile *profile,
                      const struct task_total *total) {
  json_begin_item(output, "function");
  json_add_string(output, profile_function_name(profile, total->function));
  json_place_fields(output, profile, total->function,
                    profile_function(profile, total->function)->line);
  json_number_field(output, "count", total->count);
  json_seconds_field(output, "total_s", total->total_us);
  json_seconds_field(output, "median_s", total->median_us);
  json_seconds_field(output, "max_s", total->max_us);
  if (total->submitted_count > 0) {
    json_seconds_field(output, "queued_s", total->queued_us);
  } else {
    buffer_add_text(output, ", \"queued_s\": null");
  }
  json_flag_field(output, "estimated", total->is_estimate);
  json_number_field(output, "unfinished", total->unfinished_count);
  json_number_field(output, "workers", total->worker_count);
  add_submitter(output, profile, total->submitting_frame);
  buffer_add_text(output, "}");
}

bool json_add_tasks(struct buffer *output, const struct analysis *analysis) {
  struct task_totals totals;
  bool is_done = task_totals_find(analysis, &totals);
  json_begin_list(output, "tasks");
  for (size_t i = 0; i < totals.count; i++) {
    add_total(output, analysis->profile, &totals.items[i]);
  }
  buffer_add_text(output, "]");
  free(totals.items);
  return is_done;
}
