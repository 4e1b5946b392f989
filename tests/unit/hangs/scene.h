/* Builds the profile of a run in which each thread stays in one place. Process 1 is the main one,
 * and the others are its forks. Thread n is the main thread of process n, for each process. */
#ifndef PROFPYTHON_TESTS_HANGS_SCENE_H
#define PROFPYTHON_TESTS_HANGS_SCENE_H

#include "tests/unit/report/rendering.h"

#define SCENE_US (10 * SECOND)
#define PID(process) (1000 + (process))

enum {
  SCENE_MAX_BLOCKERS = 3
};

/* A thread, which waits from its first second on unless its kind is TARGET_UNKNOWN. */
struct actor {
  const char *frames;
  enum target_kind kind;
  uint64_t holder;                        /* A thread, or else: */
  uint64_t processes[SCENE_MAX_BLOCKERS]; /* Those that could end the wait. */
  uint64_t flags;
  enum wait_outcome outcome;
  uint64_t ended_us; /* If it is not open. */
  uint64_t process;  /* Of a further thread. The actors without one come first. */
  const char *name;
  const char *label;
  enum activity activity;
};

/* A holder has taken its lock at app.py:99. The run has not ended. */
struct draft scene_draft(const struct actor *actors, size_t count);
#define SCENE(...)                                                                                 \
  scene_draft((struct actor[]){__VA_ARGS__}, COUNT_OF(((struct actor[]){__VA_ARGS__})))

/* Ends a process by this signal, or else with this status. */
void scene_end(struct draft *draft, uint64_t process, uint64_t time_us, uint64_t signal,
               uint64_t status);

/* The text of each hang on a line, valid until the next call. Frees the draft. */
const char *scene_tell(struct draft draft);

#endif
