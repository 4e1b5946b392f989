#include "profiler/report/text/phrases.h"

#include <inttypes.h>

#include "profiler/model/bytes.h"
#include "profiler/system/clock.h"

#define LOCALS "<locals>."

enum {
  TAB_WIDTH = 4,
  MAX_NAME_BYTES = 2048,
  WHOLE_CALL_PERCENT = 90,
};

static const struct {
  const char *name;
  const char *meaning;
} placeholders[] = {
    {RECORD_NAME_INTERPRETER, "start-up and exit"},
    {RECORD_NAME_NATIVE_THREAD, "runs no Python"},
    {RECORD_NAME_NOT_SAMPLED, "stack unknown"},
    {RECORD_NAME_PROCESS_EXIT, "freeing its memory"},
    {RECORD_NAME_PROFILER, "its thread in each process"},
};

static bool is_short_run(const struct analysis *analysis) {
  return analysis->totals.elapsed_us < US_PER_S && analysis->totals.time.cpu_us < US_PER_S;
}

uint64_t phrase_least_amount(const struct analysis *analysis, enum measure measure,
                             unsigned divisor) {
  uint64_t step_us = is_short_run(analysis) ? US_PER_MS : US_PER_S / 100;
  uint64_t visible = measure_is_in_bytes(measure) ? 1 : 1 + step_us / 2;
  uint64_t share = analysis_whole(analysis, measure) / divisor;
  return share > visible ? share : visible;
}

void phrase_time(struct buffer *text, const struct analysis *analysis, uint64_t time_us) {
  double seconds = without_tie((double)time_us / US_PER_S);
  if (is_short_run(analysis)) {
    buffer_format(text, "%.0f ms", without_tie((double)time_us / US_PER_MS));
  } else if (seconds < 100) {
    buffer_format(text, "%.2f s", seconds);
  } else {
    buffer_format(text, "%.*f s", seconds < 1000 ? 1 : 0, seconds);
  }
}

void phrase_bytes(struct buffer *text, uint64_t bytes) {
  static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  double size = (double)bytes;
  size_t unit = 0;
  for (; size >= 999.5; unit++) {
    size /= 1000;
  }
  int decimals = size < 9.995 ? 2 : 1;
  buffer_format(text, "%.*f %s", unit > 0 && size < 99.95 ? decimals : 0, without_tie(size),
                units[unit]);
}

void phrase_amount(struct buffer *text, const struct analysis *analysis, enum measure measure,
                   uint64_t amount) {
  if (measure_is_in_bytes(measure)) {
    phrase_bytes(text, amount);
  } else {
    phrase_time(text, analysis, amount);
  }
}

static double percent_of(uint64_t part, uint64_t whole) {
  return whole > 0 ? 100 * (double)part / (double)whole : 0;
}

void phrase_share(struct buffer *text, uint64_t part, uint64_t whole) {
  double percent = percent_of(part, whole);
  if (part > 0 && percent < 1) {
    buffer_add_text(text, "<1%");
  } else {
    buffer_format(text, "%.0f%%", without_tie(percent));
  }
}

const char *phrase_measure(enum measure measure) {
  static const char *const names[MEASURE_COUNT] = {
      [MEASURE_CPU] = "CPU time",
      [MEASURE_WALL] = "wall time",
      [MEASURE_AWAIT] = "await time",
      [MEASURE_ALLOCATED] = "memory allocated",
      [MEASURE_PEAK] = "memory held at the peak",
      [MEASURE_LIVE] = "memory held at the end",
  };
  return names[measure];
}

static void add_name(struct buffer *text, struct record_bytes name) {
  name.size = name.size < MAX_NAME_BYTES ? name.size : MAX_NAME_BYTES;
  for (size_t at; (at = bytes_find(name, LOCALS)) != BYTES_NOT_FOUND;) {
    buffer_add(text, bytes_first(name, at));
    name = bytes_from(name, at + strlen(LOCALS));
  }
  buffer_add(text, name);
}

