#include "profiler/aggregator/recording/id_map.h"

#include <stdlib.h>

#include "profiler/aggregator/bytes.h"
#include "profiler/containers/array.h"

bool id_map_init(struct id_map *map, struct catalog *catalog, struct record_bytes working_folder) {
  *map = (struct id_map){
      .catalog = catalog,
      .working_folder = bytes_to_string(bytes_clip(working_folder, CATALOG_MAX_NAME_BYTES)),
  };
  return map->working_folder != NULL;
}

/* A code object can claim any line, so a wild one is unknown and not nonsense. */
static uint32_t checked_line(uint64_t line) {
  return line <= INT32_MAX ? (uint32_t)line : 0;
}

static bool add_code(struct id_map_codes *codes, struct catalog_code code) {
  if (code.id == 0 || codes->count >= RECORD_MAX_PIPE_IDS ||
      !array_reserve(&codes->items, &codes->capacity, codes->count + 1, sizeof(code))) {
    return false;
  }
  codes->items[codes->count++] = code;
  return true;
}

bool id_map_add_file(struct id_map *map, const struct record_file *file) {
  return add_code(&map->files, catalog_file(map->catalog, file->path, map->working_folder));
}

bool id_map_add_function(struct id_map *map, const struct record_function *function) {
  if (function->file > map->files.count) {
    return false;
  }
  struct catalog_code file =
      function->file != 0 ? map->files.items[function->file - 1] : (struct catalog_code){0};
  return add_code(&map->functions, catalog_function(map->catalog, file,
                                                    checked_line(function->line), function->name));
}

bool id_map_add_stack(struct id_map *map, const struct record_stack *stack) {
  if (stack->parent > map->stack_count || stack->function == 0 ||
      stack->function > map->functions.count || map->stack_count >= RECORD_MAX_PIPE_IDS ||
      !array_reserve(&map->stacks, &map->stack_capacity, map->stack_count + 1,
                     sizeof(*map->stacks))) {
    return false;
  }
  struct id_map_stack parent =
      stack->parent != 0 ? map->stacks[stack->parent - 1] : (struct id_map_stack){0};
  if (parent.depth >= RECORD_MAX_STACK_DEPTH) {
    return false;
  }
  uint32_t id = catalog_stack(map->catalog, parent.id, map->functions.items[stack->function - 1],
                              checked_line(stack->line));
  if (id == 0) {
    return false;
  }
  map->stacks[map->stack_count++] = (struct id_map_stack){id, parent.depth + 1};
  return true;
}

void id_map_forget(struct id_map *map) {
  map->files.count = 0;
  map->functions.count = 0;
  map->stack_count = 0;
}

bool id_map_find_stack(const struct id_map *map, uint64_t stack, uint32_t *id) {
  if (stack > map->stack_count) {
    return false;
  }
  *id = stack != 0 ? map->stacks[stack - 1].id : 0;
  return true;
}

void id_map_free(struct id_map *map) {
  free(map->working_folder);
  free(map->files.items);
  free(map->functions.items);
  free(map->stacks);
  *map = (struct id_map){0};
}
