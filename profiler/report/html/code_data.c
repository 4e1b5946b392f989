/* Files with their source, functions and stacks, and how the text views fold them. */
#include "profiler/report/analysis/call_tree.h"
#include "profiler/report/html/packed.h"
#include "profiler/report/html/profile_data.h"
#include "profiler/report/json_text.h"
#include "profiler/report/text/phrases.h"

enum folding_flag {
  FOLDING_IS_IDLE = 1,
  FOLDING_IS_PLUMBING = 2,
  FOLDING_IS_IN_NATIVE_THREAD = 4,
  FOLDING_IS_COMPILED_TASK = 8,
};

static const char *describe_file(const struct indexed_file *file, enum file_origin origin) {
  if (origin == FILE_ORIGIN_NATIVE) {
    return "native";
  }
  if (file->kind == FRAME_USER || file->kind == FRAME_COMMAND) {
    return "user";
  }
  return origin == FILE_ORIGIN_PACKAGE || file->kind == FRAME_PACKAGE ? "package" : "stdlib";
}

static void write_files(const struct analysis *analysis, struct buffer *output) {
  const struct profile *profile = analysis->profile;
  data_add_key(output, "files");
  buffer_add_text(output, "[");
  for (uint32_t id = 1; id <= profile->files.count; id++) {
    const struct indexed_file *file = &analysis->code.files[id];
    data_begin_item(output);
    data_add_string(output, "path", file->short_path);
    data_add_string(output, "module", code_index_module(&analysis->code, id));
    data_add_string(output, "origin",
                    record_text(describe_file(file, profile_file(profile, id)->origin)));
    buffer_add_text(output, "}");
  }
  buffer_add_text(output, "]");
}

static const char *describe_function(const struct indexed_function *function) {
  if (function->starts_native_thread) {
    return "thread";
  }
  return function->is_module ? "module" : "";
}

/* A string in an array. Frees `text`. */
static void add_built_item(struct buffer *output, struct buffer *text) {
  json_separate(output);
  json_add_string(output, buffer_bytes(text));
  output->has_failed = output->has_failed || text->has_failed;
  buffer_free(text);
}

/* After the profile's functions comes one that stands for all compiled tasks. */
static uint32_t compiled_task_function(const struct profile *profile) {
  return profile->functions.count + 1;
}

static void write_compiled_task(const struct analysis *analysis, struct buffer *output) {
  struct buffer name = {0};
  struct buffer meaning = {0};
  phrase_function(&name, analysis, 0, OWNER_COMPILED_TASK);
  phrase_function_place(&meaning, analysis, 0, OWNER_COMPILED_TASK);
  json_separate(output);
  buffer_add_text(output, "[");
  add_built_item(output, &name);
  buffer_add_text(output, ",0,0,\"\"");
  add_built_item(output, &meaning);
  buffer_add_text(output, "]");
}

static void write_functions(const struct analysis *analysis, struct buffer *output) {
  const struct profile *profile = analysis->profile;
  data_add_key(output, "functions");
  buffer_add_text(output, "[");
  for (uint32_t id = 1; id <= profile->functions.count; id++) {
    const struct profile_function *function = profile_function(profile, id);
    json_separate(output);
    buffer_add_text(output, "[");
    json_add_string(output, profile_function_name(profile, id));
    json_separate(output);
    json_add_number(output, function->file);
    json_separate(output);
    json_add_number(output, function->line);
    buffer_format(output, ",\"%s\"", describe_function(&analysis->code.functions[id]));
    if (function->file == 0) {
      struct buffer meaning = {0};
      phrase_place(&meaning, analysis, id, 0);
      add_built_item(output, &meaning);
    }
    buffer_add_text(output, "]");
  }
  write_compiled_task(analysis, output);
  buffer_add_text(output, "]");
}

static void write_stacks(const struct analysis *analysis, struct buffer *output) {
  const struct profile *profile = analysis->profile;
  struct buffer numbers = {0};
  for (uint32_t id = 1; id <= profile->stacks.count; id++) {
    const struct profile_stack *stack = profile_stack(profile, id);
    buffer_add_varint(&numbers, id - stack->parent);
    buffer_add_varint(&numbers, stack->function);
    buffer_add_varint(&numbers, stack->line);
    uint32_t host = line_hosts_function(&analysis->hosts, stack);
    buffer_add_varint(&numbers, host != stack->function ? host : 0);
  }
  data_add_packed(output, "stacks", &numbers);
}

static void write_nodes(const struct call_tree *tree, struct buffer *output) {
  struct buffer numbers = {0};
  for (uint32_t id = 1; id <= tree->nodes.count; id++) {
    const struct call_node *node = call_tree_node(tree, id);
    buffer_add_varint(&numbers, id - node->parent);
    buffer_add_varint(&numbers, node->kind == OWNER_COMPILED_TASK
                                    ? compiled_task_function(tree->analysis->profile)
                                    : node->function);
  }
  data_add_packed(output, "nodes", &numbers);
}

static void write_folding(const struct call_tree *tree, unsigned mode, struct buffer *output) {
  const struct credit *credits = tree->analysis->by_mode[mode].credits;
  struct buffer numbers = {0};
  for (uint32_t id = 1; credits != NULL && id <= tree->analysis->profile->stacks.count; id++) {
    const struct credit *credit = &credits[id];
    buffer_add_varint(&numbers, tree->nodes_by_stack[mode][id]);
    buffer_add_varint(&numbers, id - credit->owner);
    buffer_add_varint(&numbers, credit->call != 0 ? id - credit->call + 1 : 0);
    buffer_add_varint(&numbers,
                      (credit->is_idle ? FOLDING_IS_IDLE : 0U) |
                          (credit->is_compiled_task ? FOLDING_IS_COMPILED_TASK : 0U) |
                          (credit->is_in_native_thread ? FOLDING_IS_IN_NATIVE_THREAD : 0U) |
                          (credit->owner_kind == OWNER_PLUMBING ? FOLDING_IS_PLUMBING : 0U));
  }
  json_separate(output);
  packed_finish(&numbers, output);
}

static void write_foldings(const struct analysis *analysis, struct buffer *output) {
  struct call_tree tree;
  if (call_tree_build(&tree, analysis)) {
    write_nodes(&tree, output);
    data_add_key(output, "foldings");
    buffer_add_text(output, "[");
    for (unsigned mode = 0; mode < CREDIT_MODE_COUNT; mode++) {
      write_folding(&tree, mode, output);
    }
    buffer_add_text(output, "]");
  } else {
    output->has_failed = true;
  }
  call_tree_free(&tree);
}

static void write_source(const struct profile *profile, struct buffer *output) {
  struct buffer places = {0};
  data_add_key(output, "sourceTexts");
  buffer_add_text(output, "[");
  for (uint32_t id = 1; id <= profile->source_keys.count; id++) {
    const struct profile_source_key *key = intern_table_key(&profile->source_keys, id, NULL);
    buffer_add_varint(&places, key->file);
    buffer_add_varint(&places, key->line);
    json_separate(output);
    json_add_string(output, profile_source_line(profile, key->file, key->line));
  }
  buffer_add_text(output, "]");
  data_add_packed(output, "sourcePlaces", &places);
}

void code_data_write(const struct profile_data *data, struct buffer *output) {
  write_files(&data->analysis, output);
  write_functions(&data->analysis, output);
  write_stacks(&data->analysis, output);
  write_foldings(&data->analysis, output);
  write_source(data->analysis.profile, output);
}
