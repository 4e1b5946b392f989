/* What --what-if asks for, and the answer. A zeroed question asks nothing. */
#ifndef PROFPYTHON_REPORT_WHAT_IF_H
#define PROFPYTHON_REPORT_WHAT_IF_H

#include "profiler/format/record.h"

enum {
  WHAT_IF_MAX_COUNT = 4096, /* Of workers, and of cores. */
  WHAT_IF_MAX_SPEEDUPS = 32,
};

struct speedup {
  struct record_bytes function; /* Borrowed. It is named as for --focus. */
  double factor;
};

struct what_if {
  uint32_t workers; /* These two are 0 to stay as they were. */
  uint32_t cores;
  struct speedup speedups[WHAT_IF_MAX_SPEEDUPS];
  size_t speedup_count;
};

/* What a replay cannot know, where it matters to the answer. */
enum doubt {
  DOUBT_HARDWARE = 1 << 0,     /* More threads would run at once than did. */
  DOUBT_OTHER_SIDE = 1 << 1,   /* A server or a disk would get its requests faster. */
  DOUBT_UNSEEN_LOCKS = 1 << 2, /* One worker cannot show contention. */
  DOUBT_EVEN_SHARES = 1 << 3,  /* The workers are no pool's, so there are no tasks to share out. */
  DOUBT_BRIEF_TASKS = 1 << 4,
  DOUBT_STALL = 1 << 5,
  DOUBT_BUSY_MACHINE = 1 << 6,
  DOUBT_INCOMPLETE = 1 << 7,
};

struct prediction {
  uint64_t elapsed_us;
  uint64_t low_us;
  uint64_t high_us;
  uint32_t recorded_workers;
  double recorded_cores;
  uint32_t doubts; /* Of enum doubt. */
};

static inline bool what_if_is_asked(const struct what_if *what_if) {
  return what_if->workers != 0 || what_if->cores != 0 || what_if->speedup_count > 0;
}

#endif
