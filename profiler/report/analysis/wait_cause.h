/* What one wait was for and who was on the other side, or what many waits have in common. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_WAIT_CAUSE_H
#define PROFPYTHON_REPORT_ANALYSIS_WAIT_CAUSE_H

#include "profiler/report/analysis/analysis.h"

/* What is known of the other side. */
enum party_part {
  PARTY_ENDED_IT,
  PARTY_COULD_END_IT, /* It did not, or it is not known to have. */
  PARTY_CAN_END_IT,   /* The wait is open. */
};

struct wait_cause {
  enum target_kind kind;
  uint32_t name;       /* A text, or 0. */
  uint32_t name_count; /* Of addresses or paths, where no one of them stands for the rest. */
  uint32_t flags;      /* Of enum wait_flag. */
  uint32_t waiter;     /* A thread that waited. */
  /* Borrowed, and next to each other if they are of one process. None if they are unknown. */
  const struct wait_party *parties;
  size_t party_count;
  enum party_part part;
  bool stays_in_process; /* Each party is a thread of the process that waited for it. */
  uint32_t frame;        /* Where they held it or ended it, or 0. */
};

/* Whoever ended the wait, and failing that those who could have. */
struct wait_cause wait_cause_of(const struct analysis *analysis, const struct profile_wait *wait);

/* The frame that tells where a party was: the innermost of the user's, else the innermost of a
 * library that is no plumbing, else 0. */
uint32_t wait_party_frame(const struct analysis *analysis, const struct wait_party *party);

/* Whether its process had ended by then. */
bool wait_party_is_gone(const struct profile *profile, const struct wait_party *party,
                        uint64_t unix_us);

/* Whether the wait is open, and the only one who could end it has ended well before the waiter. */
bool wait_cause_has_lost_party(const struct profile *profile, const struct wait_cause *cause);

/* Whether the other side holds the target, and the waiter wants it. */
static inline bool target_is_held(enum target_kind kind) {
  return kind == TARGET_LOCK || kind == TARGET_FILE_LOCK || kind == TARGET_GIL;
}

#endif
