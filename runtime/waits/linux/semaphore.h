/* Python's locks are semaphores of the C library, or wait on one. glibc uses 12 of a sem_t's 32
 * bytes, and the rest says what the semaphore is for and who holds it. A named one is shared
 * memory, so all its processes see that. Only the interpreter's semaphores and named ones are
 * marked.
 *
 * Nothing here blocks or changes errno, and all of it may run in a signal handler. */
#ifndef PROFPYTHON_WAITS_LINUX_SEMAPHORE_H
#define PROFPYTHON_WAITS_LINUX_SEMAPHORE_H

#include "runtime/python/lock_stamp.h"
#include "runtime/waits/wait_target.h"

enum semaphore_role {
  SEMAPHORE_FOREIGN,
  SEMAPHORE_LOCK,    /* It began at 1. */
  SEMAPHORE_COUNTER, /* It began at any other value. */
  /* One thread is parked on it, as mutex_watch.h describes, */
  SEMAPHORE_PARKING,
  SEMAPHORE_PARKING_FOR_LOCK, /* and has begun to wait for an address that has a stamp. */
};

struct semaphore {
  /* The C library's. */
  _Atomic uint32_t value;
  _Atomic uint32_t waiter_count;
  int is_shared;
  /* The role, and above it a hash of the name, or a constant. */
  _Atomic uint32_t tag;
  struct lock_stamp stamp;
  _Atomic uint64_t awaited_since_us; /* When it last went from no waiter to one. */
};

/* What a post is about to do for those who wait. */
struct semaphore_post {
  uint64_t key;
  uint64_t awaited_since_us; /* 0 if nobody waits. */
  uint64_t held_since_us;
};

/* Whether semaphores of this C library have that shape. Nothing else may be used if not. */
extern bool semaphore_layout_is_known;
void semaphore_check_layout(int (*initialise)(void *semaphore, int is_shared, unsigned value));

/* These two follow the making of one. */
void semaphore_mark(struct semaphore *semaphore, bool is_interpreters);
void semaphore_mark_named(struct semaphore *semaphore, const char *name, unsigned value);

/* After the first, the second follows each allocation of a Lock or an RLock. The caller's next
 * semaphore is then that object's, and all others are bare. */
void semaphore_watch_lock_objects(void);
void semaphore_expect_lock_object(void);

enum semaphore_role semaphore_role(const struct semaphore *semaphore);

/* `semaphore` may be a copy of the one at `address`. A parked thread waits for `parked_for`. */
uint64_t semaphore_key(const struct semaphore *semaphore, uintptr_t address, uintptr_t parked_for);

/* The rest is for one whose tag is not 0. */

/* Before 3.13 a SimpleQueue that is empty takes its bare lock, and then tries it again. */
void semaphore_after_failed_try(struct semaphore *semaphore);

/* `now_us` is 0 if the call is not timed. */
void semaphore_before_wait(struct semaphore *semaphore, uint64_t now_us);

/* The wait has succeeded. Returns who ended it. */
struct other_side semaphore_after_wait(struct semaphore *semaphore);

/* After the post the semaphore may be gone. */
struct semaphore_post semaphore_before_post(struct semaphore *semaphore);

/* Does the same for a lock that its holder releases while nobody waits. False for any other. */
static inline bool semaphore_try_quiet_post(struct semaphore *semaphore) {
  if (atomic_load_explicit(&semaphore->waiter_count, memory_order_relaxed) != 0 ||
      !lock_stamp_is_own(&semaphore->stamp)) {
    return false;
  }
  atomic_store_explicit(&semaphore->stamp.thread, lock_stamp_own_name.thread | STAMP_IS_RELEASED,
                        memory_order_relaxed);
  return true;
}

#endif
