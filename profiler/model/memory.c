#include "profiler/model/memory.h"

#include <stdio.h>
#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/profile.h"

static const char *const signal_names[] = {
    [1] = "SIGHUP",   [2] = "SIGINT",   [3] = "SIGQUIT",  [4] = "SIGILL",   [5] = "SIGTRAP",
    [6] = "SIGABRT",  [7] = "SIGBUS",   [8] = "SIGFPE",   [9] = "SIGKILL",  [10] = "SIGUSR1",
    [11] = "SIGSEGV", [12] = "SIGUSR2", [13] = "SIGPIPE", [14] = "SIGALRM", [15] = "SIGTERM",
    [24] = "SIGXCPU", [25] = "SIGXFSZ", [31] = "SIGSYS",
};

uint64_t memory_series_at(const struct memory_series *series, uint64_t unix_us) {
  size_t low = 0;
  size_t high = series->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (series->points[middle].unix_us <= unix_us) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low > 0 ? series->points[low - 1].bytes : 0;
}

static uint64_t resident_at(const struct profile *profile, uint64_t unix_us) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < profile->run_count; i++) {
    if (unix_us <= profile->runs[i].end_unix_us) {
      bytes += memory_series_at(&profile->runs[i].memory.resident, unix_us);
    }
  }
  return bytes;
}

/* Runs that overlap are summed at each one's own peak. */
struct memory_point memory_resident_peak(const struct profile *profile) {
  enum {
    MAX_SUMMED_RUNS = 4096 /* The work grows with the square of the count of runs. */
  };
  struct memory_point peak = {0};
  for (size_t i = 0; i < profile->run_count; i++) {
    struct memory_point point = profile->runs[i].memory.resident.peak;
    uint64_t sum = profile->run_count <= MAX_SUMMED_RUNS ? resident_at(profile, point.unix_us) : 0;
    point.bytes = sum > point.bytes ? sum : point.bytes;
    peak = point.bytes > peak.bytes ? point : peak;
  }
  return peak;
}

void memory_use_own_peak(struct process_memory *memory) {
  for (size_t i = 0; i < memory->stack_count; i++) {
    memory->stacks[i].peak_bytes = memory->stacks[i].own_peak_bytes;
  }
}

bool process_death_describe(struct process_death death, char text[MEMORY_DEATH_TEXT_BYTES]) {
  const char *cause = death.is_out_of_memory ? " (out of memory)" : "";
  size_t name_count = sizeof(signal_names) / sizeof(signal_names[0]);
  if (death.signal == 0) {
    (void)snprintf(text, MEMORY_DEATH_TEXT_BYTES, "%s%s", *cause != '\0' ? "killed" : "", cause);
  } else if (death.signal < name_count && signal_names[death.signal] != NULL) {
    (void)snprintf(text, MEMORY_DEATH_TEXT_BYTES, "killed by %s%s", signal_names[death.signal],
                   cause);
  } else {
    (void)snprintf(text, MEMORY_DEATH_TEXT_BYTES, "killed by signal %u%s", (unsigned)death.signal,
                   cause);
  }
  return text[0] != '\0';
}

/* Of each stretch of `spacing_us` it keeps the highest point and the last. */
static void thin(struct memory_series *series) {
  struct memory_point *points = series->points;
  uint64_t first_us = points[0].unix_us;
  uint64_t span_us = points[series->count - 1].unix_us - first_us;
  series->spacing_us = span_us / (MEMORY_SERIES_MAX_POINTS / 4) + 1;
  size_t kept_count = 1;
  size_t highest = 1;
  for (size_t i = 1; i < series->count; i++) {
    highest = points[i].bytes > points[highest].bytes ? i : highest;
    uint64_t stretch = (points[i].unix_us - first_us) / series->spacing_us;
    if (i + 1 < series->count &&
        (points[i + 1].unix_us - first_us) / series->spacing_us == stretch) {
      continue;
    }
    if (highest != i) {
      points[kept_count++] = points[highest];
    }
    points[kept_count++] = points[i];
    highest = i + 1;
  }
  series->count = kept_count;
}

bool memory_series_add(struct memory_series *series, struct memory_point point) {
  if (series->count == MEMORY_SERIES_MAX_POINTS) {
    thin(series);
  }
  if (!array_reserve(&series->points, &series->capacity, series->count + 1, sizeof(point))) {
    return false;
  }
  if (series->count > 0 && point.unix_us < series->points[series->count - 1].unix_us) {
    point.unix_us = series->points[series->count - 1].unix_us;
  }
  series->points[series->count++] = point;
  if (point.bytes > series->peak.bytes) {
    series->peak = point;
  }
  return true;
}

void process_memory_free(struct process_memory *memory) {
  free(memory->stacks);
  free(memory->resident.points);
  *memory = (struct process_memory){0};
}

void run_memory_free(struct run_memory *memory) {
  free(memory->resident.points);
  *memory = (struct run_memory){0};
}
