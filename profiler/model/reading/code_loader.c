#include "profiler/model/reading/code_loader.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/bytes.h"

struct count_limit {
  uint32_t most;
  enum profile_error error;
};

static const struct count_limit file_limit = {PROFILE_MAX_FILES, PROFILE_TOO_MANY_FILES};
static const struct count_limit function_limit = {PROFILE_MAX_FUNCTIONS,
                                                  PROFILE_TOO_MANY_FUNCTIONS};
static const struct count_limit stack_limit = {PROFILE_MAX_STACKS, PROFILE_TOO_MANY_STACKS};
static const struct count_limit source_limit = {PROFILE_MAX_SOURCE_LINES,
                                                PROFILE_TOO_MANY_SOURCE_LINES};

static enum profile_error intern(struct intern_table *table, const void *key, size_t size,
                                 struct count_limit limit, uint32_t *id) {
  *id = intern_table_add(table, key, size);
  if (*id == 0) {
    return PROFILE_NO_MEMORY;
  }
  return *id <= limit.most ? PROFILE_OK : limit.error;
}

static enum profile_error id_map_append(struct id_map *map, uint32_t id) {
  if (map->count == PROFILE_MAX_DEFINITIONS) {
    return PROFILE_TOO_MANY_DEFINITIONS;
  }
  if (!array_reserve(&map->ids, &map->capacity, map->count + 1, sizeof(*map->ids))) {
    return PROFILE_NO_MEMORY;
  }
  map->ids[map->count++] = id;
  return PROFILE_OK;
}

enum profile_error code_loader_add_text(struct profile *profile, struct record_bytes text,
                                        uint32_t *id) {
  *id = intern_table_add(&profile->texts, text.data, text.size);
  if (*id == 0) {
    return PROFILE_NO_MEMORY;
  }
  return profile->texts.keys_size <= PROFILE_MAX_TEXT_BYTES ? PROFILE_OK : PROFILE_TOO_MUCH_TEXT;
}

enum profile_error code_loader_add_file(struct code_loader *loader, struct profile *profile,
                                        const struct record_file *record) {
  /* An origin that a later release adds is at any rate not the user's code. */
  struct profile_file file = {
      .origin = record->origin <= FILE_ORIGIN_LOCAL_PACKAGE ? (uint32_t)record->origin
                                                            : FILE_ORIGIN_PACKAGE,
      .version = (uint32_t)record->version,
  };
  uint32_t id = 0;
  enum profile_error error = code_loader_add_text(profile, record->path, &file.path);
  if (error == PROFILE_OK) {
    error = intern(&profile->files, &file, sizeof(file), file_limit, &id);
  }
  return error == PROFILE_OK ? id_map_append(&loader->files, id) : error;
}

static enum profile_error add_source_line(struct profile *profile, struct profile_source_key key,
                                          struct record_bytes line) {
  uint32_t known_count = profile->source_keys.count;
  uint32_t text = 0;
  uint32_t id = 0;
  enum profile_error error = code_loader_add_text(profile, line, &text);
  if (error == PROFILE_OK) {
    error = intern(&profile->source_keys, &key, sizeof(key), source_limit, &id);
  }
  if (error != PROFILE_OK) {
    return error;
  }
  if (!array_reserve(&profile->source_texts, &profile->source_text_capacity, (size_t)id + 1,
                     sizeof(*profile->source_texts))) {
    return PROFILE_NO_MEMORY;
  }
  bool is_undisputed = id > known_count || profile->source_texts[id] == text;
  profile->source_texts[id] = is_undisputed ? text : 0;
  if (id > known_count && profile_file(profile, key.file)->origin == FILE_ORIGIN_USER &&
      !definition_index_add_line(&profile->definitions, key.file, key.line, line)) {
    return PROFILE_NO_MEMORY;
  }
  return PROFILE_OK;
}

enum profile_error code_loader_add_source(const struct code_loader *loader, struct profile *profile,
                                          const struct record_source *record) {
  struct profile_source_key key = {.line = (uint32_t)record->first_line};
  if (!id_map_find(&loader->files, record->file, &key.file) || key.file == 0) {
    return PROFILE_BAD_REFERENCE;
  }
  if (record->first_line > UINT32_MAX - record->text.size) {
    return PROFILE_BAD_NUMBER;
  }
  enum profile_error error = PROFILE_OK;
  for (struct record_bytes rest = record->text; rest.size > 0 && error == PROFILE_OK; key.line++) {
    error = add_source_line(profile, key, bytes_take_part(&rest, "\n"));
  }
  return error;
}

static enum profile_error intern_function(struct profile *profile, struct profile_function function,
                                          struct record_bytes name, uint32_t *id) {
  enum profile_error error = code_loader_add_text(profile, name, &function.name);
  if (error != PROFILE_OK) {
    return error;
  }
  return intern(&profile->functions, &function, sizeof(function), function_limit, id);
}

