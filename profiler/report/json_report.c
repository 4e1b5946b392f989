#include "profiler/report/json_report.h"

#include <inttypes.h>
#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/model/totals.h"
#include "profiler/report/analysis/launches.h"
#include "profiler/report/text/glyph.h"
#include "profiler/system/clock.h"

enum {
  JSON_REPORT_VERSION = 1
};

/* What could steer a terminal is escaped too, since JSON is often printed on one. */
static void add_string(struct buffer *output, struct record_bytes text) {
  buffer_add_text(output, "\"");
  while (text.size > 0) {
    uint32_t code_point;
    struct record_bytes character = bytes_take_character(&text, &code_point);
    if (code_point == UTF8_INVALID) {
      buffer_add_text(output, UTF8_REPLACEMENT);
    } else if (code_point == '"' || code_point == '\\') {
      buffer_format(output, "\\%c", (char)code_point);
    } else if (glyph_is_control(code_point)) {
      buffer_format(output, "\\u%04" PRIx32, code_point);
    } else {
      buffer_add(output, character);
    }
  }
  buffer_add_text(output, "\"");
}

/* A field follows an earlier one in its object. */
static void add_string_field(struct buffer *output, const char *name, struct record_bytes text) {
  buffer_format(output, ", \"%s\": ", name);
  add_string(output, text);
}

static void add_number_field(struct buffer *output, const char *name, uint64_t number) {
  buffer_format(output, ", \"%s\": %" PRIu64, name, number);
}

static void add_seconds_field(struct buffer *output, const char *name, uint64_t time_us) {
  buffer_format(output, ", \"%s\": %" PRIu64 ".%06" PRIu64, name, time_us / US_PER_S,
                time_us % US_PER_S);
}

static void add_rate_field(struct buffer *output, uint64_t cpu_samples, uint64_t cpu_us) {
  if (cpu_us > 0) {
    buffer_format(output, ", \"rate_hz\": %.1f", totals_rate_hz(cpu_samples, cpu_us));
  }
}

static void begin_item(struct buffer *output, size_t index) {
  buffer_add_text(output, index > 0 ? ",\n  " : "\n  ");
}

static void add_argv_field(struct buffer *output, struct record_bytes argv) {
  buffer_add_text(output, ", \"argv\": [");
  struct record_bytes argument;
  for (size_t i = 0; profile_next_argument(&argv, &argument); i++) {
    buffer_add_text(output, i > 0 ? ", " : "");
    add_string(output, argument);
  }
  buffer_add_text(output, "]");
}

static void add_launch_field(struct buffer *output, const struct profile *profile,
                             struct launch launch) {
  if (launch.frame == 0) {
    buffer_add_text(output, ", \"started_at\": null");
    return;
  }
  const struct profile_stack *frame = profile_stack(profile, launch.frame);
  buffer_add_text(output, ", \"started_at\": {\"file\": ");
  add_string(output, profile_path(profile, profile_function(profile, frame->function)->file));
  add_number_field(output, "line", frame->line);
  buffer_add_text(output, "}");
}

static void add_process(struct buffer *output, const struct profile *profile,
                        const struct roles *roles, uint32_t id, struct launch launch) {
  const struct profile_process *process = profile_process(profile, id);
  buffer_format(output, "{\"id\": %" PRIu32, id);
  if (process->parent != 0) {
    add_number_field(output, "parent_id", process->parent);
  } else {
    buffer_add_text(output, ", \"parent_id\": null");
  }
  add_number_field(output, "pid", process->pid);
  add_string_field(output, "host", profile_text(profile, profile->runs[process->run].host));
  add_argv_field(output, profile_text(profile, process->argv));
  add_string_field(output, "role", roles_name(roles, roles->processes[id].role));
  buffer_format(output, ", \"profiled\": %s",
                process->kind == PROCESS_KIND_PROFILED ? "true" : "false");
  add_seconds_field(output, "cpu_s", process->time.cpu_us);
  add_seconds_field(output, "elapsed_s", process->end_unix_us - process->start_unix_us);
  add_launch_field(output, profile, launch);
  buffer_add_text(output, "}");
}

