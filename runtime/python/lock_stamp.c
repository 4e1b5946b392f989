#include "runtime/python/lock_stamp.h"

#include <stddef.h>

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"

enum {
  ID_BITS = 22, /* The kernel's limit, for processes and threads. */
  ID_MASK = (1 << ID_BITS) - 1,
  LOW_PID_BITS = 16,
  KEPT_FORKERS = 8,
  KEPT_TAKINGS = 8,
};

struct timed_taking {
  const struct lock_stamp *stamp;
  uint64_t time_us;
};

THREAD_LOCAL struct stamp_name lock_stamp_own_name;
static THREAD_LOCAL struct timed_taking takings[KEPT_TAKINGS];

static _Atomic uint32_t own_pid;
static struct stamp_reading forkers[KEPT_FORKERS];
static size_t fork_count;

static struct stamp_reading decode(struct stamp_name name) {
  return (struct stamp_reading){.pid = (name.thread >> ID_BITS << LOW_PID_BITS | name.process) &
                                       ID_MASK,
                                .tid = name.thread & ID_MASK,
                                .is_released = (name.thread & STAMP_IS_RELEASED) != 0};
}

void lock_stamp_begin_thread(uint32_t pid, uint32_t tid) {
  struct stamp_name name = {tid | pid >> LOW_PID_BITS << ID_BITS, (uint16_t)pid};
  lock_stamp_own_name = (pid | tid) <= ID_MASK ? name : (struct stamp_name){0};
  own_pid = pid;
}

uint32_t lock_stamp_own_pid(void) {
  return own_pid;
}

void lock_stamp_follow_fork(uint32_t pid) {
  /* Only the main thread is an earlier forker. If another forks, that one is left behind. */
  struct stamp_reading own = decode(lock_stamp_own_name);
  fork_count = own.pid == own.tid ? fork_count : 0;
  forkers[fork_count++ % KEPT_FORKERS] = own;
  lock_stamp_begin_thread(pid, pid);
}

bool lock_stamp_is_forker(struct stamp_reading reading) {
  for (size_t i = 0; i < fork_count && i < KEPT_FORKERS; i++) {
    if (reading.pid != 0 && forkers[i].pid == reading.pid && forkers[i].tid == reading.tid) {
      return true;
    }
  }
  return false;
}

static struct timed_taking *taking_of(const struct lock_stamp *stamp) {
  return &takings[hash_add(0, (uintptr_t)stamp) % KEPT_TAKINGS];
}

void lock_stamp_take_timed(struct lock_stamp *stamp) {
  uint8_t marks = stamp->marks;
  if ((marks & STAMP_TIMED_TAKINGS) != 0) {
    (void)atomic_compare_exchange_strong(&stamp->marks, &marks, (uint8_t)(marks - 1));
  }
  lock_stamp_write(stamp, STAMP_IS_TIMED);
  *taking_of(stamp) = (struct timed_taking){stamp, clock_monotonic_us()};
}

uint64_t lock_stamp_held_since_us(const struct lock_stamp *stamp) {
  const struct timed_taking *taking = taking_of(stamp);
  bool is_known = stamp->thread == (lock_stamp_own_name.thread | STAMP_IS_TIMED) &&
                  (stamp->marks & STAMP_IS_SIGNAL) == 0 && taking->stamp == stamp;
  return is_known ? taking->time_us : 0;
}

void lock_stamp_note_wait(struct lock_stamp *stamp, bool may_be_signal) {
  stamp->marks |= may_be_signal && lock_stamp_is_own(stamp) ? STAMP_IS_SIGNAL : STAMP_TIMED_TAKINGS;
}

void lock_stamp_check_releaser(struct lock_stamp *stamp) {
  struct stamp_reading taker = lock_stamp_read(stamp);
  if (taker.pid != 0 && !taker.is_released && !taker.is_signal && !lock_stamp_is_own(stamp) &&
      !lock_stamp_is_forker(taker)) {
    stamp->marks |= STAMP_IS_SIGNAL;
  }
}

struct stamp_reading lock_stamp_read(const struct lock_stamp *stamp) {
  struct stamp_reading reading = decode((struct stamp_name){stamp->thread, stamp->process});
  reading.is_signal = (stamp->marks & STAMP_IS_SIGNAL) != 0;
  return reading;
}
