#include "profiler/aggregator/recording/catalog.h"

#include <stdlib.h>

#include "profiler/aggregator/bytes.h"
#include "profiler/aggregator/source/source_path.h"
#include "profiler/containers/array.h"
#include "profiler/model/profile_error.h"
#include "profiler/native/library_store.h"

struct function_key {
  uint32_t file;
  uint32_t line;
  char name[CATALOG_MAX_NAME_BYTES];
};

void catalog_init(struct catalog *catalog, struct profile_writer *writer) {
  *catalog = (struct catalog){
      .writer = writer, .sources = {.writer = writer}, .max_whole_stacks = PROFILE_MAX_STACKS / 2};
}

void catalog_set_project(struct catalog *catalog, const char *folder,
                         const struct ownership *ownership) {
  catalog->sources.local_packages.project_folder = folder[0] != '\0' ? folder : NULL;
  for (size_t i = 0; i < ownership->count; i++) {
    struct record_ownership rule = {record_text(ownership->rules[i].name),
                                    ownership->rules[i].is_own};
    profile_writer_add(catalog->writer,
                       &(struct record){.type = RECORD_OWNERSHIP, .ownership = rule});
  }
}

/* The number of what `key` stands for. `record` defines it, if it is new. */
static uint32_t find_or_define(struct catalog *catalog, struct catalog_index *index,
                               const void *key, size_t key_size, const struct record *record) {
  if (index->keys.count >= CATALOG_MAX_INDEX_ENTRIES ||
      index->keys.keys_size >= CATALOG_MAX_INDEX_BYTES) {
    intern_table_free(&index->keys);
  }
  uint32_t known_count = index->keys.count;
  if (!array_reserve(&index->ids, &index->id_capacity, (size_t)known_count + 1,
                     sizeof(*index->ids))) {
    return 0;
  }
  uint32_t entry = intern_table_add(&index->keys, key, key_size);
  if (entry > known_count) {
    index->ids[entry - 1] = profile_writer_define(catalog->writer, record);
  }
  return entry != 0 ? index->ids[entry - 1] : 0;
}

static struct catalog_code add_path(struct catalog *catalog, const char *path) {
  uint32_t number =
      source_path_is_absolute(path) ? source_store_add_path(&catalog->sources, path) : 0;
  if (number != 0) {
    return (struct catalog_code){.path = number};
  }
  struct record record = {.type = RECORD_FILE,
                          .file = {record_text(path), source_path_origin(path)}};
  return (struct catalog_code){
      .id = find_or_define(catalog, &catalog->files, path, strlen(path), &record)};
}

struct catalog_code catalog_file(struct catalog *catalog, struct record_bytes name,
                                 const char *working_folder) {
  char *text = bytes_to_string(bytes_clip(name, CATALOG_MAX_NAME_BYTES));
  char *path = text != NULL ? source_path_resolve(text, working_folder) : NULL;
  struct catalog_code file = path != NULL ? add_path(catalog, path) : (struct catalog_code){0};
  free(path);
  free(text);
  return file;
}

struct catalog_code catalog_version(struct catalog *catalog, struct catalog_code file,
                                    struct source_claim claim) {
  if (file.path == 0) {
    return file;
  }
  claim.path = file.path;
  uint32_t source = source_choice_make(&catalog->choices, &catalog->sources, &claim);
  return (struct catalog_code){
      .id = source != 0 ? source_store_file_id(&catalog->sources, source) : 0, .source = source};
}

struct catalog_code catalog_native_file(struct catalog *catalog, const char *path) {
  struct record record = {.type = RECORD_FILE, .file = {record_text(path), FILE_ORIGIN_NATIVE}};
  /* With the terminator, the key is that of no other file. */
  return (struct catalog_code){
      .id = find_or_define(catalog, &catalog->files, path, strlen(path) + 1, &record)};
}