static bool add_processes(struct buffer *output, const struct profile *profile, uint32_t chosen) {
  struct code_index code = {0};
  struct roles roles = {0};
  bool is_done = code_index_build(&code, profile) && roles_assign(&roles, profile, &code);
  struct launch *launches = is_done ? launches_find(profile, &code, &roles) : NULL;
  is_done = launches != NULL;
  buffer_add_text(output, ",\n \"processes\": [");
  size_t count = 0;
  for (uint32_t id = 1; is_done && id <= profile->process_count; id++) {
    if (process_is_chosen(id, chosen)) {
      begin_item(output, count++);
      add_process(output, profile, &roles, id, launches[id]);
    }
  }
  buffer_add_text(output, "]");
  free(launches);
  roles_free(&roles);
  code_index_free(&code);
  return is_done;
}

static void add_function(struct buffer *output, const struct profile *profile,
                         const struct code_total *item) {
  const struct profile_function *function = profile_function(profile, item->function);
  buffer_add_text(output, "{\"name\": ");
  add_string(output, profile_text(profile, function->name));
  add_string_field(output, "file", profile_path(profile, function->file));
  add_number_field(output, "line", function->line);
  add_seconds_field(output, "self_cpu_s", item->self.cpu_us);
  add_seconds_field(output, "total_cpu_s", item->total.cpu_us);
  add_seconds_field(output, "self_wall_s", item->self.wall_us);
  add_seconds_field(output, "total_wall_s", item->total.wall_us);
  buffer_add_text(output, "}");
}

static void add_line(struct buffer *output, const struct profile *profile,
                     const struct code_total *item) {
  const struct profile_function *function = profile_function(profile, item->function);
  buffer_add_text(output, "{\"file\": ");
  add_string(output, profile_path(profile, function->file));
  add_number_field(output, "line", item->line);
  add_string_field(output, "function", profile_text(profile, function->name));
  add_seconds_field(output, "cpu_s", item->self.cpu_us);
  add_seconds_field(output, "wall_s", item->self.wall_us);
  add_seconds_field(output, "total_cpu_s", item->total.cpu_us);
  add_seconds_field(output, "total_wall_s", item->total.wall_us);
  buffer_add_text(output, "}");
}

static bool add_code(struct buffer *output, const struct profile *profile, uint32_t process,
                     enum totals_unit unit) {
  struct code_totals totals;
  if (!totals_of_code(profile, process, unit, &totals)) {
    return false;
  }
  buffer_format(output, ",\n \"%s\": [", unit == TOTALS_BY_LINE ? "lines" : "functions");
  for (size_t i = 0; i < totals.count; i++) {
    begin_item(output, i);
    if (unit == TOTALS_BY_LINE) {
      add_line(output, profile, &totals.items[i]);
    } else {
      add_function(output, profile, &totals.items[i]);
    }
  }
  buffer_add_text(output, "]");
  free(totals.items);
  return true;
}

static void add_missing(struct buffer *output, const struct profile *profile) {
  if (profile->missing_count == 0) {
    return;
  }
  buffer_add_text(output, ",\n \"missing\": [");
  for (size_t i = 0; i < profile->missing_count; i++) {
    begin_item(output, i);
    buffer_add_text(output, "{\"host\": ");
    add_string(output, profile_text(profile, profile->missing[i].host));
    add_string_field(output, "reason", profile_text(profile, profile->missing[i].reason));
    buffer_add_text(output, "}");
  }
  buffer_add_text(output, "]");
}

bool json_report_write(const struct profile *profile, const struct report_options *options,
                       struct buffer *output) {
  struct overall_totals totals = totals_overall(profile, options->process);
  buffer_format(output, "{\"version\": %d, \"complete\": %s", JSON_REPORT_VERSION,
                profile->is_cut_off || profile->missing_count > 0 ? "false" : "true");
  add_seconds_field(output, "elapsed_s", totals.elapsed_us);
  add_seconds_field(output, "cpu_s", totals.time.cpu_us);
  add_seconds_field(output, "profiler_cpu_s", totals.sampling.profiler_cpu_us);
  add_number_field(output, "lost_samples", totals.sampling.lost_samples);
  add_rate_field(output, totals.sampling.cpu_samples, totals.profiled_cpu_us);
  add_missing(output, profile);
  bool is_done = add_processes(output, profile, options->process) &&
                 add_code(output, profile, options->process, TOTALS_BY_FUNCTION) &&
                 add_code(output, profile, options->process, TOTALS_BY_LINE);
  buffer_add_text(output, "}\n");
  return is_done && !output->has_failed;
}