static struct record_bytes module_of(const struct analysis *analysis, uint32_t function) {
  return code_index_module(&analysis->code, profile_function(analysis->profile, function)->file);
}

void phrase_function(struct buffer *text, const struct analysis *analysis, uint32_t function,
                     enum owner_kind kind) {
  if (kind == OWNER_COMPILED_TASK) {
    buffer_add_text(text, "[compiled task]");
  } else if (kind != OWNER_IMPORT) {
    add_name(text, profile_function_name(analysis->profile, function));
  } else if (analysis->code.functions[function].is_module) {
    buffer_add_text(text, "import ");
    buffer_add(text, module_of(analysis, function));
  } else {
    buffer_add_text(text, "imports");
  }
}

enum style phrase_function_style(enum owner_kind kind) {
  return kind == OWNER_USER ? STYLE_STRONG : STYLE_PLAIN;
}

void phrase_place(struct buffer *text, const struct analysis *analysis, uint32_t function,
                  uint32_t line) {
  const struct profile_function *code = profile_function(analysis->profile, function);
  const struct indexed_function *indexed = &analysis->code.functions[function];
  if (code->file != 0 && !indexed->starts_native_thread) {
    struct record_bytes path = analysis->code.files[code->file].short_path;
    buffer_add(text, path.size > 0 ? path : record_text("<unnamed>"));
    if (indexed->kind != FRAME_NATIVE && (line != 0 || !indexed->is_module)) {
      buffer_format(text, ":%" PRIu32, line != 0 ? line : code->line);
    }
    return;
  }
  for (size_t i = 0; i < sizeof(placeholders) / sizeof(placeholders[0]); i++) {
    if (bytes_equal(profile_text(analysis->profile, code->name), placeholders[i].name)) {
      buffer_add_text(text, placeholders[i].meaning);
    }
  }
}

static bool has_native_frames(const struct profile *profile) {
  for (uint32_t id = 1; id <= profile->functions.count; id++) {
    if (totals_function_is_native(profile, id) &&
        !bytes_start_with(profile_function_name(profile, id), "[")) {
      return true;
    }
  }
  return false;
}

void phrase_function_place(struct buffer *text, const struct analysis *analysis, uint32_t function,
                           enum owner_kind kind) {
  if (kind == OWNER_COMPILED_TASK) {
    buffer_add_text(text, has_native_frames(analysis->profile) ? "" : "try --prof-native");
  } else if (kind != OWNER_IMPORT) {
    phrase_place(text, analysis, function, 0);
  }
}

void phrase_source(struct buffer *text, const struct analysis *analysis, uint32_t function,
                   uint32_t line) {
  uint32_t file = profile_function(analysis->profile, function)->file;
  struct record_bytes source = profile_source_line(analysis->profile, file, line);
  phrase_take_indentation(&source);
  if (source.size > 0) {
    buffer_add(text, source);
  } else {
    phrase_function(text, analysis, function, OWNER_USER);
  }
}

void phrase_launch(struct buffer *text, const struct analysis *analysis, uint32_t process) {
  if (analysis->launches[process].frame != 0) {
    const struct profile_stack *frame =
        profile_stack(analysis->profile, analysis->launches[process].frame);
    phrase_place(text, analysis, frame->function, frame->line);
  }
}

static bool is_import(const struct indexed_function *callee) {
  return callee->kind == FRAME_IMPORTER || (callee->is_module && callee->kind != FRAME_COMMAND);
}

/* A package exports the functions of its private modules, and of those that are named after them.
 */
static struct record_bytes public_module(struct record_bytes module, struct record_bytes function) {
  size_t private_part = bytes_find(module, "._");
  module = private_part != BYTES_NOT_FOUND ? bytes_first(module, private_part) : module;
  for (;;) {
    struct record_bytes last = bytes_last_part(module, ".");
    if (last.size == module.size || !bytes_are_equal(last, function)) {
      return module;
    }
    module.size -= last.size + 1;
  }
}

