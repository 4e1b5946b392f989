#include "profiler/native/library_store.h"

#include <stdlib.h>
#include <string.h>

#include "profiler/containers/array.h"
#include "profiler/containers/intern_table.h"

/* Past any of these limits the store drops what it has read, and reads it again on demand. */
enum {
  MAX_OPEN_FILES = 256,
  MAX_FACTS = 256 * 1024,
  MAX_NAME_BYTES = 16 * 1024 * 1024,
};

struct stored_library {
  bool was_opened;
  struct library_file *file; /* NULL if that failed. */
};

/* Each part is looked up when it is first asked for. */
struct code_facts {
  bool knows_rule;
  bool has_rule;
  bool knows_guess;
  bool knows_call;
  bool knows_name;
  enum call_site_kind call;
  uint32_t name; /* In `names`, or 0. */
  uint64_t target;
  struct frame_rule rule;
  struct frame_formula guess;
};

struct library_store {
  struct intern_table keys; /* A fingerprint and a path. */
  struct stored_library *libraries;
  size_t library_capacity;
  size_t open_count;
  struct intern_table places;
  struct code_facts *facts;
  size_t fact_capacity;
  struct intern_table names;
};

struct library_store *library_store_create(void) {
  return calloc(1, sizeof(struct library_store));
}

uint32_t library_store_add(struct library_store *store, const char *path, uint64_t fingerprint) {
  uint32_t known_count = store->keys.count;
  size_t key_size = sizeof(fingerprint) + strlen(path);
  char *key = malloc(key_size + 1);
  uint32_t id = 0;
  if (key != NULL && array_reserve(&store->libraries, &store->library_capacity,
                                   (size_t)known_count + 1, sizeof(*store->libraries))) {
    memcpy(key, &fingerprint, sizeof(fingerprint));
    memcpy(key + sizeof(fingerprint), path, strlen(path) + 1);
    store->libraries[known_count] = (struct stored_library){0};
    id = intern_table_add(&store->keys, key, key_size);
  }
  free(key);
  return id;
}

const char *library_store_path(const struct library_store *store, uint32_t library) {
  return (const char *)intern_table_key(&store->keys, library, NULL) + sizeof(uint64_t);
}

static void close_files(struct library_store *store) {
  for (size_t i = 0; i < store->keys.count; i++) {
    library_file_close(store->libraries[i].file);
    store->libraries[i] = (struct stored_library){0};
  }
  store->open_count = 0;
}

static struct library_file *open_file(struct library_store *store, uint64_t id) {
  struct stored_library *library = &store->libraries[id - 1];
  if (!library->was_opened) {
    if (store->open_count == MAX_OPEN_FILES) {
      close_files(store);
    }
    const uint64_t *fingerprint = intern_table_key(&store->keys, (uint32_t)id, NULL);
    library->file = library_file_open(library_store_path(store, (uint32_t)id), *fingerprint);
    library->was_opened = true;
    store->open_count += library->file != NULL;
  }
  return library->file;
}

/* NULL if the file cannot be read. Otherwise it is open. */
static struct code_facts *find_facts(struct library_store *store, struct code_place place) {
  if (store->places.count >= MAX_FACTS || store->names.keys_size >= MAX_NAME_BYTES) {
    intern_table_free(&store->places);
    intern_table_free(&store->names);
  }
  uint32_t known_count = store->places.count;
  if (place.library == 0 || open_file(store, place.library) == NULL ||
      !array_reserve(&store->facts, &store->fact_capacity, (size_t)known_count + 1,
                     sizeof(*store->facts))) {
    return NULL;
  }
  store->facts[known_count] = (struct code_facts){0};
  uint32_t id = intern_table_add(&store->places, &place, sizeof(place));
  return id != 0 ? &store->facts[id - 1] : NULL;
}

bool library_store_find_rule(struct library_store *store, struct code_place place,
                             struct frame_rule *rule) {
  struct code_facts *facts = find_facts(store, place);
  if (facts == NULL) {
    return false;
  }
  if (!facts->knows_rule) {
    facts->knows_rule = true;
    facts->has_rule =
        library_file_find_rule(open_file(store, place.library), place.address, &facts->rule);
  }
  *rule = facts->rule;
  return facts->has_rule;
}

struct frame_formula library_store_guess_frame(struct library_store *store,
                                               struct code_place place) {
  struct code_facts *facts = find_facts(store, place);
  if (facts == NULL) {
    return (struct frame_formula){.base = FRAME_UNKNOWN};
  }
  if (!facts->knows_guess) {
    facts->knows_guess = true;
    facts->guess = library_file_guess_frame(open_file(store, place.library), place.address);
  }
  return facts->guess;
}

static enum call_site_kind find_call(struct library_store *store, struct code_place place,
                                     uint64_t *target) {
  struct code_facts *facts = find_facts(store, place);
  if (facts == NULL) {
    return CALL_SITE_NONE;
  }
  if (!facts->knows_call) {
    facts->knows_call = true;
    facts->call =
        library_file_find_call(open_file(store, place.library), place.address, &facts->target);
  }
  *target = facts->target;
  return facts->call;
}

bool library_store_follows_call(struct library_store *store, struct code_place place) {
  uint64_t target;
  return find_call(store, place, &target) != CALL_SITE_NONE;
}

bool library_store_may_return(struct library_store *store, struct code_place place,
                              struct code_place callee) {
  uint64_t target = 0;
  enum call_site_kind kind = find_call(store, place, &target);
  if (kind != CALL_SITE_DIRECT) {
    return kind == CALL_SITE_INDIRECT;
  }
  struct library_file *file = open_file(store, place.library);
  return callee.library == place.library && target <= callee.address &&
         library_file_find_function(file, target) ==
             library_file_find_function(file, callee.address);
}

const char *library_store_name(struct library_store *store, struct code_place place) {
  struct code_facts *facts = find_facts(store, place);
  if (facts == NULL) {
    return NULL;
  }
  if (!facts->knows_name) {
    char *name = library_file_name_function(open_file(store, place.library), place.address);
    facts->knows_name = true;
    facts->name = name != NULL ? intern_table_add(&store->names, name, strlen(name)) : 0;
    free(name);
  }
  return facts->name != 0 ? intern_table_key(&store->names, facts->name, NULL) : NULL;
}

void library_store_free(struct library_store *store) {
  if (store == NULL) {
    return;
  }
  close_files(store);
  intern_table_free(&store->keys);
  intern_table_free(&store->places);
  intern_table_free(&store->names);
  free(store->libraries);
  free(store->facts);
  free(store);
}
