/* A call of one of the C library's blocking functions, as plain data. */
#ifndef PROFPYTHON_WAITS_WAIT_CALL_H
#define PROFPYTHON_WAITS_WAIT_CALL_H

#include <stdbool.h>
#include <stdint.h>

enum {
  WAIT_CALL_MAX_ARGUMENTS = 6
};

/* Functions whose first arguments mean the same share a value. */
enum wait_function {
  CALL_OTHER,
  /* The first argument is a descriptor. */
  CALL_ACCEPT,
  CALL_CONNECT,
  CALL_FCNTL,
  CALL_FLOCK,
  CALL_READ,
  CALL_SYNC,
  CALL_WRITE,
  /* For several descriptors. */
  CALL_EPOLL,
  CALL_POLL,
  CALL_PPOLL,
  CALL_SELECT,
  /* The first argument is a condition variable or a semaphore. */
  CALL_CONDITION,
  CALL_TIMED_CONDITION,
  CALL_SEMAPHORE,
  CALL_TIMED_SEMAPHORE,

  CALL_GETADDRINFO,
  CALL_JOIN,
  CALL_SIGTIMEDWAIT,
  CALL_SLEEP,
  CALL_SYSTEM,
  CALL_WAIT4,
  CALL_WAITID,
};

/* A thread by the system's ids, or any thread of a process if `tid` is 0. Zeroed, it is unknown. */
struct other_side {
  uint32_t pid;
  uint32_t tid;
};

struct wait_call {
  enum wait_function function;
  uintptr_t arguments[WAIT_CALL_MAX_ARGUMENTS];
  /* Once it has returned. */
  bool has_ended;
  int error; /* errno, if the result is negative. */
  intptr_t result;
  struct other_side waker; /* Of a semaphore. */
};

/* Whether the call does no work, however long it takes. */
static inline bool wait_call_only_waits(const struct wait_call *call) {
  return call->function == CALL_SLEEP ||
         (call->function >= CALL_CONDITION && call->function <= CALL_TIMED_SEMAPHORE);
}

/* The condition variable that the call waits on, or 0. */
static inline uintptr_t wait_call_condition(const struct wait_call *call) {
  bool has_one = call->function == CALL_CONDITION || call->function == CALL_TIMED_CONDITION;
  return has_one ? call->arguments[0] : 0;
}

#endif