enum profile_error code_loader_add_function(struct code_loader *loader, struct profile *profile,
                                            const struct record_function *record) {
  struct profile_function function = {.line = (uint32_t)record->line};
  if (!id_map_find(&loader->files, record->file, &function.file)) {
    return PROFILE_BAD_REFERENCE;
  }
  if (record->line > UINT32_MAX) {
    return PROFILE_BAD_NUMBER;
  }
  if (record->name.size > 0 &&
      bytes_equal(profile_path(profile, function.file), DYNAMIC_CODE_PATH) &&
      !definition_index_locate(&profile->definitions, function.line, record->name,
                               &function.file)) {
    return PROFILE_NO_MEMORY;
  }
  uint32_t id = 0;
  enum profile_error error = intern_function(profile, function, record->name, &id);
  return error == PROFILE_OK ? id_map_append(&loader->functions, id) : error;
}

enum profile_error code_loader_add_stack(struct code_loader *loader, struct profile *profile,
                                         const struct record_stack *record) {
  struct profile_stack stack = {.line = (uint32_t)record->line};
  if (!id_map_find(&loader->stacks, record->parent, &stack.parent) ||
      !id_map_find(&loader->functions, record->function, &stack.function) || stack.function == 0) {
    return PROFILE_BAD_REFERENCE;
  }
  if (record->line > UINT32_MAX) {
    return PROFILE_BAD_NUMBER;
  }
  unsigned depth = stack.parent != 0 ? loader->depths[stack.parent] + 1U : 1U;
  if (depth > RECORD_MAX_STACK_DEPTH) {
    return PROFILE_STACK_TOO_DEEP;
  }
  uint32_t id = 0;
  enum profile_error error = intern(&profile->stacks, &stack, sizeof(stack), stack_limit, &id);
  if (error != PROFILE_OK) {
    return error;
  }
  if (!array_reserve(&loader->depths, &loader->depth_capacity, (size_t)id + 1,
                     sizeof(*loader->depths))) {
    return PROFILE_NO_MEMORY;
  }
  loader->depths[id] = (uint16_t)depth;
  return id_map_append(&loader->stacks, id);
}

enum profile_error code_loader_add_context(struct code_loader *loader,
                                           const struct record_context *record) {
  uint32_t stack = 0;
  uint32_t label = 0;
  if (!id_map_find(&loader->stacks, record->stack, &stack) ||
      !id_map_find(&loader->stacks, record->label, &label)) {
    return PROFILE_BAD_REFERENCE;
  }
  if (loader->context_count == PROFILE_MAX_DEFINITIONS) {
    return PROFILE_TOO_MANY_DEFINITIONS;
  }
  if (!array_reserve(&loader->contexts, &loader->context_capacity, loader->context_count + 1,
                     sizeof(*loader->contexts))) {
    return PROFILE_NO_MEMORY;
  }
  /* An activity that a later release adds is unknown to this one. */
  uint32_t activity =
      record->activity < ACTIVITY_COUNT ? (uint32_t)record->activity : ACTIVITY_UNKNOWN;
  loader->contexts[loader->context_count++] =
      stack != 0 ? stack_time_of(stack, label, activity, record->is_estimate != 0)
                 : (struct stack_time){0};
  return PROFILE_OK;
}

enum profile_error code_loader_add_placeholder(struct profile *profile, const char *name,
                                               uint32_t *stack) {
  struct profile_stack frame = {0};
  enum profile_error error =
      intern_function(profile, (struct profile_function){0}, record_text(name), &frame.function);
  if (error != PROFILE_OK) {
    return error;
  }
  return intern(&profile->stacks, &frame, sizeof(frame), stack_limit, stack);
}

void code_loader_walk(struct code_loader *loader, struct block_walk *walk) {
  BLOCK_WALK_ARRAY(walk, loader->files.ids, loader->files.count, loader->files.capacity);
  BLOCK_WALK_ARRAY(walk, loader->functions.ids, loader->functions.count,
                   loader->functions.capacity);
  BLOCK_WALK_ARRAY(walk, loader->stacks.ids, loader->stacks.count, loader->stacks.capacity);
  BLOCK_WALK_ARRAY(walk, loader->contexts, loader->context_count, loader->context_capacity);
  BLOCK_WALK_ARRAY(walk, loader->depths, loader->depth_capacity, loader->depth_capacity);
}

void code_loader_free(struct code_loader *loader) {
  free(loader->files.ids);
  free(loader->functions.ids);
  free(loader->stacks.ids);
  free(loader->contexts);
  free(loader->depths);
  *loader = (struct code_loader){0};
}
