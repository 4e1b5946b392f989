/* Who called what, and who started which processes. */
#include <limits.h>

#include "profiler/report/analysis/run_tree.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/table.h"
#include "profiler/report/text/views.h"

#define LEAST_SHARE "0.5%"

enum {
  LEAST_SHARE_DIVISOR = 200,
  LEVEL_WIDTH = 2,
  UNINDENTED_COLUMNS = 40, /* What a row needs beside its indentation. */
  MOST_INDENTED_LEVELS = 256,
};

static const struct column columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, false},
    {COLUMN_NUMBER, 0, true},
    {COLUMN_TEXT, 32, false},
    {COLUMN_PATH_REMARK, 60, false},
};

struct tree_view {
  const struct analysis *analysis;
  struct run_tree tree;
  struct table table;
  size_t indented_levels;                 /* Deeper rows give their depth as a number. */
  bool has_sibling[MOST_INDENTED_LEVELS]; /* For each node on the path to the current one. */
};

static void add_branches(struct tree_view *view, struct buffer *text, size_t depth,
                         bool has_sibling) {
  for (size_t level = 0; level < depth && level < view->indented_levels; level++) {
    buffer_add_text(text, view->has_sibling[level] ? "│ " : "  ");
  }
  if (depth < view->indented_levels) {
    view->has_sibling[depth] = has_sibling;
    buffer_add_text(text, has_sibling ? "├ " : "└ ");
  } else {
    buffer_format(text, "%zu: ", depth + 1);
  }
}

/* Machine code has no line, so its place would only repeat its caller's. */
static bool stays_in_library(const struct tree_view *view, const struct call_node *node) {
  const struct profile *profile = view->analysis->profile;
  uint32_t caller =
      node->parent != 0 ? call_tree_node(&view->tree.calls, node->parent)->function : 0;
  return caller != 0 && totals_function_is_native(profile, node->function) &&
         profile_function(profile, caller)->file == profile_function(profile, node->function)->file;
}

static void add_call_cells(struct tree_view *view, const struct run_row *row, size_t depth) {
  const struct call_node *node = call_tree_node(&view->tree.calls, row->node);
  struct table *table = &view->table;
  struct buffer *text = table_cell(table, phrase_function_style(node->kind));
  add_branches(view, text, depth - 1, row->next_sibling != 0);
  if (node->function == 0) {
    buffer_add_text(text, "[plumbing]");
    buffer_add_text(table_cell(table, STYLE_PLACE), "outside any task");
    return;
  }
  bool seeks_module = node->kind == OWNER_PLUMBING &&
                      view->analysis->code.functions[node->function].kind == FRAME_IMPORTER;
  enum owner_kind kind = seeks_module ? OWNER_IMPORT : node->kind;
  phrase_function(text, view->analysis, node->function, kind);
  text = table_cell(table, STYLE_PLACE);
  if (kind != OWNER_IMPORT && !stays_in_library(view, node)) {
    phrase_place(text, view->analysis, node->function, 0);
  }
}

static void add_group_cells(struct tree_view *view, const struct run_row *row, size_t depth) {
  const struct analysis *analysis = view->analysis;
  struct role_group group = {
      .role = analysis->roles.processes[row->process].role,
      .process_count = row->process_count,
      .is_profiled =
          profile_process(analysis->profile, row->process)->kind == PROCESS_KIND_PROFILED,
  };
  struct buffer *text = table_cell(&view->table, STYLE_STRONG);
  if (depth > 0) {
    add_branches(view, text, depth - 1, row->next_sibling != 0);
    buffer_add_text(text, "» ");
  }
  phrase_group(text, analysis, &group);
  buffer_add_text(text, group.is_profiled ? "" : " (" PHRASE_NOT_PROFILED ")");
  text = table_cell(&view->table, STYLE_PLACE);
  struct launch launch = analysis->launches[row->process];
  bool is_said_above =
      row->parent != 0 && view->tree.rows[row->parent].node == 0 &&
      analysis->launches[view->tree.rows[row->parent].process].frame == launch.frame;
  if (launch.frame != 0 && !is_said_above) {
    phrase_launch(text, analysis, row->process);
  }
}

static void add_text_row(struct table *table, const char *total, const char *self) {
  const char *const cells[] = {total, "", self, "", ""};
  for (size_t i = 0; i < table->column_count; i++) {
    buffer_add_text(table_cell(table, STYLE_FAINT), cells[i]);
  }
}

static void add_row(struct tree_view *view, const struct run_row *row, size_t depth) {
  const struct analysis *analysis = view->analysis;
  struct table *table = &view->table;
  if (depth == 0) {
    bool is_first = table->cell_count == 0;
    add_text_row(table, is_first ? "total" : "", is_first ? "self" : "");
  }
  enum style style = row->node == 0 ? STYLE_STRONG : STYLE_PLAIN;
  phrase_amount_cells(table, analysis, analysis->measure, row->total, style);
  struct buffer *text = table_cell(table, STYLE_PLAIN);
  if (row->self >=
      (row->node != 0 ? 1 : phrase_least_amount(analysis, analysis->measure, UINT_MAX))) {
    phrase_amount(text, analysis, analysis->measure, row->self);
  }
  if (row->node == 0) {
    add_group_cells(view, row, depth);
  } else {
    add_call_cells(view, row, depth);
  }
}

static void add_rows(struct tree_view *view) {
  const struct run_row *rows = view->tree.rows;
  size_t depth = 0;
  uint32_t id = rows[0].first_child;
  while (id != 0) {
    add_row(view, &rows[id], depth++);
    uint32_t next = rows[id].first_child;
    while (next == 0 && id != 0) {
      next = rows[id].next_sibling;
      id = rows[id].parent;
      depth--;
    }
    id = next;
  }
}

bool tree_view_write(const struct analysis *analysis, struct screen *screen) {
  struct tree_view view = {.analysis = analysis, .table = TABLE_OF(columns), .indented_levels = 1};
  while (view.indented_levels < MOST_INDENTED_LEVELS &&
         view.indented_levels * LEVEL_WIDTH + UNINDENTED_COLUMNS < screen->columns) {
    view.indented_levels++;
  }
  uint64_t least = phrase_least_amount(analysis, analysis->measure, LEAST_SHARE_DIVISOR);
  bool is_done = run_tree_build(&view.tree, analysis, least);
  if (is_done) {
    add_rows(&view);
  }
  view_write_heading(screen, "Call tree", phrase_measure(analysis->measure));
  table_finish(&view.table, screen);
  view_write_omissions(analysis, screen, LEAST_SHARE);
  run_tree_free(&view.tree);
  return is_done;
}
