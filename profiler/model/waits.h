/* What threads waited for, and who was on the other side. Samples give every total of waiting time,
 * and these explain it. Memory is bounded: past WAITS_MAX_COUNT in a run, short waits give their
 * weight to one of them. A zeroed list is an empty one.
 *
 * The list holds the waits that overlap the selection's span. Their starts are not cut to it, and
 * no other part of the selection applies. */
#ifndef PROFPYTHON_MODEL_WAITS_H
#define PROFPYTHON_MODEL_WAITS_H

#include "profiler/format/record.h"

enum {
  WAITS_MAX_COUNT = 256 * 1024,
  WAITS_MAX_BLOCKERS = 4 * 1024 * 1024, /* In all. A list that does not fit is unknown. */
};

/* Somebody on the other side of a wait. What is not known is 0. */
struct wait_party {
  uint32_t pid; /* The system's ids. */
  uint32_t tid;
  uint32_t process; /* The model's ids: 0 too if it is outside the run. It may have ended. */
  uint32_t thread;
  uint32_t stack; /* Where it ended the wait, or took the lock. */
};

struct profile_wait {
  uint32_t thread;
  uint32_t stack;
  uint32_t label; /* The thread's own, without that under which its process was started. */
  uint32_t name;  /* A text, or 0. */
  enum target_kind kind;
  enum wait_outcome outcome;
  uint32_t flags; /* Of enum wait_flag. */
  uint64_t key;   /* Equal for waits of one run for the same thing. 0 if unknown. */
  uint64_t start_unix_us;
  uint64_t end_unix_us; /* If it is open, where its thread's samples end. */
  uint64_t weight_us;   /* The waiting time that it stands for: at least its length. */
  struct wait_party ender;
  uint64_t release_unix_us;    /* When the ender released it, or 0. */
  uint64_t held_since_unix_us; /* When the ender had taken the lock, or 0. */
  /* Those of whom any one could end it, as last seen while it was open. A party without a `tid` is
   * any thread of its process. */
  struct wait_party *blockers;
  uint32_t blocker_count;
  bool has_all_blockers; /* Nobody else could. */
};

/* Whether it is for a lock of its own process, whose holder is unknown. */
static inline bool wait_has_unknown_local_holder(const struct profile_wait *wait) {
  return wait->kind == TARGET_LOCK && (wait->flags & WAIT_IS_PRIVATE) != 0 &&
         wait->blocker_count == 0;
}

struct wait_list {
  struct profile_wait *items; /* By thread, and then by start. */
  size_t count;
  size_t capacity;
};

/* The index of the thread's first wait that starts at this time or later. If it has none, that of
 * the next thread's first, or `count`. */
size_t wait_list_find(const struct wait_list *waits, uint32_t thread, uint64_t unix_us);

/* The wait that the thread was in at this time, its end included, or NULL. */
const struct profile_wait *wait_list_at(const struct wait_list *waits, uint32_t thread,
                                        uint64_t unix_us);

void wait_list_free(struct wait_list *waits);

#endif
