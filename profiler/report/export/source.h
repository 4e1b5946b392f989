/* A profile as the exports see it. It has one more stack and one more function than the model:
 * "[not profiled]", which holds the CPU time of processes that have no samples. */
#ifndef PROFPYTHON_REPORT_EXPORT_SOURCE_H
#define PROFPYTHON_REPORT_EXPORT_SOURCE_H

#include "profiler/report/analysis/roles.h"
#include "profiler/report/report.h"

struct export_source {
  const struct profile *profile;
  uint32_t chosen_process;
  enum measure measure;
  uint64_t start_unix_us;
  uint64_t elapsed_us;
  uint64_t interval_us; /* Between samples, as asked for. Not 0. */
  uint32_t stack_count; /* Both include the added one, which is the last. */
  uint32_t function_count;
  bool has_several_hosts;
  struct buffer *warning; /* As in the options. */
  struct code_index code;
  struct roles roles;
  uint32_t *next_threads; /* By thread: the next one of its process, or 0. */
  uint32_t *depths;       /* By stack. */
  uint32_t *path;
  struct buffer scratch; /* Holds the last name that was asked for. */
};

struct export_function {
  struct record_bytes name;
  struct record_bytes path; /* Empty if it has no file. */
  struct record_bytes short_path;
  uint32_t line;
  bool is_native;
};

/* The stacks that end in each frame, outermost first. Its labels come before its code. */
struct export_path {
  const uint32_t *stacks;
  size_t label_count;
  size_t count;
};

/* Writes a whole export from a source, which exists only for this call. False if memory ran out. */
bool export_run(const struct profile *profile, const struct report_options *options,
                struct buffer *output, bool (*write)(struct export_source *, struct buffer *));

/* Since the profile began. */
uint64_t export_time_us(const struct export_source *source, uint64_t unix_us);

struct profile_stack export_frame(const struct export_source *source, uint32_t stack);
struct export_function export_function(const struct export_source *source, uint32_t function);

/* Valid until the next call. */
struct export_path export_path(struct export_source *source, uint32_t label, uint32_t stack);

/* Each of these is valid until the next call of any of them. */
struct record_bytes export_process_name(struct export_source *source, uint32_t process);
struct record_bytes export_thread_name(struct export_source *source, uint32_t thread);
struct record_bytes export_label_name(struct export_source *source, uint32_t label);
/* What stands for the innermost part of a label among frames of code. */
struct record_bytes export_label_frame_name(struct export_source *source, uint32_t label);
/* The command line of the first process. */
struct record_bytes export_title(struct export_source *source);

#endif
