#include "profiler/report/html/profile_data.h"

#include <stdlib.h>

#include "profiler/report/html/packed.h"
#include "profiler/report/json_text.h"

void data_add_key(struct buffer *output, const char *key) {
  json_separate(output);
  buffer_format(output, "\"%s\":", key);
}

void data_add_number(struct buffer *output, const char *key, uint64_t number) {
  data_add_key(output, key);
  json_add_number(output, number);
}

void data_add_flag(struct buffer *output, const char *key, bool flag) {
  data_add_key(output, key);
  buffer_add_text(output, flag ? "true" : "false");
}

void data_add_string(struct buffer *output, const char *key, struct record_bytes text) {
  data_add_key(output, key);
  json_add_string(output, text);
}

void data_add_packed(struct buffer *output, const char *key, struct buffer *numbers) {
  data_add_key(output, key);
  packed_finish(numbers, output);
}

void data_add_built_string(struct buffer *output, const char *key, struct buffer *text) {
  data_add_string(output, key, buffer_bytes(text));
  output->has_failed = output->has_failed || text->has_failed;
  buffer_free(text);
}

void data_begin_item(struct buffer *output) {
  json_separate(output);
  buffer_add_text(output, "{");
}

bool profile_data_includes(const struct profile_data *data, uint32_t process) {
  return process_is_chosen(process, data->chosen_process) &&
         !profile_process(data->analysis.profile, process)->is_left_out;
}

bool profile_data_includes_thread(const struct profile_data *data, uint32_t id) {
  const struct profile_thread *thread = profile_thread(data->analysis.profile, id);
  return profile_data_includes(data, thread->process) && !thread->is_left_out &&
         profile_process(data->analysis.profile, thread->process)->kind != PROCESS_KIND_UNPROFILED;
}

/* The analysis sets helpers aside, but the page can show them. */
static bool credit_helpers(struct analysis *analysis) {
  for (uint32_t id = 1; id <= analysis->profile->process_count; id++) {
    unsigned mode = analysis_credit_mode(analysis, id);
    struct credit **credits = &analysis->by_mode[mode].credits;
    if (*credits == NULL) {
      *credits = credit_assign(analysis->profile, &analysis->code, mode, false);
    }
    if (*credits == NULL) {
      return false;
    }
  }
  return true;
}

static bool place_threads(struct profile_data *data) {
  uint32_t thread_count = data->analysis.profile->thread_count;
  data->thread_positions = calloc((size_t)thread_count + 1, sizeof(*data->thread_positions));
  for (uint32_t id = 1, count = 0; data->thread_positions != NULL && id <= thread_count; id++) {
    data->thread_positions[id] = profile_data_includes_thread(data, id) ? ++count : 0;
  }
  return data->thread_positions != NULL;
}

bool profile_data_open(struct profile_data *data, const struct profile *profile,
                       const struct report_options *options, bool has_timeline) {
  *data = (struct profile_data){
      .options = *options,
      .chosen_process = options->process,
      .has_timeline = has_timeline,
      .origin_unix_us = profile_origin_unix_us(profile),
  };
  data->options.process = PROFILE_ALL_PROCESSES;
  data->options.shows_all_frames = false;
  return analysis_build(&data->analysis, profile, &data->options) &&
         credit_helpers(&data->analysis) && place_threads(data);
}

void profile_data_write(const struct profile_data *data, struct buffer *output) {
  const struct profile *profile = data->analysis.profile;
  buffer_add_text(output, "{");
  data_add_number(output, "startUs", profile_data_time_us(data, profile_start_unix_us(profile)));
  data_add_number(output, "elapsedUs", profile_elapsed_us(profile));
  data_add_number(output, "intervalUs", report_interval_us(profile));
  data_add_flag(output, "hasDroppedNativeFrames", profile->has_dropped_native_frames);
  code_data_write(data, output);
  process_data_write(data, output);
  sample_data_write(data, output);
  span_data_write(data, output);
  task_data_write(data, output);
  wait_data_write(data, output);
  buffer_add_text(output, "}");
}

void profile_data_free(struct profile_data *data) {
  free(data->thread_positions);
  analysis_free(&data->analysis);
}
