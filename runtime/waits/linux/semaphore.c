#include "runtime/waits/linux/semaphore.h"

#include <semaphore.h>
#include <string.h>

#include "runtime/python/mutex_watch.h"

enum {
  ROLE_MASK = 0x7,
  /* Tells a private semaphore's tag from what was in the memory of one that no hook has seen. */
  PRIVATE_TAG = 0x70726f60,
#ifdef __SANITIZE_ADDRESS__
  TEST_BYTE = 0, /* The sanitizer's sem_init clears all bytes before the C library's runs. */
#else
  TEST_BYTE = 0xa5,
#endif
  TEST_VALUE = 3,
};

_Static_assert(sizeof(struct semaphore) == sizeof(sem_t), "the marks must fit in");

bool semaphore_layout_is_known;

static atomic_bool sees_lock_objects;
static THREAD_LOCAL bool expects_lock_object;

void semaphore_check_layout(int (*initialise)(void *semaphore, int is_shared, unsigned value)) {
  const size_t used_size = offsetof(struct semaphore, tag);
  struct semaphore test;
  const unsigned char *bytes = memset(&test, TEST_BYTE, sizeof(test));
  bool passes = initialise(&test, false, TEST_VALUE) == 0 && test.value == TEST_VALUE &&
                test.waiter_count == 0 && test.is_shared == 0;
  for (size_t i = used_size; i < sizeof(test); i++) {
    passes = passes && bytes[i] == TEST_BYTE;
  }
  semaphore_layout_is_known = passes;
}

/* A parking semaphore lies on the stack of the thread that is parked, until that has woken. The
 * interpreter's raw mutexes have a link in this place, which is not yet set at sem_init. */
static uintptr_t parked_for(const struct semaphore *semaphore) {
  return *(const uintptr_t *)mutex_watch_parked_field((uintptr_t)semaphore);
}

static bool is_parking(const struct semaphore *semaphore) {
  return semaphore_role(semaphore) >= SEMAPHORE_PARKING;
}

void semaphore_mark(struct semaphore *semaphore, bool is_interpreters) {
  if (!is_interpreters || semaphore->is_shared != 0) {
    semaphore->tag = 0;
    return;
  }
  enum semaphore_role role = semaphore->value == 1 ? SEMAPHORE_LOCK : SEMAPHORE_COUNTER;
  if (semaphore->value == 0 && mutex_watch_has_parking()) {
    role = SEMAPHORE_PARKING;
  }
  memset(&semaphore->stamp, 0, sizeof(*semaphore) - offsetof(struct semaphore, stamp));
  semaphore->tag = PRIVATE_TAG | role;
  if (sees_lock_objects && !expects_lock_object && !mutex_watch_has_parking()) {
    semaphore->stamp.marks = STAMP_IS_BARE;
  }
  expects_lock_object = false;
}

void semaphore_watch_lock_objects(void) {
  sees_lock_objects = true;
}

void semaphore_expect_lock_object(void) {
  expects_lock_object = true;
}

void semaphore_mark_named(struct semaphore *semaphore, const char *name, unsigned value) {
  semaphore->tag = ((uint32_t)hash_bytes(0, name, strlen(name)) & ~(uint32_t)ROLE_MASK) |
                   (value == 1 ? SEMAPHORE_LOCK : SEMAPHORE_COUNTER);
  semaphore->stamp.marks = value == 0 ? STAMP_IS_SIGNAL : 0;
}

enum semaphore_role semaphore_role(const struct semaphore *semaphore) {
  uint32_t tag = semaphore->tag;
  uint32_t role = tag & ROLE_MASK;
  bool is_marked =
      semaphore->is_shared != 0 ? role <= SEMAPHORE_COUNTER : tag == (PRIVATE_TAG | role);
  return is_marked ? (enum semaphore_role)role : SEMAPHORE_FOREIGN;
}

uint64_t semaphore_key(const struct semaphore *semaphore, uintptr_t address, uintptr_t parked_for) {
  if (semaphore->is_shared != 0) {
    return semaphore->tag != 0 ? wait_target_key(0, semaphore->tag) : 0;
  }
  return wait_target_key(lock_stamp_own_pid(), is_parking(semaphore) ? parked_for : address);
}

void semaphore_after_failed_try(struct semaphore *semaphore) {
  if ((semaphore->stamp.marks & STAMP_IS_BARE) != 0 && lock_stamp_is_own(&semaphore->stamp)) {
    semaphore->stamp.marks |= STAMP_IS_QUEUE | STAMP_IS_SIGNAL;
  }
}

void semaphore_before_wait(struct semaphore *semaphore, uint64_t now_us) {
  if (now_us == 0 || semaphore->value != 0) {
    return;
  }
  if (semaphore->waiter_count == 0) {
    semaphore->awaited_since_us = now_us;
  }
  enum semaphore_role role = semaphore_role(semaphore);
  if (role == SEMAPHORE_LOCK) {
    lock_stamp_note_wait(&semaphore->stamp, semaphore->is_shared == 0);
  } else if (role == SEMAPHORE_PARKING && mutex_watch_is_acquiring(parked_for(semaphore))) {
    semaphore->tag = PRIVATE_TAG | SEMAPHORE_PARKING_FOR_LOCK;
    lock_stamp_note_wait((struct lock_stamp *)parked_for(semaphore), true);
  }
}

struct other_side semaphore_after_wait(struct semaphore *semaphore) {
  struct stamp_reading last = lock_stamp_read(&semaphore->stamp);
  lock_stamp_take(&semaphore->stamp);
  return last.is_released ? (struct other_side){last.pid, last.tid} : (struct other_side){0};
}

/* The mutex is free by now, or has been handed to the parked thread. That one can stamp it only
 * once it has the GIL. */
static uint64_t release_mutex(struct lock_stamp *stamp) {
  uint64_t held_since_us = lock_stamp_held_since_us(stamp);
  uint32_t thread = stamp->thread;
  if (lock_stamp_is_own(stamp)) {
    (void)atomic_compare_exchange_strong(&stamp->thread, &thread, thread | STAMP_IS_RELEASED);
  }
  return held_since_us;
}

struct semaphore_post semaphore_before_post(struct semaphore *semaphore) {
  enum semaphore_role role = semaphore_role(semaphore);
  struct semaphore_post post = {0};
  if (role == SEMAPHORE_LOCK) {
    lock_stamp_check_releaser(&semaphore->stamp);
    post.held_since_us = lock_stamp_held_since_us(&semaphore->stamp);
  } else if (role == SEMAPHORE_PARKING_FOR_LOCK) {
    post.held_since_us = release_mutex((struct lock_stamp *)parked_for(semaphore));
  }
  if (role != SEMAPHORE_FOREIGN && semaphore->waiter_count != 0) {
    post.awaited_since_us = semaphore->awaited_since_us;
    post.key = semaphore_key(semaphore, (uintptr_t)semaphore,
                             is_parking(semaphore) ? parked_for(semaphore) : 0);
  }
  lock_stamp_write(&semaphore->stamp, STAMP_IS_RELEASED);
  return post;
}
