#include "runtime/system/lock.h"

#include "runtime/system/thread_local.h"
#include "runtime/system/wait_word.h"

enum {
  LOCK_FREE,
  LOCK_HELD,
  LOCK_AWAITED,
};

static THREAD_LOCAL volatile bool is_in_use;

bool lock_try_acquire(struct lock *lock) {
  unsigned expected = LOCK_FREE;
  is_in_use = true;
  if (atomic_compare_exchange_strong(&lock->state, &expected, LOCK_HELD)) {
    return true;
  }
  is_in_use = false;
  return false;
}

void lock_acquire(struct lock *lock) {
  if (lock_try_acquire(lock)) {
    return;
  }
  is_in_use = true;
  while (atomic_exchange(&lock->state, LOCK_AWAITED) != LOCK_FREE) {
    wait_word_wait(&lock->state, LOCK_AWAITED, WAIT_FOREVER);
  }
}

void lock_release(struct lock *lock) {
  if (atomic_exchange(&lock->state, LOCK_FREE) == LOCK_AWAITED) {
    wait_word_wake_all(&lock->state);
  }
  is_in_use = false;
}

bool lock_is_in_use_by_caller(void) {
  return is_in_use;
}
