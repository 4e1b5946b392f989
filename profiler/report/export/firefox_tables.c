#include "profiler/report/export/firefox_tables.h"

#include "profiler/report/json_text.h"

#define NULL_CELL UINT32_MAX

/* A row is an array of cells. Its key is the whole row. */
enum {
  FUNCTION_NAME,
  FUNCTION_FILE,
  FUNCTION_LINE,
  FUNCTION_IS_PYTHON,
  FUNCTION_WIDTH,
};

enum {
  FRAME_FUNCTION,
  FRAME_LINE,
  FRAME_CATEGORY,
  FRAME_WIDTH,
};

enum {
  STACK_PREFIX,
  STACK_FRAME,
  STACK_CATEGORY,
  STACK_WIDTH,
};

static uint32_t add_row(struct firefox_tables *tables, struct intern_table *table, const void *row,
                        size_t size) {
  uint32_t id = intern_table_add(table, row, size);
  tables->has_failed |= id == 0;
  return id - 1;
}

uint32_t firefox_tables_add_string(struct firefox_tables *tables, struct record_bytes text) {
  return add_row(tables, &tables->strings, text.data, text.size);
}

static uint32_t add_function(struct firefox_tables *tables,
                             const struct export_function *function) {
  bool has_file = function->path.size > 0;
  uint32_t row[FUNCTION_WIDTH] = {
      [FUNCTION_LINE] = function->line != 0 ? function->line : NULL_CELL,
      [FUNCTION_IS_PYTHON] = has_file && !function->is_native,
  };
  row[FUNCTION_NAME] = firefox_tables_add_string(tables, function->name);
  row[FUNCTION_FILE] = has_file ? firefox_tables_add_string(tables, function->path) : NULL_CELL;
  return add_row(tables, &tables->functions, row, sizeof(row));
}

static enum firefox_category category_of_code(const struct export_function *function) {
  if (function->is_native) {
    return FIREFOX_NATIVE;
  }
  return function->path.size > 0 ? FIREFOX_PYTHON : FIREFOX_OTHER;
}

static uint32_t add_call(struct firefox_tables *tables, uint32_t prefix, uint32_t stack,
                         enum firefox_category category) {
  struct profile_stack place = export_frame(tables->source, stack);
  struct export_function function = export_function(tables->source, place.function);
  category = category == FIREFOX_CATEGORY_OF_CODE ? category_of_code(&function) : category;
  uint32_t frame[FRAME_WIDTH] = {
      [FRAME_FUNCTION] = add_function(tables, &function),
      [FRAME_LINE] = place.line != 0 ? place.line : NULL_CELL,
      [FRAME_CATEGORY] = category,
  };
  uint32_t row[STACK_WIDTH] = {
      [STACK_PREFIX] = prefix,
      [STACK_FRAME] = add_row(tables, &tables->frames, frame, sizeof(frame)),
      [STACK_CATEGORY] = category,
  };
  return add_row(tables, &tables->stacks, row, sizeof(row));
}

/* Remembers each call, since samples share most of theirs. */
static uint32_t find_call(struct firefox_tables *tables, uint32_t prefix, uint32_t stack,
                          enum firefox_category category) {
  uint64_t *known = tally_find(&tables->calls, (struct tally_key){stack, category});
  if (known == NULL) {
    tables->has_failed = true;
    return 0;
  }
  if (*known == 0) {
    *known = (uint64_t)add_call(tables, prefix, stack, category) + 1;
  }
  return (uint32_t)(*known - 1);
}

uint32_t firefox_tables_add_stack(struct firefox_tables *tables, uint32_t stack,
                                  enum firefox_category category) {
  tables->calls.width = 1;
  struct tally_key key = {stack, category};
  uint32_t known_row = intern_table_find(&tables->calls.keys, &key, sizeof(key));
  if (known_row != 0) {
    return (uint32_t)(*tally_amounts_at(&tables->calls, known_row) - 1);
  }
  struct export_path path = export_path(tables->source, 0, stack);
  uint32_t prefix = NULL_CELL;
  for (size_t i = 0; i + 1 < path.count; i++) {
    prefix = find_call(tables, prefix, path.stacks[i], FIREFOX_CATEGORY_OF_CODE);
  }
  return find_call(tables, prefix, stack, category);
}

