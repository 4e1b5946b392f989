#include "profiler/report/text/phrases.h"

#include <inttypes.h>

#include "profiler/model/bytes.h"
#include "profiler/system/clock.h"

#define LOCALS "<locals>."

enum {
  TAB_WIDTH = 4,
  MAX_NAME_BYTES = 2048,
  LEAST_CALL_PERCENT = 20,
  WHOLE_CALL_PERCENT = 90,
};

static const struct {
  const char *name;
  const char *meaning;
} placeholders[] = {
    {RECORD_NAME_INTERPRETER, "start-up and exit"},
    {RECORD_NAME_NATIVE_THREAD, "runs no Python"},
    {RECORD_NAME_NOT_SAMPLED, "stack unknown"},
};

static bool is_short_run(const struct analysis *analysis) {
  return analysis->totals.elapsed_us < US_PER_S && analysis->totals.time.cpu_us < US_PER_S;
}

uint64_t phrase_least_time_us(const struct analysis *analysis, unsigned divisor) {
  uint64_t step_us = is_short_run(analysis) ? US_PER_MS : US_PER_S / 100;
  uint64_t visible_us = 1 + step_us / 2;
  uint64_t share_us = analysis->whole / divisor;
  return share_us > visible_us ? share_us : visible_us;
}

void phrase_time(struct buffer *text, const struct analysis *analysis, uint64_t time_us) {
  double seconds = (double)time_us / US_PER_S;
  if (is_short_run(analysis)) {
    buffer_format(text, "%.0f ms", (double)time_us / US_PER_MS);
  } else if (seconds < 100) {
    buffer_format(text, "%.2f s", seconds);
  } else {
    buffer_format(text, "%.*f s", seconds < 1000 ? 1 : 0, seconds);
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
    buffer_format(text, "%.0f%%", percent);
  }
}

const char *phrase_metric(const struct analysis *analysis) {
  return analysis->options->metric == REPORT_METRIC_CPU ? "CPU time" : "wall time";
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
  if (kind != OWNER_IMPORT) {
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
  if (code->file != 0) {
    struct record_bytes path = analysis->code.files[code->file].short_path;
    buffer_add(text, path.size > 0 ? path : record_text("<unnamed>"));
    if (line != 0 || !analysis->code.functions[function].is_module) {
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

/* An import statement says for itself what it calls. */
static bool is_call_evident(const struct analysis *analysis, const struct hot_spot *spot) {
  uint32_t file = profile_function(analysis->profile, spot->function)->file;
  struct record_bytes source = profile_source_line(analysis->profile, file, spot->line);
  phrase_take_indentation(&source);
  return is_import(&analysis->code.functions[spot->call]) &&
         (spot->kind == OWNER_IMPORT || bytes_start_with(source, "from ") ||
          (bytes_start_with(source, "import ") && !bytes_contain(source, ",")));
}

/* A method goes by its class, and a function by the public part of its module's name. */
static void add_callee(struct buffer *text, const struct analysis *analysis, uint32_t function) {
  const struct indexed_function *callee = &analysis->code.functions[function];
  struct record_bytes name = profile_function_name(analysis->profile, function);
  if (is_import(callee)) {
    phrase_function(text, analysis, function, OWNER_IMPORT);
    return;
  }
  struct record_bytes module = module_of(analysis, function);
  if (module.size > 0 && !bytes_contain(name, ".")) {
    size_t private_part = bytes_find(module, "._");
    buffer_add(text, private_part != BYTES_NOT_FOUND ? bytes_first(module, private_part) : module);
    buffer_add_text(text, ".");
  }
  add_name(text, name);
}

void phrase_call(struct buffer *text, const struct analysis *analysis, const struct hot_spot *spot) {
  double percent = percent_of(spot->call_amount, spot->amount);
  if (spot->call == 0 || percent < LEAST_CALL_PERCENT || is_call_evident(analysis, spot)) {
    return;
  }
  if (percent < WHOLE_CALL_PERCENT) {
    buffer_format(text, "%.0f%% ", percent);
  }
  buffer_add_text(text, "in ");
  add_callee(text, analysis, spot->call);
}

void phrase_group(struct buffer *text, const struct analysis *analysis,
                 const struct role_group *group) {
  if (group->process_count > 1) {
    buffer_format(text, "%" PRIu32 " × ", group->process_count);
  }
  buffer_add(text, roles_name(&analysis->roles, group->role));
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
