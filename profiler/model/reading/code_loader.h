/* Merges one file's records of code (files, source, functions, stacks and contexts) into the model,
 * and maps that file's numbers to the model's ids. Private to the reader. A zeroed loader is a
 * fresh one. */
#ifndef PROFPYTHON_MODEL_READING_CODE_LOADER_H
#define PROFPYTHON_MODEL_READING_CODE_LOADER_H

#include "profiler/model/profile.h"
#include "profiler/model/profile_error.h"

struct id_map {
  uint32_t *ids;
  size_t count;
  size_t capacity;
};

struct code_loader {
  struct id_map files;
  struct id_map functions;
  struct id_map stacks;
  struct stack_time *contexts; /* By the file's number, less 1. They have no time. */
  size_t context_count;
  size_t context_capacity;
  uint16_t *depths; /* By the model's id, for the stacks that this file has defined. */
  size_t depth_capacity;
};

/* False if the file has not defined `number`. 0 maps to 0. */
static inline bool id_map_find(const struct id_map *map, uint64_t number, uint32_t *id) {
  if (number > map->count) {
    return false;
  }
  *id = number > 0 ? map->ids[number - 1] : 0;
  return true;
}

/* The same for a context, as an item that has no time yet. */
static inline bool code_loader_find_context(const struct code_loader *loader, uint64_t number,
                                            struct stack_time *item) {
  if (number > loader->context_count) {
    return false;
  }
  *item = number > 0 ? loader->contexts[number - 1] : (struct stack_time){0};
  return true;
}

enum profile_error code_loader_add_text(struct profile *profile, struct record_bytes text,
                                        uint32_t *id);
enum profile_error code_loader_add_file(struct code_loader *loader, struct profile *profile,
                                        const struct record_file *record);
enum profile_error code_loader_add_source(const struct code_loader *loader, struct profile *profile,
                                          const struct record_source *record);
enum profile_error code_loader_add_function(struct code_loader *loader, struct profile *profile,
                                            const struct record_function *record);
enum profile_error code_loader_add_stack(struct code_loader *loader, struct profile *profile,
                                         const struct record_stack *record);
enum profile_error code_loader_add_context(struct code_loader *loader,
                                           const struct record_context *record);

/* The stack of one frame, whose function has this name and no file. */
enum profile_error code_loader_add_placeholder(struct profile *profile, const char *name,
                                               uint32_t *stack);

void code_loader_walk(struct code_loader *loader, struct block_walk *walk);

void code_loader_free(struct code_loader *loader);

#endif
