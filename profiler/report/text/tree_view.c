/* Who called what, for each role. */
#include "profiler/report/analysis/call_tree.h"
#include "profiler/report/text/labels.h"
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
    {COLUMN_NUMBER, LABEL_TIME_WIDTH, false},
    {COLUMN_NUMBER, LABEL_SHARE_WIDTH, false},
    {COLUMN_NUMBER, 0, true},
    {COLUMN_TEXT, 32, false},
    {COLUMN_PATH_REMARK, 60, false},
};

struct tree_view {
  const struct analysis *analysis;
  struct call_tree tree;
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

static void add_node_row(struct tree_view *view, uint32_t id, size_t depth) {
  const struct analysis *analysis = view->analysis;
  const struct call_node *node = call_tree_node(&view->tree, id);
  const struct call_times *times = &view->tree.times[id];
  struct table *table = &view->table;
  label_time(table_cell(table, STYLE_PLAIN), analysis, times->total_us);
  label_share(table_cell(table, STYLE_PLAIN), times->total_us, analysis->whole_us);
  struct buffer *text = table_cell(table, STYLE_PLAIN);
  if (times->self_us > 0) {
    label_time(text, analysis, times->self_us);
  }
  text = table_cell(table, label_function_style(node->kind));
  add_branches(view, text, depth, times->next_sibling != 0);
  if (node->function == 0) {
    buffer_add_text(text, "[plumbing]");
    buffer_add_text(table_cell(table, STYLE_PLACE), "outside any task");
    return;
  }
  label_function(text, analysis, node->function, node->kind);
  text = table_cell(table, STYLE_PLACE);
  if (node->kind != OWNER_IMPORT) {
    label_place(text, analysis, node->function, 0);
  }
}

static void add_node_rows(struct tree_view *view) {
  const struct call_times *times = view->tree.times;
  size_t depth = 0;
  uint32_t id = times[0].first_child;
  while (id != 0) {
    add_node_row(view, id, depth++);
    uint32_t next = times[id].first_child;
    while (next == 0 && id != 0) {
      next = times[id].next_sibling;
      id = call_tree_node(&view->tree, id)->parent;
      depth--;
    }
    id = next;
  }
}

static void add_text_row(struct table *table, const char *total, const char *self) {
  const char *const cells[] = {total, "", self, "", ""};
  for (size_t i = 0; i < table->column_count; i++) {
    buffer_add_text(table_cell(table, STYLE_FAINT), cells[i]);
  }
}

static bool add_group(struct tree_view *view, const struct role_group *group, uint64_t least_us) {
  if (!call_tree_weigh(&view->tree, group->role, least_us)) {
    return false;
  }
  struct table *table = &view->table;
  bool is_first = table->cell_count == 0;
  add_text_row(table, is_first ? "total" : "", is_first ? "self" : "");
  label_time(table_cell(table, STYLE_STRONG), view->analysis, group->counted_us);
  label_share(table_cell(table, STYLE_STRONG), group->counted_us, view->analysis->whole_us);
  table_cell(table, STYLE_PLAIN);
  label_group(table_cell(table, STYLE_STRONG), view->analysis, group);
  table_cell(table, STYLE_PLAIN);
  add_node_rows(view);
  return true;
}

bool tree_view_write(const struct analysis *analysis, struct screen *screen) {
  struct tree_view view = {.analysis = analysis, .table = TABLE_OF(columns), .indented_levels = 1};
  while (view.indented_levels < MOST_INDENTED_LEVELS &&
         view.indented_levels * LEVEL_WIDTH + UNINDENTED_COLUMNS < screen->columns) {
    view.indented_levels++;
  }
  uint64_t least_us = label_least_time_us(analysis, LEAST_SHARE_DIVISOR);
  bool is_done = call_tree_build(&view.tree, analysis);
  for (size_t i = 0; is_done && i < analysis->group_count; i++) {
    if (analysis->groups[i].counted_us >= least_us) {
      is_done = add_group(&view, &analysis->groups[i], least_us);
    }
  }
  view_write_heading(screen, "Call tree", label_metric(analysis));
  table_finish(&view.table, screen);
  view_write_omissions(analysis, screen, LEAST_SHARE);
  call_tree_free(&view.tree);
  return is_done;
}