struct catalog_code catalog_function(struct catalog *catalog, struct catalog_code file,
                                     uint32_t line, struct record_bytes name) {
  name = bytes_clip(name, CATALOG_MAX_NAME_BYTES);
  struct function_key key;
  key.file = file.id;
  key.line = line;
  if (name.size > 0) {
    memcpy(key.name, name.data, name.size);
  }
  size_t key_size = offsetof(struct function_key, name) + name.size;
  struct record record = {.type = RECORD_FUNCTION, .function = {file.id, line, name}};
  return (struct catalog_code){
      .id = find_or_define(catalog, &catalog->functions, &key, key_size, &record),
      .source = file.source,
  };
}

static uint32_t add_stack(struct catalog *catalog, uint32_t parent, uint32_t function,
                          uint32_t line) {
  const uint32_t key[] = {parent, function, line};
  struct record record = {.type = RECORD_STACK, .stack = {parent, function, line}};
  return find_or_define(catalog, &catalog->stacks, key, sizeof(key), &record);
}

static uint32_t add_placeholder(struct catalog *catalog, const char *name) {
  struct catalog_code function =
      catalog_function(catalog, (struct catalog_code){0}, 0, record_text(name));
  return function.id != 0 ? add_stack(catalog, 0, function.id, 0) : 0;
}

static uint32_t omitted_callers(struct catalog *catalog) {
  if (catalog->omitted_stack == 0) {
    catalog->omitted_stack = add_placeholder(catalog, RECORD_NAME_FRAMES_OMITTED);
  }
  return catalog->omitted_stack;
}

uint32_t catalog_stack(struct catalog *catalog, uint32_t parent, struct catalog_code function,
                       uint32_t line) {
  source_store_cover(&catalog->sources, function.source, line);
  const uint32_t key[] = {parent, function.id, line};
  if (parent != 0 && catalog->writer->counts[RECORD_STACK] >= catalog->max_whole_stacks &&
      intern_table_find(&catalog->stacks.keys, key, sizeof(key)) == 0) {
    parent = omitted_callers(catalog);
    profile_writer_add_loss(catalog->writer, LOSS_PROFILE_LIMIT, 0);
  }
  return add_stack(catalog, parent, function.id, line);
}

uint32_t catalog_context(struct catalog *catalog, struct record_context context) {
  const uint32_t key[] = {(uint32_t)context.stack, (uint32_t)context.label,
                          (uint32_t)context.activity, (uint32_t)context.is_estimate};
  struct record record = {.type = RECORD_CONTEXT, .context = context};
  return find_or_define(catalog, &catalog->contexts, key, sizeof(key), &record);
}

uint32_t catalog_wait_target(struct catalog *catalog, struct record_wait_target target) {
  char key[1 + CATALOG_MAX_NAME_BYTES];
  target.name = bytes_clip(target.name, CATALOG_MAX_NAME_BYTES);
  key[0] = (char)target.kind;
  if (target.name.size > 0) {
    memcpy(key + 1, target.name.data, target.name.size);
  }
  struct record record = {.type = RECORD_WAIT_TARGET, .wait_target = target};
  return find_or_define(catalog, &catalog->wait_targets, key, 1 + target.name.size, &record);
}

uint32_t catalog_placeholder_context(struct catalog *catalog, const char *name) {
  uint32_t stack = add_placeholder(catalog, name);
  return stack != 0 ? catalog_context(catalog, (struct record_context){.stack = stack}) : 0;
}

static void free_index(struct catalog_index *index) {
  intern_table_free(&index->keys);
  free(index->ids);
}

void catalog_free(struct catalog *catalog) {
  source_store_free(&catalog->sources);
  source_choices_free(&catalog->choices);
  library_store_free(catalog->libraries);
  free_index(&catalog->files);
  free_index(&catalog->functions);
  free_index(&catalog->stacks);
  free_index(&catalog->contexts);
  free_index(&catalog->wait_targets);
  *catalog = (struct catalog){0};
}
