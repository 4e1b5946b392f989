#include "profiler/model/measure.h"

static const struct {
  enum measure running;
  enum measure waiting;
} parts[ACTIVITY_COUNT] = {
    [ACTIVITY_UNKNOWN] = {MEASURE_UNKNOWN, MEASURE_BLOCKED},
    [ACTIVITY_PYTHON] = {MEASURE_PYTHON, MEASURE_CORE_WAIT},
    [ACTIVITY_NATIVE] = {MEASURE_NATIVE, MEASURE_CORE_WAIT},
    [ACTIVITY_BUILTIN] = {MEASURE_NATIVE, MEASURE_CORE_WAIT},
    [ACTIVITY_SYSTEM] = {MEASURE_SYSTEM, MEASURE_CORE_WAIT},
    [ACTIVITY_GC] = {MEASURE_GC, MEASURE_CORE_WAIT},
    [ACTIVITY_BLOCKED] = {MEASURE_SYSTEM, MEASURE_BLOCKED},
    [ACTIVITY_GIL] = {MEASURE_SYSTEM, MEASURE_GIL_WAIT},
    [ACTIVITY_STOPPED] = {MEASURE_SYSTEM, MEASURE_STOPPED},
};

enum measure measure_of_running(enum activity activity) {
  return parts[activity].running;
}

enum measure measure_of_waiting(enum activity activity) {
  return parts[activity].waiting;
}

uint64_t measure_of_time(enum measure measure, struct stack_time item) {
  struct time_spent time = item.time;
  if (measure == MEASURE_CPU || measure == parts[item.activity].running ||
      (measure == MEASURE_BUILTIN && item.activity == ACTIVITY_BUILTIN) ||
      (measure == MEASURE_GUESSED_CPU && item.is_estimate)) {
    return time.cpu_us;
  }
  if (measure == parts[item.activity].waiting ||
      (measure == MEASURE_BLOCKED && item.activity == ACTIVITY_STOPPED)) {
    return time.wall_us > time.cpu_us ? time.wall_us - time.cpu_us : 0;
  }
  bool is_wall = measure == MEASURE_WALL || (measure == MEASURE_GUESSED_WALL && item.is_estimate);
  return is_wall ? time.wall_us : 0;
}

static uint64_t measure_of_memory(enum measure measure, const struct stack_memory *item) {
  if (measure >= MEASURE_NATIVE_ALLOCATED && !item->is_native) {
    return 0;
  }
  if (measure == MEASURE_ALLOCATED || measure == MEASURE_NATIVE_ALLOCATED) {
    return item->allocated_bytes;
  }
  return measure == MEASURE_PEAK || measure == MEASURE_NATIVE_PEAK ? item->peak_bytes
                                                                   : item->live_bytes;
}

static bool next_of_memory(const struct process_memory *memory, enum measure measure,
                           size_t *position, struct stack_amount *next) {
  while (*position < memory->stack_count) {
    const struct stack_memory *item = &memory->stacks[(*position)++];
    *next = (struct stack_amount){item->stack, item->label, measure_of_memory(measure, item)};
    if (next->amount > 0) {
      return true;
    }
  }
  return false;
}

static bool next_of_time(const struct stack_time_table *table, enum measure measure,
                         size_t *position, struct stack_amount *next) {
  while (*position < table->count) {
    struct stack_time item = table->items[(*position)++];
    *next = (struct stack_amount){item.stack, item.label, measure_of_time(measure, item)};
    if (next->amount > 0) {
      return true;
    }
  }
  return false;
}

bool measure_next(const struct profile_process *process, enum measure measure, size_t *position,
                  struct stack_amount *next) {
  if (measure_is_in_bytes(measure)) {
    return next_of_memory(&process->memory, measure, position, next);
  }
  if (measure == MEASURE_AWAIT) {
    return next_of_time(&process->awaits, MEASURE_WALL, position, next);
  }
  return next_of_time(&process->stacks, measure, position, next);
}

static bool has_allocations(const struct profile *profile) {
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    if (profile_process(profile, id)->memory.stack_count > 0) {
      return true;
    }
  }
  return false;
}

bool measure_is_recorded(const struct profile *profile, enum measure measure) {
  if (measure_is_in_bytes(measure)) {
    return has_allocations(profile);
  }
  switch (measure) {
    case MEASURE_CPU:
    case MEASURE_WALL:
      return true;
    case MEASURE_STOPPED:
      return profile->has_stops;
    case MEASURE_BUILTIN:
    case MEASURE_GUESSED_CPU:
    case MEASURE_GUESSED_WALL:
      return profile->has_contexts;
    case MEASURE_AWAIT:
      return profile->has_awaits;
    default:
      return profile->has_contexts || profile->has_activities;
  }
}

const char *measure_name(enum measure measure) {
  static const char *const names[MEASURE_COUNT] = {
      [MEASURE_CPU] = "cpu",
      [MEASURE_WALL] = "wall",
      [MEASURE_PYTHON] = "python",
      [MEASURE_NATIVE] = "native",
      [MEASURE_SYSTEM] = "system",
      [MEASURE_GC] = "gc",
      [MEASURE_UNKNOWN] = "unknown",
      [MEASURE_GIL_WAIT] = "gil_wait",
      [MEASURE_CORE_WAIT] = "core_wait",
      [MEASURE_BLOCKED] = "blocked",
      [MEASURE_STOPPED] = "stopped",
      [MEASURE_BUILTIN] = "builtin",
      [MEASURE_GUESSED_CPU] = "guessed_cpu",
      [MEASURE_GUESSED_WALL] = "guessed_wall",
      [MEASURE_AWAIT] = "await",
      [MEASURE_ALLOCATED] = "allocated",
      [MEASURE_PEAK] = "peak",
      [MEASURE_LIVE] = "live",
      [MEASURE_NATIVE_ALLOCATED] = "native_allocated",
      [MEASURE_NATIVE_PEAK] = "native_peak",
      [MEASURE_NATIVE_LIVE] = "native_live",
  };
  return names[measure];
}
