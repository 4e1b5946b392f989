/* What a report is asked to show, and the formats in which it can be written. */
#ifndef PROFPYTHON_REPORT_REPORT_H
#define PROFPYTHON_REPORT_REPORT_H

#include "profiler/model/measure.h"
#include "profiler/report/buffer.h"
#include "profiler/report/what_if.h"

#define REPORT_COMMAND_NAME "profpython-report"

enum report_view {
  REPORT_VIEW_SUMMARY,
  REPORT_VIEW_TREE,
  REPORT_VIEW_LINES,
  REPORT_VIEW_PROCESSES,
  REPORT_VIEW_THREADS, /* Needs the samples. */
  REPORT_VIEW_LABELS,
  REPORT_VIEW_TASKS,
  REPORT_VIEW_FINDINGS,
  REPORT_VIEW_STACKS,
  REPORT_VIEW_PATH,
  REPORT_VIEW_COUNT,
};

enum report_metric {
  REPORT_METRIC_CPU,
  REPORT_METRIC_WALL,
  REPORT_METRIC_AWAIT,
  REPORT_METRIC_ALLOCATED,
  REPORT_METRIC_PEAK,
  REPORT_METRIC_LIVE,
  REPORT_METRIC_COUNT,
};

enum {
  REPORT_USUAL_COLUMNS = 80
};

struct report_options {
  enum report_view view;
  enum report_metric metric;
  uint32_t process;           /* One that the profile has, or PROFILE_ALL_PROCESSES. */
  const struct profile *base; /* To compare with, or NULL. */
  bool shows_all_frames;
  unsigned columns; /* 0 for the usual width. */
  bool wants_color;
  bool is_recording;              /* The run is known to go on. */
  const char *const *shown_paths; /* For the command that shows more. */
  size_t shown_path_count;
  struct ownership ownership; /* From the command line, for the same. */
  struct what_if what_if;
  struct prediction prediction; /* Its answer, if it asks anything. */
  struct buffer *warning;       /* Where a writer may leave one line for the user, or NULL. */
};

/* Appends a report. False if memory ran out, or the output's sink refused. Touches no global
 * state. */
typedef bool report_writer(const struct profile *profile, const struct report_options *options,
                           struct buffer *output);

enum {
  REPORT_MAX_EXTENSIONS = 3
};

struct report_format {
  const char *name;
  const char *extensions[REPORT_MAX_EXTENSIONS]; /* Of file names that pick it. */
  report_writer *write;
  report_writer *compare; /* For options with a base. NULL if it cannot show one. */
  enum report_metric
      first_refused;  /* The format cannot show this metric or later ones. 0 if it shows all. */
  bool needs_samples; /* The profile must have kept them. */
  bool is_binary;
  bool shows_prediction;
};

/* The first is the default. NULL past the last. */
const struct report_format *report_format_at(size_t index);

/* NULL if there is none. */
const struct report_format *report_format_named(const char *name);

/* The one with the longest extension that ends the path, else the default. */
const struct report_format *report_format_for_path(const char *path);

/* As --metric has it. NULL for REPORT_METRIC_COUNT. */
const char *report_metric_name(enum report_metric metric);

/* Between samples, as the first run asked for. Not 0. */
uint64_t report_interval_us(const struct profile *profile);

static inline unsigned report_columns(const struct report_options *options) {
  return options->columns > 0 ? options->columns : REPORT_USUAL_COLUMNS;
}

static inline enum measure report_metric_measure(enum report_metric metric) {
  static const enum measure measures[REPORT_METRIC_COUNT] = {
      [REPORT_METRIC_CPU] = MEASURE_CPU,     [REPORT_METRIC_WALL] = MEASURE_WALL,
      [REPORT_METRIC_AWAIT] = MEASURE_AWAIT, [REPORT_METRIC_ALLOCATED] = MEASURE_ALLOCATED,
      [REPORT_METRIC_PEAK] = MEASURE_PEAK,   [REPORT_METRIC_LIVE] = MEASURE_LIVE,
  };
  return measures[metric];
}

static inline uint64_t report_metric_us(enum report_metric metric, struct time_spent time) {
  return metric == REPORT_METRIC_CPU ? time.cpu_us : time.wall_us;
}

#endif