void phrase_callee(struct buffer *text, const struct analysis *analysis, uint32_t function) {
  const struct indexed_function *callee = &analysis->code.functions[function];
  struct record_bytes name = profile_function_name(analysis->profile, function);
  if (is_import(callee)) {
    phrase_function(text, analysis, function, OWNER_IMPORT);
    return;
  }
  if (callee->starts_native_thread) {
    buffer_add(text, bytes_from(bytes_first(name, name.size - 1), 1));
    return;
  }
  struct record_bytes module = module_of(analysis, function);
  if (module.size > 0 && callee->kind != FRAME_NATIVE && !bytes_contain(name, ".")) {
    buffer_add(text, public_module(module, name));
    buffer_add_text(text, ".");
  }
  add_name(text, name);
}

/* The callee need not be named if the line is an import statement, or has the name in its text. */
static bool is_call_evident(const struct analysis *analysis, const struct hot_spot *spot,
                            const char *whole_callee) {
  uint32_t file = profile_function(analysis->profile, spot->function)->file;
  struct record_bytes source = profile_source_line(analysis->profile, file, spot->line);
  phrase_take_indentation(&source);
  if (!is_import(&analysis->code.functions[spot->call])) {
    return whole_callee != NULL && bytes_contain(source, whole_callee);
  }
  return spot->kind == OWNER_IMPORT || bytes_start_with(source, "from ") ||
         (bytes_start_with(source, "import ") && !bytes_contain(source, ","));
}

void phrase_call(struct buffer *text, const struct analysis *analysis,
                 const struct hot_spot *spot) {
  double percent = percent_of(spot->call_amount, spot->amount);
  if (spot->call == 0 || percent < HOT_SPOT_NOTABLE_CALL_PERCENT) {
    return;
  }
  struct buffer callee = {0};
  phrase_callee(&callee, analysis, spot->call);
  bool is_whole = percent >= WHOLE_CALL_PERCENT;
  if (!is_call_evident(analysis, spot, is_whole ? callee.data : NULL)) {
    if (!is_whole) {
      buffer_format(text, "%.0f%% ", without_tie(percent));
    }
    buffer_add_text(text, "in ");
    buffer_add(text, buffer_bytes(&callee));
  }
  text->has_failed = text->has_failed || callee.has_failed;
  buffer_free(&callee);
}

void phrase_group(struct buffer *text, const struct analysis *analysis,
                  const struct role_group *group) {
  if (group->process_count > 1) {
    buffer_format(text, "%" PRIu32 " × ", group->process_count);
  }
  buffer_add(text, roles_name(&analysis->roles, group->role));
}

void phrase_amount_cells(struct table *table, const struct analysis *analysis, enum measure measure,
                         uint64_t amount, enum style style) {
  phrase_amount(table_cell(table, style), analysis, measure, amount);
  phrase_share(table_cell(table, style), amount, analysis_whole(analysis, measure));
}

void phrase_function_cells(struct table *table, const struct analysis *analysis, uint32_t function,
                           enum owner_kind kind, enum style style) {
  phrase_function(table_cell(table, style), analysis, function, kind);
  phrase_function_place(table_cell(table, STYLE_PLACE), analysis, function, kind);
}

void phrase_call_cell(struct table *table, const struct analysis *analysis,
                      const struct hot_spot *spot) {
  bool is_firm = analysis->code.functions[spot->call].starts_native_thread;
  phrase_call(is_firm ? table_firm_remark(table, table->column_count - 2, STYLE_FAINT)
                      : table_cell(table, STYLE_FAINT),
              analysis, spot);
}

void phrase_lost_samples(struct buffer *text, const struct analysis *analysis) {
  uint64_t lost = analysis->totals.sampling.lost_samples;
  buffer_format(text, "%" PRIu64 " %s lost.", lost, lost == 1 ? "sample was" : "samples were");
}

size_t phrase_take_indentation(struct record_bytes *source) {
  size_t width = 0;
  while (bytes_start_with(*source, " ") || bytes_start_with(*source, "\t")) {
    width += source->data[0] == '\t' ? TAB_WIDTH : 1;
    *source = bytes_from(*source, 1);
  }
  return width;
}
