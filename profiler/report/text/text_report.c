#include "profiler/report/text/text_report.h"

#include "profiler/report/text/views.h"

enum {
  USUAL_COLUMNS = 80
};

static const struct {
  bool (*write)(const struct analysis *analysis, struct screen *screen);
  size_t most_columns;
} views[REPORT_VIEW_COUNT] = {
    [REPORT_VIEW_SUMMARY] = {summary_view_write, 160},
    [REPORT_VIEW_TREE] = {tree_view_write, 1000},
    [REPORT_VIEW_LINES] = {lines_view_write, 1000},
    [REPORT_VIEW_PROCESSES] = {processes_view_write, 1000},
    [REPORT_VIEW_THREADS] = {threads_view_write, 1000},
    [REPORT_VIEW_LABELS] = {labels_view_write, 1000},
    [REPORT_VIEW_STACKS] = {stacks_view_write, 1000},
    [REPORT_VIEW_TASKS] = {tasks_view_write, 1000},
    [REPORT_VIEW_FINDINGS] = {findings_view_write, 100},
    [REPORT_VIEW_PATH] = {path_view_write, 160},
};

bool text_report_write(const struct profile *profile, const struct report_options *options,
                       struct buffer *output) {
  size_t columns = options->columns > 0 ? options->columns : USUAL_COLUMNS;
  size_t most_columns = views[options->view].most_columns;
  struct screen screen = {
      .output = output,
      .columns = columns < most_columns ? columns : most_columns,
      .has_color = options->wants_color,
  };
  struct analysis analysis;
  bool is_done = analysis_build(&analysis, profile, options);
  if (is_done) {
    view_write_title(&analysis, &screen);
    bool has_question = what_if_is_asked(&options->what_if);
    bool has_view = !has_question || options->view != REPORT_VIEW_SUMMARY;
    is_done = (!has_view || views[options->view].write(&analysis, &screen)) &&
              (!has_question || prediction_view_write(&analysis, &screen));
  }
  analysis_free(&analysis);
  return is_done && !output->has_failed;
}
