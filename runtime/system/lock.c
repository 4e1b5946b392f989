#include "runtime/system/lock.h"

#include "runtime/system/thread_local.h"
#include "runtime/system/wait_word.h"

enum {
  LOCK_FREE,
  LOCK_HELD,
  LOCK_AWAITED,
};

/* Of the locks that this thread holds or awaits. A signal handler leaves it as it found it. */
static THREAD_LOCAL volatile unsigned use_count;

bool lock_try_acquire(struct lock *lock) {
  unsigned expected = LOCK_FREE;
  use_count++;
  if (atomic_compare_exchange_strong(&lock->state, &expected, LOCK_HELD)) {
    return true;
  }
  use_count--;
  return false;
}

void lock_acquire(struct lock *lock) {
  if (lock_try_acquire(lock)) {
    return;
  }
  use_count++;
  while (atomic_exchange(&lock->state, LOCK_AWAITED) != LOCK_FREE) {
    wait_word_wait(&lock->state, LOCK_AWAITED, WAIT_FOREVER);
  }
}

void lock_release(struct lock *lock) {
  if (atomic_exchange(&lock->state, LOCK_FREE) == LOCK_AWAITED) {
    wait_word_wake_all(&lock->state);
  }
  use_count--;
}

bool lock_is_in_use_by_caller(void) {
  return use_count > 0;
}
