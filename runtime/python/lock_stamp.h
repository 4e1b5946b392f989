/* Who took a lock last. It is kept in bytes of the lock that nothing else uses, so it needs no
 * table, goes with the lock's memory, and outlives a holder that is killed. Nothing here needs the
 * GIL or makes a system call, and all of it may run in a signal handler. */
#ifndef PROFPYTHON_PYTHON_LOCK_STAMP_H
#define PROFPYTHON_PYTHON_LOCK_STAMP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/system/thread_local.h"

enum {
  /* In `marks`. After a wait, this many takings read the clock. */
  STAMP_TIMED_TAKINGS = 0x7,
  STAMP_IS_BARE = 0x20,  /* It belongs to C code, and to no Lock or RLock. */
  STAMP_IS_QUEUE = 0x40, /* A bare one whose taker has tried it again. */
  /* It has been released by another than its taker, or waited for by its taker. So it passes
   * signals, as the lock inside a condition does, and has no holder. */
  STAMP_IS_SIGNAL = 0x80,
  /* In `thread`. */
  STAMP_IS_TIMED = 1 << 29,
  STAMP_IS_RELEASED = 1 << 30, /* It names the thread that released it. */
};

/* The shape is that of a PyMutex and the padding after it. Zeroed, it names nobody. */
struct lock_stamp {
  _Atomic uint8_t mutex; /* The interpreter's. */
  _Atomic uint8_t marks;
  _Atomic uint16_t process; /* The low bits of the pid. */
  _Atomic uint32_t thread;  /* The thread's id, and above it the rest of the pid. */
};

/* The two ids, as a stamp has them. */
struct stamp_name {
  uint32_t thread;
  uint16_t process;
};

struct stamp_reading {
  uint32_t pid; /* 0 if it names nobody. */
  uint32_t tid;
  bool is_released;
  bool is_signal;
};

extern THREAD_LOCAL struct stamp_name lock_stamp_own_name;

/* Until a thread has called this, its stamps name nobody. */
void lock_stamp_begin_thread(uint32_t pid, uint32_t tid);

/* As last given to that function. */
uint32_t lock_stamp_own_pid(void);

/* In a forked child, whose one thread still holds what it held in the parent. */
void lock_stamp_follow_fork(uint32_t pid);

/* For lock_stamp_take. */
void lock_stamp_take_timed(struct lock_stamp *stamp);

static inline void lock_stamp_write(struct lock_stamp *stamp, uint32_t flags) {
  atomic_store_explicit(&stamp->process, lock_stamp_own_name.process, memory_order_relaxed);
  atomic_store_explicit(&stamp->thread, lock_stamp_own_name.thread | flags, memory_order_relaxed);
}

/* The caller has just taken the lock. */
static inline void lock_stamp_take(struct lock_stamp *stamp) {
  if ((atomic_load_explicit(&stamp->marks, memory_order_relaxed) & STAMP_TIMED_TAKINGS) != 0) {
    lock_stamp_take_timed(stamp);
  } else {
    lock_stamp_write(stamp, 0);
  }
}

/* Whether the caller has taken the lock, and not released it. */
static inline bool lock_stamp_is_own(const struct lock_stamp *stamp) {
  uint32_t thread = atomic_load_explicit(&stamp->thread, memory_order_relaxed);
  return thread != 0 && (thread & ~(uint32_t)STAMP_IS_TIMED) == lock_stamp_own_name.thread;
}

/* The caller is about to wait for the lock. */
void lock_stamp_note_wait(struct lock_stamp *stamp, bool may_be_signal);

/* The caller is about to release the lock. Marks it as a signal if another thread took it. */
void lock_stamp_check_releaser(struct lock_stamp *stamp);

/* When the caller took the lock, or 0 if that is unknown. */
uint64_t lock_stamp_held_since_us(const struct lock_stamp *stamp);

/* It may be a copy. */
struct stamp_reading lock_stamp_read(const struct lock_stamp *stamp);

/* Whether that thread made a fork that led to this process, and so is now its main thread. */
bool lock_stamp_is_forker(struct stamp_reading reading);

#endif
