#include "profiler/report/text/findings_view.h"

#include "profiler/report/text/hangs_view.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/table.h"
#include "profiler/report/text/views.h"

enum {
  TEXT_COLUMN = 1
};

static const struct column columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_TEXT, 19, false},
    {COLUMN_PATH, 18, false},
    {COLUMN_TEXT, 16, true},
};

static void add_line_cells(struct table *table, const struct analysis *analysis,
                           const struct finding *finding) {
  if (finding->function == 0) {
    table_cell(table, STYLE_PLAIN);
    table_cell(table, STYLE_PLAIN);
    return;
  }
  phrase_place(table_cell(table, STYLE_PLACE), analysis, finding->function, finding->line);
  phrase_source(table_cell(table, STYLE_PLAIN), analysis, finding->function, finding->line);
}

void findings_view_write_list(const struct analysis *analysis, const struct findings *findings,
                              size_t explained_count, struct screen *screen) {
  view_write_heading(screen, "What held it back", "wall time to save");
  struct table table = TABLE_OF(columns);
  for (size_t i = 0; i < findings->count; i++) {
    const struct finding *finding = &findings->items[i];
    phrase_time(table_cell(&table, STYLE_PLAIN), analysis, finding->cost_us);
    buffer_add_text(table_cell(&table, STYLE_WARNING), finding_kind_title(finding->kind));
    add_line_cells(&table, analysis, finding);
    if (i < explained_count) {
      buffer_add(table_note(&table, TEXT_COLUMN, STYLE_PLAIN), buffer_bytes(&finding->text));
    }
  }
  table_finish(&table, screen);
}

bool findings_view_write(const struct analysis *analysis, struct screen *screen) {
  struct findings findings = {0};
  bool is_done = findings_find_for_report(analysis, &findings);
  hangs_view_write_list(analysis, &findings.hangs, HANGS_VIEW_ANY_HEIGHT, screen);
  if (findings.count > 0) {
    findings_view_write_list(analysis, &findings, findings.count, screen);
  } else if (findings.hangs.count == 0) {
    bool is_whole = analysis->options->process == PROFILE_ALL_PROCESSES;
    screen_end_line(screen);
    screen_sentence(screen, STYLE_PLAIN,
                    is_whole ? "Nothing was found that held the run back."
                             : "Findings are about a whole run, not one process.");
  }
  view_write_warnings_beside(analysis, &findings.hangs, screen);
  findings_free(&findings);
  return is_done;
}
