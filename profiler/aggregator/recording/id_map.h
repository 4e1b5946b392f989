/* Translates the numbers that one connection gives its files, functions and stacks into the
 * catalog's. A function that returns false has met nonsense, or run out of memory. */
#ifndef PROFPYTHON_AGGREGATOR_RECORDING_ID_MAP_H
#define PROFPYTHON_AGGREGATOR_RECORDING_ID_MAP_H

#include "profiler/aggregator/recording/catalog.h"

struct id_map_codes {
  struct catalog_code *items;
  size_t count;
  size_t capacity;
};

struct id_map_stack {
  uint32_t id;
  uint32_t depth;
};

struct id_map {
  struct catalog *catalog;
  char *working_folder;
  struct id_map_codes files;
  struct id_map_codes functions;
  struct id_map_stack *stacks;
  size_t stack_count;
  size_t stack_capacity;
};

bool id_map_init(struct id_map *map, struct catalog *catalog, struct record_bytes working_folder);

bool id_map_add_file(struct id_map *map, const struct record_file *file);
bool id_map_add_function(struct id_map *map, const struct record_function *function);
bool id_map_add_stack(struct id_map *map, const struct record_stack *stack);
void id_map_forget(struct id_map *map);

/* Stack 0 stays 0. */
bool id_map_find_stack(const struct id_map *map, uint64_t stack, uint32_t *id);

void id_map_free(struct id_map *map);

#endif
