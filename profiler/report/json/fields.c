#include "profiler/report/json/fields.h"

static const char *const measure_names[MEASURE_COUNT] = {
    [MEASURE_CPU] = "cpu_s",
    [MEASURE_WALL] = "wall_s",
    [MEASURE_PYTHON] = "python_s",
    [MEASURE_NATIVE] = "native_s",
    [MEASURE_SYSTEM] = "system_s",
    [MEASURE_GC] = "gc_s",
    [MEASURE_GIL_WAIT] = "gil_wait_s",
    [MEASURE_CORE_WAIT] = "core_wait_s",
    [MEASURE_BLOCKED] = "blocked_s",
    [MEASURE_AWAIT] = "await_s",
    [MEASURE_ALLOCATED] = "allocated_bytes",
    [MEASURE_PEAK] = "peak_bytes",
    [MEASURE_LIVE] = "live_bytes",
    [MEASURE_NATIVE_ALLOCATED] = "native_allocated_bytes",
    [MEASURE_NATIVE_PEAK] = "native_peak_bytes",
    [MEASURE_NATIVE_LIVE] = "native_live_bytes",
};

static void begin_field(struct buffer *output, const char *prefix, const char *name) {
  buffer_add_text(output, ", \"");
  buffer_add_text(output, prefix);
  buffer_add_text(output, name);
  buffer_add_text(output, "\": ");
}

void json_string_field(struct buffer *output, const char *name, struct record_bytes text) {
  begin_field(output, "", name);
  json_add_string(output, text);
}

void json_number_field(struct buffer *output, const char *name, uint64_t number) {
  begin_field(output, "", name);
  json_add_number(output, number);
}

void json_flag_field(struct buffer *output, const char *name, bool flag) {
  begin_field(output, "", name);
  buffer_add_text(output, flag ? "true" : "false");
}

void json_seconds_field(struct buffer *output, const char *name, uint64_t time_us) {
  begin_field(output, "", name);
  json_add_decimal(output, time_us, MICROSECOND_DECIMALS);
}

void json_amount_field(struct buffer *output, const char *prefix, enum measure measure,
                       uint64_t amount) {
  begin_field(output, prefix, measure_names[measure]);
  if (measure_is_in_bytes(measure)) {
    json_add_number(output, amount);
  } else {
    json_add_decimal(output, amount, MICROSECOND_DECIMALS);
  }
}

void json_place_fields(struct buffer *output, const struct profile *profile, uint32_t function,
                       uint32_t line) {
  json_string_field(output, "file",
                    profile_path(profile, profile_function(profile, function)->file));
  json_number_field(output, "line", line);
}

void json_begin_list(struct buffer *output, const char *name) {
  buffer_format(output, ",\n \"%s\": [", name);
}

void json_begin_item(struct buffer *output, const char *first_name) {
  json_separate(output);
  buffer_format(output, "\n  {\"%s\": ", first_name);
}
