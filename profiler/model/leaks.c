#include "profiler/model/leaks.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/system/clock.h"

#define IMPORT_SYSTEM "<frozen importlib."

enum {
  BYTES_PER_KIB = 1024,
  PARTS = 3, /* The quarters after the first, in which a line may still be warming up. */
  LEAST_POINTS_PER_PART = 2,
  LEAST_SPAN_US = 300 * US_PER_MS,
  LEAST_GROWTH_KIB = 3 * 1024,
  MAX_LINES = RECORD_MAX_SITES,
};

struct line_key {
  uint32_t function;
  uint32_t line;
};

struct line_growth {
  uint32_t points_kib[RECORD_MAX_GROWTH_POINTS];
};

static struct line_key key_of(const struct profile *profile, uint32_t stack) {
  const struct profile_stack *frame = profile_stack(profile, stack);
  return (struct line_key){frame->function, frame->line};
}

enum profile_error growth_table_add(struct growth_table *table, const struct profile *profile,
                                    uint32_t stack, const struct record_growth *record) {
  const struct record_numbers *points = &record->held_kib;
  if (points->count > RECORD_MAX_GROWTH_POINTS || record->step_us == 0 ||
      table->keys.count >= MAX_LINES) {
    return PROFILE_BAD_RECORD;
  }
  if (record->step_us != table->step_us || points->count != table->point_count) {
    intern_table_free(&table->keys);
    table->step_us = record->step_us;
    table->point_count = points->count;
  }
  struct line_key key = key_of(profile, stack);
  uint32_t known_count = table->keys.count;
  if (!array_reserve(&table->lines, &table->line_capacity, known_count + 1,
                     sizeof(*table->lines))) {
    return PROFILE_NO_MEMORY;
  }
  uint32_t id = intern_table_add(&table->keys, &key, sizeof(key));
  if (id == 0) {
    return PROFILE_NO_MEMORY;
  }
  struct line_growth *line = &table->lines[id - 1];
  if (id > known_count) {
    *line = (struct line_growth){0};
  }
  for (size_t i = 0; i < points->count; i++) {
    uint32_t room = UINT32_MAX - line->points_kib[i];
    line->points_kib[i] += points->values[i] < room ? (uint32_t)points->values[i] : room;
  }
  return PROFILE_OK;
}

/* In bytes a second, or 0 if it has not kept growing. */
static double steady_rate(const struct growth_table *table, const struct line_growth *line) {
  const uint32_t *points = line->points_kib;
  size_t first = 0;
  while (first < table->point_count && points[first] == 0) {
    first++;
  }
  size_t part_points = (table->point_count - first) / (PARTS + 1);
  double span_us = (double)table->step_us * (double)(PARTS * part_points);
  if (part_points < LEAST_POINTS_PER_PART || span_us < LEAST_SPAN_US) {
    return 0;
  }
  const uint32_t *start = points + table->point_count - 1 - PARTS * part_points;
  int64_t growth_kib = (int64_t)start[PARTS * part_points] - start[0];
  for (size_t part = 0; part < PARTS; part++) {
    int64_t part_kib = (int64_t)start[(part + 1) * part_points] - start[part * part_points];
    if (growth_kib < LEAST_GROWTH_KIB || 2 * part_kib * PARTS < growth_kib) {
      return 0;
    }
  }
  return (double)growth_kib * BYTES_PER_KIB * US_PER_S / span_us;
}

/* Imported modules are kept by design. Memory without a known line may come from many lines. */
static bool can_leak(const struct profile *profile, uint32_t stack) {
  uint32_t file = profile_function(profile, profile_stack(profile, stack)->function)->file;
  return file != 0 &&
         strncmp(profile_path(profile, file).data, IMPORT_SYSTEM, strlen(IMPORT_SYSTEM)) != 0;
}

static uint32_t find_line(const struct growth_table *table, const struct profile *profile,
                          uint32_t stack) {
  struct line_key key = key_of(profile, stack);
  return intern_table_find(&table->keys, &key, sizeof(key));
}

bool leaks_flag(const struct growth_table *table, const struct profile *profile,
                struct process_memory *memory) {
  if (table->keys.count == 0 || table->point_count == 0) {
    return true;
  }
  uint64_t *live_bytes = calloc(table->keys.count + 1, sizeof(*live_bytes));
  if (live_bytes == NULL) {
    return false;
  }
  for (size_t i = 0; i < memory->stack_count; i++) {
    live_bytes[find_line(table, profile, memory->stacks[i].stack)] += memory->stacks[i].live_bytes;
  }
  for (size_t i = 0; i < memory->stack_count; i++) {
    struct stack_memory *item = &memory->stacks[i];
    uint32_t id = find_line(table, profile, item->stack);
    if (id == 0 || item->live_bytes == 0 || !can_leak(profile, item->stack)) {
      continue;
    }
    const struct line_growth *line = &table->lines[id - 1];
    /* A result that is built up and then let go is no leak. */
    if (live_bytes[id] / BYTES_PER_KIB >= line->points_kib[table->point_count - 1] / 2) {
      item->leak_bytes_per_s =
          (uint64_t)(steady_rate(table, line) * (double)item->live_bytes / (double)live_bytes[id]);
    }
  }
  free(live_bytes);
  return true;
}

void growth_table_walk(struct growth_table *table, struct block_walk *walk) {
  intern_table_walk(&table->keys, walk);
  BLOCK_WALK_ARRAY(walk, table->lines, table->keys.count, table->line_capacity);
}

void growth_table_free(struct growth_table *table) {
  intern_table_free(&table->keys);
  free(table->lines);
}
