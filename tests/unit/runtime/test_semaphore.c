/* Plays the parts of the interpreter and of the hooks. */
#include <semaphore.h>

#include "runtime/python/mutex_watch.h"
#include "runtime/waits/linux/semaphore.h"
#include "tests/unit/format/testing.h"

enum {
  NOW_US = 1000
};

struct parked_thread {
  const void *address; /* Or, for a raw mutex, the next waiter. */
  struct semaphore semaphore;
};

static struct lock_stamp lock;

bool mutex_watch_has_parking(void) {
  return true;
}

bool mutex_watch_is_acquiring(uintptr_t address) {
  return address == (uintptr_t)&lock;
}

static void initialise(struct parked_thread *parked) {
  assert_int_equal(sem_init((sem_t *)&parked->semaphore, false, 0), 0);
  semaphore_mark(&parked->semaphore, true);
}

static void a_wait_for_a_lock_reaches_its_stamp(void **state) {
  (void)state;
  struct parked_thread parked = {.address = &lock};
  lock.marks = 0;
  initialise(&parked);
  semaphore_before_wait(&parked.semaphore, NOW_US);
  assert_int_equal(semaphore_role(&parked.semaphore), SEMAPHORE_PARKING_FOR_LOCK);
  assert_int_equal(lock.marks, STAMP_TIMED_TAKINGS);
}

/* On its way to parking for a lock a thread takes a raw mutex, whose entry starts as stale stack.
 */
static void the_link_of_a_raw_mutex_is_not_followed(void **state) {
  (void)state;
  struct parked_thread parked = {.address = &lock};
  initialise(&parked);
  parked.address = NULL;
  (void)semaphore_before_post(&parked.semaphore);
  semaphore_before_wait(&parked.semaphore, NOW_US);
  assert_int_equal(semaphore_role(&parked.semaphore), SEMAPHORE_PARKING);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_wait_for_a_lock_reaches_its_stamp),
      cmocka_unit_test(the_link_of_a_raw_mutex_is_not_followed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
