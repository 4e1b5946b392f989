#include "profiler/report/report.h"

#include "profiler/model/bytes.h"
#include "profiler/report/diff/diff.h"
#include "profiler/report/export/exports.h"
#include "profiler/report/html/html_report.h"
#include "profiler/report/json_report.h"
#include "profiler/report/text/text_report.h"
#include "profiler/system/clock.h"

static const struct report_format formats[] = {
    {.name = "text",
     .extensions = {".txt"},
     .write = text_report_write,
     .compare = diff_text_write,
     .shows_prediction = true},
    {.name = "json",
     .extensions = {".json"},
     .write = json_report_write,
     .compare = diff_json_write,
     .shows_prediction = true},
    {.name = "html",
     .extensions = {".html", ".htm"},
     .write = html_report_write,
     .compare = html_report_write,
     .needs_samples = true},
    {.name = "speedscope",
     .extensions = {".speedscope.json", ".speedscope"},
     .write = speedscope_write,
     .needs_samples = true},
    {.name = "pprof",
     .extensions = {".pb.gz", ".pprof", ".pprof.gz"},
     .write = pprof_write,
     .needs_samples = true,
     .is_binary = true},
    {.name = "firefox",
     .extensions = {".firefox.json"},
     .write = firefox_write,
     .needs_samples = true},
    {.name = "chrome",
     .extensions = {".trace.json", ".chrome.json", ".trace"},
     .write = chrome_write,
     .first_refused = REPORT_METRIC_AWAIT,
     .needs_samples = true},
    {.name = "collapsed",
     .extensions = {".collapsed", ".folded"},
     .write = collapsed_write,
     .needs_samples = true},
    {.name = "pstats",
     .extensions = {".pstats", ".prof"},
     .write = pstats_write,
     .first_refused = REPORT_METRIC_ALLOCATED,
     .needs_samples = true,
     .is_binary = true},
};

const struct report_format *report_format_at(size_t index) {
  return index < sizeof(formats) / sizeof(formats[0]) ? &formats[index] : NULL;
}

const struct report_format *report_format_named(const char *name) {
  const struct report_format *format;
  for (size_t i = 0; (format = report_format_at(i)) != NULL; i++) {
    if (strcmp(format->name, name) == 0) {
      break;
    }
  }
  return format;
}

const struct report_format *report_format_for_path(const char *path) {
  const struct report_format *best = report_format_at(0);
  size_t best_size = 0;
  const struct report_format *format;
  for (size_t i = 0; (format = report_format_at(i)) != NULL; i++) {
    for (size_t j = 0; j < REPORT_MAX_EXTENSIONS && format->extensions[j] != NULL; j++) {
      const char *extension = format->extensions[j];
      if (strlen(extension) > best_size && bytes_end_with(record_text(path), extension)) {
        best = format;
        best_size = strlen(extension);
      }
    }
  }
  return best;
}

const char *report_metric_name(enum report_metric metric) {
  static const char *const names[REPORT_METRIC_COUNT + 1] = {
      [REPORT_METRIC_CPU] = "cpu",     [REPORT_METRIC_WALL] = "wall",
      [REPORT_METRIC_AWAIT] = "await", [REPORT_METRIC_ALLOCATED] = "allocated",
      [REPORT_METRIC_PEAK] = "peak",   [REPORT_METRIC_LIVE] = "live",
  };
  return names[metric];
}

uint64_t report_interval_us(const struct profile *profile) {
  uint64_t rate_hz = profile->run_count > 0 ? profile->runs[0].rate_hz : 0;
  return rate_hz >= 1 && rate_hz <= US_PER_S ? US_PER_S / rate_hz : US_PER_S;
}
