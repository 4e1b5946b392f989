#include "profiler/model/reading/renumbering.h"

#include <stdlib.h>

enum {
  ROOT = 1
};

static bool fold_map(struct number_map *map, const uint32_t *new_ids, size_t count) {
  uint64_t *kept = realloc(map->kept, (count + 1) * sizeof(*kept));
  if (kept == NULL) {
    return false;
  }
  for (size_t i = map->kept_count; i < count; i++) {
    kept[i] = ++map->last;
  }
  map->kept = kept;
  map->kept_count = fold_array(kept, count, sizeof(*kept), new_ids);
  return true;
}

bool renumbering_fold(struct renumbering *numbers, const struct fold *fold, size_t thread_count,
                      size_t process_count) {
  if (numbers->values == NULL) {
    numbers->values = calloc(RECORD_MAX_NUMBERS, sizeof(*numbers->values));
  }
  return numbers->values != NULL && fold_map(&numbers->threads, fold->threads, thread_count) &&
         fold_map(&numbers->processes, fold->processes, process_count);
}

static int compare_numbers(const void *one, const void *other) {
  uint64_t first = *(const uint64_t *)one;
  uint64_t second = *(const uint64_t *)other;
  return (first > second) - (first < second);
}

static bool renumber(const struct number_map *map, uint64_t *number) {
  if (*number > map->last) {
    *number = *number - map->last + map->kept_count;
  } else if (*number != 0) {
    const uint64_t *found =
        bsearch(number, map->kept, map->kept_count, sizeof(*found), compare_numbers);
    if (found == NULL) {
      return false;
    }
    *number = (uint64_t)(found - map->kept) + 1;
  }
  return true;
}

/* A definition cannot be skipped, since it takes a number. */
static void renumber_owner(const struct renumbering *numbers, uint64_t *process) {
  if (!renumber(&numbers->processes, process)) {
    *process = ROOT;
  }
}

static void renumber_resident(struct renumbering *numbers, struct record_numbers *rows) {
  size_t count = 0;
  if (rows->count % RECORD_RESIDENT_WIDTH != 0) {
    return; /* The loader refuses it. */
  }
  for (size_t i = 0; i < rows->count; i += RECORD_RESIDENT_WIDTH) {
    memcpy(&numbers->values[count], &rows->values[i], RECORD_RESIDENT_WIDTH * sizeof(uint64_t));
    count += renumber(&numbers->processes, &numbers->values[count]) ? RECORD_RESIDENT_WIDTH : 0;
  }
  rows->values = numbers->values;
  rows->count = count;
}

static uint64_t *thread_of(struct record *record) {
  switch (record->type) {
    case RECORD_SAMPLES:
      return &record->samples.thread;
    case RECORD_THREAD_END:
      return &record->thread_end.thread;
    case RECORD_THREAD_NAME:
      return &record->thread_name.thread;
    case RECORD_WAIT:
      return &record->wait.thread;
    case RECORD_RELEASE:
      return &record->release.thread;
    case RECORD_BLOCKERS:
      return &record->blockers.thread;
    case RECORD_TASK:
      return &record->task.thread;
    case RECORD_SUBMISSION:
      return &record->submission.thread;
    case RECORD_WORKER:
      return &record->worker.thread;
    default:
      return NULL;
  }
}

static uint64_t *process_of(struct record *record) {
  switch (record->type) {
    case RECORD_USAGE:
      return &record->usage.process;
    case RECORD_PROCESS_END:
      return &record->process_end.process;
    case RECORD_REVISION:
      return &record->revision.process;
    case RECORD_AWAITS:
      return &record->awaits.process;
    case RECORD_SUSPENDED:
      return &record->suspended.process;
    case RECORD_EVENT:
      return &record->event.process;
    case RECORD_INTERPRETER:
      return &record->interpreter.process;
    case RECORD_CORES:
      return &record->cores.process;
    case RECORD_HOLDINGS:
      return &record->holdings.process;
    case RECORD_OWN_PEAK:
      return &record->own_peak.process;
    case RECORD_GROWTH:
      return &record->growth.process;
    default:
      return NULL;
  }
}

bool renumbering_apply(struct renumbering *numbers, struct record *record) {
  if (numbers->values == NULL) {
    return true;
  }
  if (record->type == RECORD_PROCESS) {
    renumber_owner(numbers, &record->process.parent);
  } else if (record->type == RECORD_THREAD) {
    renumber_owner(numbers, &record->thread.owner);
  } else if (record->type == RECORD_RESIDENT) {
    renumber_resident(numbers, &record->resident.values);
  }
  uint64_t *thread = thread_of(record);
  uint64_t *process = process_of(record);
  return (thread == NULL || renumber(&numbers->threads, thread)) &&
         (process == NULL || renumber(&numbers->processes, process));
}

void renumbering_free(struct renumbering *numbers) {
  free(numbers->threads.kept);
  free(numbers->processes.kept);
  free(numbers->values);
}
