/* What a line waited for. */
#include "profiler/report/analysis/wait_wording.h"
#include "profiler/report/json/fields.h"
#include "profiler/report/json/lists.h"

static void add_parties(struct buffer *output, const struct wait_cause *cause) {
  buffer_add_text(output, ", \"on\": [");
  for (size_t i = 0; i < cause->party_count; i++) {
    if (cause->parties[i].thread != 0) {
      json_separate(output);
      json_add_number(output, cause->parties[i].thread);
    }
  }
  buffer_add_text(output, "], \"process_ids\": [");
  for (size_t i = 0; i < cause->party_count; i++) {
    uint32_t process = cause->parties[i].process;
    if (process != 0 && (i == 0 || process != cause->parties[i - 1].process)) {
      json_separate(output);
      json_add_number(output, process);
    }
  }
  buffer_add_text(output, "]");
}

static void add_cause(struct buffer *output, const struct analysis *analysis,
                      const struct line_cause *item) {
  const struct profile *profile = analysis->profile;
  const struct wait_cause *cause = &item->cause;
  buffer_format(output, "{\"kind\": \"%s\"", target_kind_name(cause->kind));
  if (cause->name != 0) {
    json_string_field(output, "name", profile_text(profile, cause->name));
  }
  json_seconds_field(output, "seconds", item->waited_us);
  struct buffer text = {0};
  word_wait_cause(&text, analysis, cause);
  json_string_field(output, "text", buffer_bytes(&text));
  output->has_failed = output->has_failed || text.has_failed;
  buffer_free(&text);
  add_parties(output, cause);
  if (cause->frame != 0) {
    const struct profile_stack *frame = profile_stack(profile, cause->frame);
    json_place_fields(output, profile, frame->function, frame->line);
  }
  buffer_add_text(output, "}");
}

void json_add_line_waits(struct buffer *output, const struct analysis *analysis,
                         struct line_causes causes) {
  for (size_t i = 0; i < causes.count; i++) {
    buffer_add_text(output, i == 0 ? ", \"waits\": [" : ", ");
    add_cause(output, analysis, &causes.items[i]);
  }
  buffer_add_text(output, causes.count > 0 ? "]" : "");
}
