#include "profiler/aggregator/recording/catalog.h"

#include <stdlib.h>

#include "profiler/aggregator/bytes.h"
#include "profiler/aggregator/source/source_path.h"
#include "profiler/containers/array.h"
#include "profiler/native/library_store.h"
#include "profiler/system/clock.h"

#define OTHER_FILES "<other files>"
#define OTHER_FUNCTIONS "[others]"
/* Marks a stack that is not in the profile. The other bits number its longest start that is. */
#define CUT_STACK (UINT32_C(1) << 31)

enum {
  USUAL_KEY_BYTES = 64, /* Longer names fill an index sooner. */
  CPU_US_PER_STACK = US_PER_MS,
};

static const struct catalog_limits default_limits = {
    .files = 100000,
    .functions = 500000,
    .wait_targets = 200000,
    .contexts = 500000,
    .first_whole_stacks = 500000,
    .whole_stacks = 2000000,
    .shortened_stacks = 2500000,
    .stacks = 3000000,
    .threads = 1000000,
    .processes = 900000,
};

struct function_key {
  uint32_t file;
  uint32_t line;
  char name[CATALOG_MAX_NAME_BYTES];
};

void catalog_init(struct catalog *catalog, struct profile_writer *writer) {
  *catalog =
      (struct catalog){.writer = writer, .sources = {.writer = writer}, .limits = default_limits};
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

/* Notes the loss if the key is new and the index is full. */
static bool has_room(struct catalog *catalog, const struct catalog_index *index, uint32_t limit,
                     struct record_bytes key) {
  if ((index->keys.count < limit && index->keys.keys_size / USUAL_KEY_BYTES < limit) ||
      intern_table_find(&index->keys, key.data, key.size) != 0) {
    return true;
  }
  profile_writer_add_loss(catalog->writer, LOSS_PROFILE_LIMIT, 0);
  return false;
}

static struct catalog_code add_file(struct catalog *catalog, const char *path,
                                    enum file_origin origin) {
  /* With the terminator, a library's key is that of no other file. */
  size_t end_size = origin == FILE_ORIGIN_NATIVE ? 1 : 0;
  if (!has_room(catalog, &catalog->files, catalog->limits.files,
                (struct record_bytes){path, strlen(path) + end_size})) {
    path = OTHER_FILES;
    origin = origin == FILE_ORIGIN_NATIVE ? origin : source_path_origin(path);
  }
  struct record record = {.type = RECORD_FILE, .file = {record_text(path), origin}};
  return (struct catalog_code){
      .id = find_or_define(catalog, &catalog->files, path, strlen(path) + end_size, &record)};
}

static struct catalog_code add_path(struct catalog *catalog, const char *path) {
  uint32_t number =
      source_path_is_absolute(path) ? source_store_add_path(&catalog->sources, path) : 0;
  return number != 0 ? (struct catalog_code){.path = number}
                     : add_file(catalog, path, source_path_origin(path));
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
  return add_file(catalog, path, FILE_ORIGIN_NATIVE);
}

static struct record_bytes make_function_key(struct function_key *key,
                                             struct record_function function) {
  key->file = (uint32_t)function.file;
  key->line = (uint32_t)function.line;
  if (function.name.size > 0) {
    memcpy(key->name, function.name.data, function.name.size);
  }
  return (struct record_bytes){(const char *)key,
                               offsetof(struct function_key, name) + function.name.size};
}

static uint32_t add_function(struct catalog *catalog, struct record_function function) {
  struct function_key room;
  struct record_bytes key = make_function_key(&room, function);
  struct record record = {.type = RECORD_FUNCTION, .function = function};
  return find_or_define(catalog, &catalog->functions, key.data, key.size, &record);
}

struct catalog_code catalog_function(struct catalog *catalog, struct catalog_code file,
                                     uint32_t line, struct record_bytes name) {
  struct record_function function = {
      .file = file.id, .line = line, .name = bytes_clip(name, CATALOG_MAX_NAME_BYTES)};
  struct function_key room;
  if (!has_room(catalog, &catalog->functions, catalog->limits.functions,
                make_function_key(&room, function))) {
    function = (struct record_function){.file = file.id, .name = record_text(OTHER_FUNCTIONS)};
  }
  return (struct catalog_code){
      .id = add_function(catalog, function), .source = file.source, .is_label = file.id == 0};
}

bool catalog_stack_is_cut(uint32_t stack) {
  return (stack & CUT_STACK) != 0;
}

/* A new stack is cut if the profile has `limit` already. So is any whose parent is cut. */
static uint32_t add_stack(struct catalog *catalog, uint32_t parent, struct catalog_code function,
                          uint32_t line, uint64_t limit) {
  if (catalog_stack_is_cut(parent)) {
    return parent;
  }
  struct stack_key key = {parent, function.id, line};
  uint32_t id = stack_index_find(&catalog->stacks, key);
  if (id != 0) {
    return id;
  }
  if (catalog->stacks.count >= limit) {
    return parent | CUT_STACK;
  }
  if (function.id == 0 || !stack_index_add(&catalog->stacks, key)) {
    return 0;
  }
  source_store_cover(&catalog->sources, function.source, line);
  struct record record = {.type = RECORD_STACK, .stack = {parent, function.id, line}};
  return profile_writer_define(catalog->writer, &record);
}

static uint32_t add_placeholder(struct catalog *catalog, uint32_t parent, const char *name,
                                uint64_t limit) {
  struct catalog_code function = {
      .id = add_function(catalog, (struct record_function){.name = record_text(name)})};
  return add_stack(catalog, parent, function, 0, limit);
}

uint32_t catalog_stack(struct catalog *catalog, uint32_t parent, struct catalog_code function,
                       uint32_t line) {
  const struct catalog_limits *limits = &catalog->limits;
  uint64_t limit = limits->first_whole_stacks + catalog->sampled_cpu_us / CPU_US_PER_STACK;
  limit = limit < limits->whole_stacks ? limit : limits->whole_stacks;
  return add_stack(catalog, parent, function, line, function.is_label ? limits->stacks : limit);
}

uint32_t catalog_innermost_stack(struct catalog *catalog, uint32_t parent,
                                 struct catalog_code function, uint32_t line) {
  const struct catalog_limits *limits = &catalog->limits;
  if (catalog_stack_is_cut(parent)) {
    profile_writer_add_loss(catalog->writer, LOSS_PROFILE_LIMIT, 0);
    parent = add_placeholder(catalog, parent & ~CUT_STACK, RECORD_NAME_FRAMES_OMITTED,
                             limits->shortened_stacks);
  }
  uint32_t id = add_stack(catalog, parent, function, line, limits->shortened_stacks);
  if (!catalog_stack_is_cut(id)) {
    return id;
  }
  profile_writer_add_loss(catalog->writer, LOSS_PROFILE_LIMIT, 0);
  parent = add_placeholder(catalog, 0, RECORD_NAME_FRAMES_OMITTED, UINT64_MAX);
  return add_stack(catalog, parent, function, line, limits->stacks) & ~CUT_STACK;
}

uint32_t catalog_context(struct catalog *catalog, struct record_context context) {
  if (catalog->contexts.keys.count >= catalog->limits.contexts) {
    intern_table_free(&catalog->contexts.keys);
  }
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
    if (!has_room(catalog, &catalog->wait_targets, catalog->limits.wait_targets,
                  (struct record_bytes){key, 1 + target.name.size})) {
      target.name.size = 0;
    }
  }
  struct record record = {.type = RECORD_WAIT_TARGET, .wait_target = target};
  return find_or_define(catalog, &catalog->wait_targets, key, 1 + target.name.size, &record);
}

uint32_t catalog_placeholder_context(struct catalog *catalog, const char *name) {
  uint32_t stack = add_placeholder(catalog, 0, name, UINT64_MAX);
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
  stack_index_free(&catalog->stacks);
  free_index(&catalog->contexts);
  free_index(&catalog->wait_targets);
  *catalog = (struct catalog){0};
}