void firefox_add_constant_column(struct buffer *output, const char *name, const char *value,
                                 size_t count) {
  buffer_format(output, ",\"%s\":[", name);
  for (size_t i = 0; i < count; i++) {
    buffer_add_text(output, i > 0 ? "," : "");
    buffer_add_text(output, value);
    buffer_drain(output);
  }
  buffer_add_text(output, "]");
}

static uint32_t cell_at(const struct intern_table *table, uint32_t id, unsigned column) {
  return ((const uint32_t *)intern_table_key(table, id, NULL))[column];
}

static void add_column(struct buffer *output, const char *name, const struct intern_table *table,
                       unsigned column) {
  buffer_format(output, ",\"%s\":[", name);
  for (uint32_t id = 1; id <= table->count; id++) {
    buffer_drain(output);
    buffer_add_text(output, id > 1 ? "," : "");
    if (cell_at(table, id, column) == NULL_CELL) {
      buffer_add_text(output, "null");
    } else {
      json_add_number(output, cell_at(table, id, column));
    }
  }
  buffer_add_text(output, "]");
}

static void begin_table(struct buffer *output, const char *name, const struct intern_table *table) {
  buffer_format(output, ",\n\"%s\":{", name);
  json_add_field(output, "length", table->count);
}

static void add_stack_table(struct buffer *output, const struct intern_table *stacks) {
  begin_table(output, "stackTable", stacks);
  add_column(output, "prefix", stacks, STACK_PREFIX);
  add_column(output, "frame", stacks, STACK_FRAME);
  add_column(output, "category", stacks, STACK_CATEGORY);
  firefox_add_constant_column(output, "subcategory", "0", stacks->count);
  buffer_add_text(output, "}");
}

static void add_frame_table(struct buffer *output, const struct intern_table *frames) {
  begin_table(output, "frameTable", frames);
  add_column(output, "func", frames, FRAME_FUNCTION);
  add_column(output, "line", frames, FRAME_LINE);
  add_column(output, "category", frames, FRAME_CATEGORY);
  firefox_add_constant_column(output, "subcategory", "0", frames->count);
  firefox_add_constant_column(output, "address", "-1", frames->count);
  firefox_add_constant_column(output, "inlineDepth", "0", frames->count);
  firefox_add_constant_column(output, "innerWindowID", "0", frames->count);
  firefox_add_constant_column(output, "nativeSymbol", "null", frames->count);
  firefox_add_constant_column(output, "implementation", "null", frames->count);
  firefox_add_constant_column(output, "column", "null", frames->count);
  buffer_add_text(output, "}");
}

/* Python passes for JavaScript, so that the viewer's filter hides native frames. */
static void add_function_table(struct buffer *output, const struct intern_table *functions) {
  begin_table(output, "funcTable", functions);
  add_column(output, "name", functions, FUNCTION_NAME);
  add_column(output, "fileName", functions, FUNCTION_FILE);
  add_column(output, "lineNumber", functions, FUNCTION_LINE);
  firefox_add_constant_column(output, "columnNumber", "null", functions->count);
  firefox_add_constant_column(output, "resource", "-1", functions->count);
  firefox_add_constant_column(output, "relevantForJS", "false", functions->count);
  buffer_add_text(output, ",\"isJS\":[");
  for (uint32_t id = 1; id <= functions->count; id++) {
    json_separate(output);
    buffer_add_text(output, cell_at(functions, id, FUNCTION_IS_PYTHON) != 0 ? "true" : "false");
  }
  buffer_add_text(output, "]}");
}

void firefox_tables_finish(struct firefox_tables *tables, struct buffer *output) {
  add_stack_table(output, &tables->stacks);
  add_frame_table(output, &tables->frames);
  add_function_table(output, &tables->functions);
  buffer_add_text(output,
                  ",\n\"resourceTable\":{\"length\":0,\"lib\":[],\"name\":[],\"host\":[],"
                  "\"type\":[]},\"nativeSymbols\":{\"length\":0,\"libIndex\":[],\"address\":[],"
                  "\"name\":[],\"functionSize\":[]},\n\"stringArray\":[");
  for (uint32_t id = 1; id <= tables->strings.count; id++) {
    struct record_bytes text;
    text.data = intern_table_key(&tables->strings, id, &text.size);
    json_separate(output);
    json_add_string(output, text);
  }
  buffer_add_text(output, "]");
  output->has_failed |= tables->has_failed;
  intern_table_free(&tables->strings);
  intern_table_free(&tables->functions);
  intern_table_free(&tables->frames);
  intern_table_free(&tables->stacks);
  tally_free(&tables->calls);
}
