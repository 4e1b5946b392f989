/* Who called what, and who started which processes. */
#include <limits.h>

#include "profiler/report/analysis/run_tree.h"
#include "profiler/report/text/glyph.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/table.h"
#include "profiler/report/text/views.h"

#define LEAST_SHARE "0.5%"

enum {
  LEAST_SHARE_DIVISOR = 200,
  LEVEL_WIDTH = 2,
  NUMBERS_WIDTH = 25, /* At most, with the gaps. */
  DEPTH_WIDTH = 4,    /* Of the mark of a row that is too deep to indent. */
  LEAST_NAME_WIDTH = 12,
  PLACE_WIDTH = 18,
  NAME_COLUMN = 3,
  /* To make room for its place, and for its name, a row is indented by no less than this. */
  LEAST_LEVELS_FOR_PLACE = 12,
  LEAST_LEVELS_FOR_NAME = 6,
  MOST_INDENTED_LEVELS = 256,
};

static const struct column columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, false},
    {COLUMN_NUMBER, 0, true},
    {COLUMN_TEXT, 32, false},
    {COLUMN_PATH_REMARK, UINT_MAX, false},
};

struct tree_view {
  const struct analysis *analysis;
  struct run_tree tree;
  struct table table;
  size_t columns;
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

static enum owner_kind shown_kind(const struct tree_view *view, const struct call_node *node) {
  bool seeks_module = node->kind == OWNER_PLUMBING &&
                      view->analysis->code.functions[node->function].kind == FRAME_IMPORTER;
  return seeks_module ? OWNER_IMPORT : node->kind;
}

static bool gathers_plumbing(const struct call_node *node) {
  return node->function == 0 && node->kind == OWNER_PLUMBING;
}

static void add_group_name(const struct tree_view *view, struct buffer *text,
                           const struct run_row *row) {
  const struct analysis *analysis = view->analysis;
  struct role_group group = {
      .role = analysis->roles.processes[row->process].role,
      .process_count = row->process_count,
      .is_profiled =
          profile_process(analysis->profile, row->process)->kind == PROCESS_KIND_PROFILED,
  };
  buffer_add_text(text, row->parent != 0 ? "» " : "");
  phrase_group(text, analysis, &group);
  buffer_add_text(text, group.is_profiled ? "" : " (" PHRASE_NOT_PROFILED ")");
}

static void add_name(const struct tree_view *view, struct buffer *text, const struct run_row *row) {
  if (row->node == 0) {
    add_group_name(view, text, row);
    return;
  }
  const struct call_node *node = call_tree_node(&view->tree.calls, row->node);
  if (gathers_plumbing(node)) {
    buffer_add_text(text, "[plumbing]");
  } else {
    phrase_function(text, view->analysis, node->function, shown_kind(view, node));
  }
}

static void add_group_place(const struct tree_view *view, struct buffer *text,
                            const struct run_row *row) {
  const struct analysis *analysis = view->analysis;
  struct launch launch = analysis->launches[row->process];
  bool is_said_above =
      row->parent != 0 && view->tree.rows[row->parent].node == 0 &&
      analysis->launches[view->tree.rows[row->parent].process].frame == launch.frame;
  if (launch.frame != 0 && !is_said_above) {
    phrase_launch(text, analysis, row->process);
  }
}

static void add_place(const struct tree_view *view, struct buffer *text,
                      const struct run_row *row) {
  if (row->node == 0) {
    add_group_place(view, text, row);
    return;
  }
  const struct call_node *node = call_tree_node(&view->tree.calls, row->node);
  if (gathers_plumbing(node)) {
    buffer_add_text(text, "outside any task");
  } else if (!stays_in_library(view, node)) {
    phrase_function_place(text, view->analysis, node->function, shown_kind(view, node));
  }
}

static size_t name_width(const struct tree_view *view, const struct run_row *row) {
  struct buffer name = {0};
  add_name(view, &name, row);
  size_t width = glyph_measure(buffer_bytes(&name), view->columns);
  buffer_free(&name);
  return width;
}

/* Whether a row has room for this many columns, if at most `levels` are indented. */
static bool has_room(const struct tree_view *view, size_t levels, size_t depth, size_t width) {
  size_t indentation = depth <= levels ? depth * LEVEL_WIDTH : levels * LEVEL_WIDTH + DEPTH_WIDTH;
  return NUMBERS_WIDTH + indentation + width <= view->columns;
}

/* Indents fewer levels, down to `least_levels`, if that gives the row room. */
static void make_room(struct tree_view *view, size_t least_levels, size_t depth, size_t width) {
  if (has_room(view, least_levels, depth, width)) {
    while (!has_room(view, view->indented_levels, depth, width) &&
           view->indented_levels > least_levels) {
      view->indented_levels--;
    }
  }
}

static void fit_row(struct tree_view *view, const struct run_row *row, size_t depth) {
  size_t width = name_width(view, row);
  make_room(view, LEAST_LEVELS_FOR_PLACE, depth, width + PLACE_WIDTH);
  make_room(view, LEAST_LEVELS_FOR_NAME, depth, width);
}

/* A name is never cut. One that has no room goes on a line of its own. */
static void add_name_cells(struct tree_view *view, const struct run_row *row, size_t depth) {
  struct table *table = &view->table;
  enum style style = row->node != 0
                         ? phrase_function_style(call_tree_node(&view->tree.calls, row->node)->kind)
                         : STYLE_STRONG;
  size_t width = name_width(view, row);
  struct buffer *text = table_cell(table, style);
  if (depth > 0) {
    add_branches(view, text, depth - 1, row->next_sibling != 0);
  }
  bool fits = has_room(view, view->indented_levels, depth, width);
  if (fits) {
    add_name(view, text, row);
  }
  add_place(view, table_cell(table, STYLE_PLACE), row);
  if (!fits) {
    add_name(view, table_note(table, has_room(view, 0, 0, width) ? NAME_COLUMN : 0, style), row);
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
  add_name_cells(view, row, depth);
}

static void visit_rows(struct tree_view *view,
                       void (*visit)(struct tree_view *, const struct run_row *, size_t depth)) {
  const struct run_row *rows = view->tree.rows;
  size_t depth = 0;
  uint32_t id = rows[0].first_child;
  while (id != 0) {
    visit(view, &rows[id], depth++);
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
  struct tree_view view = {.analysis = analysis,
                           .table = TABLE_OF(columns),
                           .columns = screen->columns,
                           .indented_levels = MOST_INDENTED_LEVELS};
  while (view.indented_levels > 1 &&
         !has_room(&view, view.indented_levels, SIZE_MAX, LEAST_NAME_WIDTH)) {
    view.indented_levels--;
  }
  uint64_t least = phrase_least_amount(analysis, analysis->measure, LEAST_SHARE_DIVISOR);
  bool is_done = run_tree_build(&view.tree, analysis, least);
  if (is_done) {
    visit_rows(&view, fit_row);
    visit_rows(&view, add_row);
  }
  view_write_heading(screen, "Call tree", phrase_measure(analysis->measure));
  table_finish(&view.table, screen);
  view_write_omissions(analysis, screen, LEAST_SHARE);
  run_tree_free(&view.tree);
  return is_done;
}
