#include "profiler/aggregator/recording/translator.h"

#include <stdlib.h>

#include "profiler/aggregator/bytes.h"
#include "profiler/aggregator/recording/native_stacks.h"
#include "profiler/aggregator/recording/wait_kind.h"
#include "profiler/containers/array.h"

bool translator_init(struct translator *translator, struct catalog *catalog,
                     struct record_bytes working_folder) {
  *translator = (struct translator){
      .catalog = catalog,
      .working_folder = bytes_to_string(bytes_clip(working_folder, CATALOG_MAX_NAME_BYTES)),
  };
  return translator->working_folder != NULL;
}

/* A code object can claim any line, so a wild one is unknown and not nonsense. */
static uint32_t checked_line(uint64_t line) {
  return line <= INT32_MAX ? (uint32_t)line : 0;
}

static bool add_code(struct translator_codes *codes, struct catalog_code code) {
  if ((code.id == 0 && code.path == 0) || codes->count >= RECORD_MAX_PIPE_IDS ||
      !array_reserve(&codes->items, &codes->capacity, codes->count + 1, sizeof(code))) {
    return false;
  }
  codes->items[codes->count++] = code;
  return true;
}

bool translator_add_file(struct translator *translator, const struct record_file *file) {
  if (file->origin == FILE_ORIGIN_NATIVE) {
    return add_code(&translator->files, native_stacks_file(translator, file->path));
  }
  struct catalog_code code =
      catalog_file(translator->catalog, file->path, translator->working_folder);
  code.waits = wait_kind_find_file(file->path);
  return add_code(&translator->files, code);
}

bool translator_add_function(struct translator *translator,
                             const struct record_function *function) {
  if (function->file > translator->files.count) {
    return false;
  }
  struct catalog_code file =
      function->file != 0 ? translator->files.items[function->file - 1] : (struct catalog_code){0};
  struct source_claim claim = {
      .first_line = checked_line(function->line),
      .name = bytes_clip(function->name, CATALOG_MAX_NAME_BYTES),
      .fingerprint = function->fingerprint,
      .process = translator->process,
      .started_us = translator->started_us,
      .seen_us = function->seen_us,
  };
  struct catalog_code version = catalog_version(translator->catalog, file, claim);
  struct catalog_code code =
      catalog_function(translator->catalog, version, claim.first_line, claim.name);
  code.waits = wait_kind_find_function(file.waits, claim.name);
  return add_code(&translator->functions, code);
}

bool translator_add_stack(struct translator *translator, const struct record_stack *stack) {
  if (stack->parent > translator->stack_count || stack->function == 0 ||
      stack->function > translator->functions.count) {
    return false;
  }
  struct translator_stack parent =
      stack->parent != 0 ? translator->stacks[stack->parent - 1] : (struct translator_stack){0};
  if (parent.depth >= RECORD_MAX_STACK_DEPTH) {
    return false;
  }
  struct translator_stack added = {.depth = parent.depth + 1,
                                   .parent = (uint32_t)stack->parent,
                                   .line = checked_line(stack->line),
                                   .function = translator->functions.items[stack->function - 1]};
  added.id = catalog_stack(translator->catalog, parent.id, added.function, added.line);
  return translator_number_stack(translator, added);
}

bool translator_number_stack(struct translator *translator, struct translator_stack stack) {
  if (stack.id == 0 || translator->stack_count >= RECORD_MAX_PIPE_IDS ||
      !array_reserve(&translator->stacks, &translator->stack_capacity, translator->stack_count + 1,
                     sizeof(stack))) {
    return false;
  }
  translator->stacks[translator->stack_count++] = stack;
  return true;
}

void translator_forget(struct translator *translator) {
  translator->files.count = 0;
  translator->functions.count = 0;
  translator->stack_count = 0;
}

bool translator_find_stack(const struct translator *translator, uint64_t stack, uint32_t *id) {
  if (stack > translator->stack_count) {
    return false;
  }
  *id = stack != 0 ? translator->stacks[stack - 1].id : 0;
  if (catalog_stack_is_cut(*id)) {
    const struct translator_stack *cut = &translator->stacks[stack - 1];
    uint32_t parent = cut->parent != 0 ? translator->stacks[cut->parent - 1].id : 0;
    *id = catalog_innermost_stack(translator->catalog, parent, cut->function, cut->line);
  }
  return *id != 0 || stack == 0;
}

bool translator_intern_context(struct translator *translator, struct record_context context,
                               uint32_t *id) {
  uint32_t stack = 0;
  uint32_t label = 0;
  if (!translator_find_stack(translator, context.stack, &stack) ||
      !translator_find_stack(translator, context.label, &label) ||
      context.activity >= ACTIVITY_COUNT || context.is_estimate > 1) {
    return false;
  }
  context.stack = stack;
  context.label = label;
  *id = stack != 0 ? catalog_context(translator->catalog, context) : 0;
  return *id != 0 || stack == 0;
}

void translator_free(struct translator *translator) {
  free(translator->working_folder);
  free(translator->files.items);
  free(translator->functions.items);
  free(translator->stacks);
  native_stacks_free(translator->native);
  *translator = (struct translator){0};
}
