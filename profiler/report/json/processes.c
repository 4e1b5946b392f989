#include <inttypes.h>

#include "profiler/model/obstacle.h"
#include "profiler/report/hangs/hangs.h"
#include "profiler/report/json/fields.h"
#include "profiler/report/json/lists.h"

static void add_argv(struct buffer *output, struct record_bytes argv) {
  buffer_add_text(output, ", \"argv\": [");
  struct record_bytes argument;
  for (size_t i = 0; profile_next_argument(&argv, &argument); i++) {
    buffer_add_text(output, i > 0 ? ", " : "");
    json_add_string(output, argument);
  }
  buffer_add_text(output, "]");
}

static void add_place(struct buffer *output, const struct profile *profile, const char *name,
                      uint32_t id) {
  if (id == 0) {
    buffer_format(output, ", \"%s\": null", name);
    return;
  }
  const struct profile_stack *frame = profile_stack(profile, id);
  buffer_format(output, ", \"%s\": {\"file\": ", name);
  json_add_string(output, profile_path(profile, profile_function(profile, frame->function)->file));
  json_number_field(output, "line", frame->line);
  buffer_add_text(output, "}");
}

static void add_resident_memory(struct buffer *output, const struct memory_series *series,
                                uint64_t start_unix_us) {
  if (series->peak.bytes == 0) {
    return;
  }
  json_number_field(output, "peak_resident_bytes", series->peak.bytes);
  buffer_add_text(output, ", \"resident\": [");
  for (size_t i = 0; i < series->count; i++) {
    struct memory_point point = series->points[i];
    json_separate(output);
    buffer_add_text(output, "[");
    json_add_decimal(output, point.unix_us > start_unix_us ? point.unix_us - start_unix_us : 0,
                     MICROSECOND_DECIMALS);
    buffer_add_text(output, ",");
    json_add_number(output, point.bytes);
    buffer_add_text(output, "]");
  }
  buffer_add_text(output, "]");
}

static void add_death(struct buffer *output, struct process_death death) {
  char text[MEMORY_DEATH_TEXT_BYTES];
  if (!process_death_describe(death, text)) {
    return;
  }
  buffer_add_text(output, ", \"death\": {\"signal\": ");
  json_add_number(output, death.signal);
  json_flag_field(output, "out_of_memory", death.is_out_of_memory);
  json_string_field(output, "text", record_text(text));
  buffer_add_text(output, "}");
}

static void add_text_or_null(struct buffer *output, const char *name, struct record_bytes text) {
  if (text.size > 0) {
    json_string_field(output, name, text);
  } else {
    buffer_format(output, ", \"%s\": null", name);
  }
}

/* As `subprocess` gives it: a signal is negative. */
static void add_exit_status(struct buffer *output, const struct profile_process *process) {
  buffer_add_text(output, ", \"exit_status\": ");
  if (process->memory.death.signal != 0) {
    buffer_format(output, "-%" PRIu32, process->memory.death.signal);
  } else if (process->has_exit_status) {
    json_add_number(output, process->exit_status);
  } else {
    buffer_add_text(output, "null");
  }
}

static void add_process(struct buffer *output, const struct analysis *analysis, uint32_t id,
                        uint64_t start_unix_us) {
  const struct profile *profile = analysis->profile;
  const struct profile_process *process = profile_process(profile, id);
  const struct roles *roles = &analysis->roles;
  json_begin_item(output, "id");
  json_add_number(output, id);
  if (process->parent != 0) {
    json_number_field(output, "parent_id", process->parent);
  } else {
    buffer_add_text(output, ", \"parent_id\": null");
  }
  json_number_field(output, "pid", process->pid);
  json_string_field(output, "host", profile_text(profile, profile->runs[process->run].host));
  add_argv(output, profile_text(profile, process->argv));
  json_string_field(output, "role", roles_name(roles, roles->processes[id].role));
  json_flag_field(output, "profiled", process->kind == PROCESS_KIND_PROFILED);
  const char *reason = obstacle_reason(profile, process);
  add_text_or_null(output, "not_profiled_because", record_text(reason != NULL ? reason : ""));
  add_text_or_null(output, "python", profile_text(profile, process->python_version));
  add_exit_status(output, process);
  json_seconds_field(output, "cpu_s", process->time.cpu_us);
  json_seconds_field(output, "elapsed_s", process->end_unix_us - process->start_unix_us);
  add_place(output, profile, "started_at", analysis->launches[id].frame);
  add_place(output, profile, "ended_at", hangs_ending_frame(analysis, id));
  add_death(output, process->memory.death);
  add_resident_memory(output, &process->memory.resident, start_unix_us);
  buffer_add_text(output, "}");
}

void json_add_processes(struct buffer *output, const struct analysis *analysis) {
  uint64_t start_unix_us = profile_start_unix_us(analysis->profile);
  json_begin_list(output, "processes");
  for (uint32_t id = 1; id <= analysis->profile->process_count; id++) {
    if (process_is_chosen(id, analysis->options->process) &&
        !profile_process(analysis->profile, id)->is_left_out) {
      add_process(output, analysis, id, start_unix_us);
    }
  }
  buffer_add_text(output, "]");
}
