/* Writes one profile for the page. page/data/payload.js describes every field. A writer that runs
 * out of memory marks the output as failed. */
#ifndef PROFPYTHON_REPORT_HTML_PROFILE_DATA_H
#define PROFPYTHON_REPORT_HTML_PROFILE_DATA_H

#include "profiler/report/analysis/analysis.h"

struct profile_data {
  struct report_options options; /* For all processes, folded: the page does its own narrowing. */
  struct analysis analysis;      /* With credits for the credit mode of every process. */
  uint32_t chosen_process;
  bool has_timeline; /* Otherwise each process has one thread, which holds its sums. */
  uint64_t origin_unix_us;
  uint32_t *thread_positions; /* By thread: its place among the page's threads, from 1, or 0. */
};

/* `data` must then stay where it is. Free it even if memory ran out, which gives false. */
bool profile_data_open(struct profile_data *data, const struct profile *profile,
                       const struct report_options *options, bool has_timeline);

/* A whole object. */
void profile_data_write(const struct profile_data *data, struct buffer *output);

void profile_data_free(struct profile_data *data);

/* Each of these adds some fields of that object. */
void code_data_write(const struct profile_data *data, struct buffer *output);
void process_data_write(const struct profile_data *data, struct buffer *output);
void sample_data_write(const struct profile_data *data, struct buffer *output);
void span_data_write(const struct profile_data *data, struct buffer *output);
void task_data_write(const struct profile_data *data, struct buffer *output);
void wait_data_write(const struct profile_data *data, struct buffer *output);

/* The payload's field `lineWaits`, from an analysis under the command's own options. */
void wait_data_write_lines(const struct analysis *analysis, struct buffer *output);

/* The payload's fields `path` and `curve`, where the profile has them. */
void prediction_data_write(const struct profile_data *data, struct buffer *output);

/* Adds a field to the page's outermost object. */
void stack_data_write(const struct analysis *analysis, struct buffer *output);

bool profile_data_includes(const struct profile_data *data, uint32_t process);
bool profile_data_includes_thread(const struct profile_data *data, uint32_t id);

static inline uint64_t profile_data_time_us(const struct profile_data *data, uint64_t unix_us) {
  return unix_us > data->origin_unix_us ? unix_us - data->origin_unix_us : 0;
}

/* Fields of an object, each after a comma if it needs one. */
void data_add_key(struct buffer *output, const char *key);
void data_add_number(struct buffer *output, const char *key, uint64_t number);
void data_add_flag(struct buffer *output, const char *key, bool flag);
void data_add_string(struct buffer *output, const char *key, struct record_bytes text);
void data_add_packed(struct buffer *output, const char *key, struct buffer *numbers);

/* Frees `text`. */
void data_add_built_string(struct buffer *output, const char *key, struct buffer *text);

/* Starts an object in an array. */
void data_begin_item(struct buffer *output);

#endif
