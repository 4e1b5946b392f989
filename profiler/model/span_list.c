#include "profiler/model/span_list.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

bool span_list_add(struct span_list *list, const struct time_window *window, struct span span) {
  if (span.amount == 0) {
    return true;
  }
  if (!array_reserve(&list->items, &list->capacity, list->count + 1, sizeof(span))) {
    return false;
  }
  span.start_unix_us = time_window_clamp(window, span.start_unix_us);
  span.end_unix_us = time_window_clamp(window, span.end_unix_us);
  list->items[list->count++] = span;
  return true;
}

void span_list_scale(struct span_list *list, uint64_t total) {
  uint64_t whole = 0;
  for (size_t i = 0; i < list->count; i++) {
    whole += list->items[i].amount;
  }
  uint64_t passed = 0;
  uint64_t given = 0;
  for (size_t i = 0; i < list->count; i++) {
    passed += list->items[i].amount;
    list->items[i].amount = time_window_scale(total, passed, whole) - given;
    given += list->items[i].amount;
  }
}

void span_list_walk(struct span_list *list, struct block_walk *walk) {
  BLOCK_WALK_ARRAY(walk, list->items, list->count, list->capacity);
}

void span_list_free(struct span_list *list) {
  free(list->items);
  *list = (struct span_list){0};
}
