/* The things that a profile counts for each stack, and one way to go through any of them. */
#ifndef PROFPYTHON_MODEL_MEASURE_H
#define PROFPYTHON_MODEL_MEASURE_H

#include "profiler/model/profile.h"

enum measure {
  /* In microseconds. */
  MEASURE_CPU,
  MEASURE_WALL,
  MEASURE_PYTHON, /* These five add up to the CPU time. */
  MEASURE_NATIVE,
  MEASURE_SYSTEM,
  MEASURE_GC,
  MEASURE_UNKNOWN,
  MEASURE_GIL_WAIT, /* These three are the rest of the wall time. */
  MEASURE_CORE_WAIT,
  MEASURE_BLOCKED,
  MEASURE_STOPPED, /* The part of the blocked time for which a signal had stopped the process. */
  MEASURE_BUILTIN, /* The part of the native time in the interpreter's own functions. */
  MEASURE_GUESSED_CPU, /* The parts of the CPU time and the wall time whose stack is a guess. */
  MEASURE_GUESSED_WALL,
  MEASURE_AWAIT, /* Of tasks, and so no part of any thread's wall time. */
  /* In bytes. */
  MEASURE_ALLOCATED,
  MEASURE_PEAK,
  MEASURE_LIVE,
  MEASURE_NATIVE_ALLOCATED, /* Parts of those three. */
  MEASURE_NATIVE_PEAK,
  MEASURE_NATIVE_LIVE,
  MEASURE_COUNT,
};

struct stack_amount {
  uint32_t stack;
  uint32_t label;
  uint64_t amount;
};

static inline bool measure_is_in_bytes(enum measure measure) {
  return measure >= MEASURE_ALLOCATED;
}

static inline bool measure_is_threads_time(enum measure measure) {
  return measure == MEASURE_CPU || measure == MEASURE_WALL;
}

/* The measures that an activity's CPU time, and the rest of its wall time, count for. They are the
 * narrowest, but built-in functions count as native. */
enum measure measure_of_running(enum activity activity);
enum measure measure_of_waiting(enum activity activity);

/* How much of a sample, or of an item of a process's `stacks`, counts for the measure. */
uint64_t measure_of_time(enum measure measure, struct stack_time item);

/* Gives the process's next amount that is not 0. `position` starts at 0. A stack may come more than
 * once. */
bool measure_next(const struct profile_process *process, enum measure measure, size_t *position,
                  struct stack_amount *next);

/* Whether the profile has recorded it at all. */
bool measure_is_recorded(const struct profile *profile, enum measure measure);

/* Such as "cpu" or "gil_wait". */
const char *measure_name(enum measure measure);

#endif
