#include "profiler/report/json/fields.h"

static void begin_field(struct buffer *output, const char *prefix, const char *name,
                        const char *suffix) {
  buffer_add_text(output, ", \"");
  buffer_add_text(output, prefix);
  buffer_add_text(output, name);
  buffer_add_text(output, suffix);
  buffer_add_text(output, "\": ");
}

void json_string_field(struct buffer *output, const char *name, struct record_bytes text) {
  begin_field(output, "", name, "");
  json_add_string(output, text);
}

void json_number_field(struct buffer *output, const char *name, uint64_t number) {
  begin_field(output, "", name, "");
  json_add_number(output, number);
}

void json_flag_field(struct buffer *output, const char *name, bool flag) {
  begin_field(output, "", name, "");
  buffer_add_text(output, flag ? "true" : "false");
}

void json_seconds_field(struct buffer *output, const char *name, uint64_t time_us) {
  begin_field(output, "", name, "");
  json_add_decimal(output, time_us, MICROSECOND_DECIMALS);
}

void json_amount_field(struct buffer *output, const char *prefix, enum measure measure,
                       uint64_t amount) {
  begin_field(output, prefix, measure_name(measure),
              measure_is_in_bytes(measure) ? "_bytes" : "_s");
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
