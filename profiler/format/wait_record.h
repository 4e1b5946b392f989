/* The fields of the records that say what a thread waited for, and who was on the other side.
 * Writers name other threads by the system's ids, and the reader joins the two sides. The numbers
 * are part of the format. */
#ifndef PROFPYTHON_FORMAT_WAIT_RECORD_H
#define PROFPYTHON_FORMAT_WAIT_RECORD_H

#include "profiler/format/record_field.h"

enum {
  RECORD_BLOCKER_WIDTH = 3, /* pid, tid, context */
  RECORD_ALIAS_WIDTH = 2,   /* A key that releases have, and that of the waits that they end. */
  RECORD_WAIT_OBJECT_WIDTH = 5,
  RECORD_MAX_HELD_LOCKS = 16,
};

/* What a wait is for, as the program would call it. */
enum target_kind {
  TARGET_UNKNOWN = 0,
  TARGET_LOCK = 1,
  TARGET_SEMAPHORE = 2,
  TARGET_CONDITION = 3,
  TARGET_EVENT = 4,
  TARGET_QUEUE = 5,
  TARGET_FUTURE = 6,
  TARGET_THREAD = 7,
  TARGET_CHILD = 8,
  TARGET_PIPE = 9,
  TARGET_LOCAL_SOCKET = 10,
  TARGET_REMOTE = 11,
  TARGET_CLIENTS = 12, /* Of a listening socket. */
  TARGET_FILE_LOCK = 13,
  TARGET_GIL = 14,
  TARGET_SLEEP = 15,
  TARGET_FILE = 16,
  TARGET_TERMINAL = 17,
  TARGET_BARRIER = 18,
  TARGET_KIND_COUNT,
};

enum wait_flag {
  WAIT_HAS_TIMEOUT = 1 << 0,
  WAIT_WANTS_ROOM = 1 << 1,     /* To write, or to put. */
  WAIT_IS_ONE_OF_MANY = 1 << 2, /* Other targets can end it too, as in poll and select. */
  WAIT_IS_POLLED = 1 << 3,      /* It is a loop of tries and sleeps. */
  WAIT_IS_HELD_ACROSS_FORK = 1 << 4,
  WAIT_IS_PRIVATE = 1 << 5, /* Whoever holds the lock, only its process can release it. */
};

enum wait_outcome {
  WAIT_OPEN = 0,
  WAIT_SATISFIED = 1,
  WAIT_TIMED_OUT = 2,
  WAIT_INTERRUPTED = 3,
  WAIT_OUTCOME_UNKNOWN = 4, /* It has ended. */
};

struct record_wait_target {
  uint64_t kind;
  struct record_bytes name; /* An address, a path, or empty. */
};

struct record_wait {
  uint64_t thread;
  uint64_t context;
  uint64_t target;
  uint64_t key; /* Names the thing in the whole run, or is 0. */
  uint64_t began_us;
  uint64_t ended_us;
  uint64_t weight_us; /* The waiting time that it stands for, if that is more than its length. */
  uint64_t flags;
  uint64_t outcome;
  uint64_t other_pid; /* Who ended it, if the writer knows. */
  uint64_t other_tid;
};

/* A thread did what can end a wait for the key. */
struct record_release {
  uint64_t thread;
  uint64_t context;
  uint64_t key;
  uint64_t time_us;
  uint64_t held_since_us;
};

/* Those of whom any one could end a thread's open wait. */
struct record_blockers {
  uint64_t thread;
  uint64_t began_us; /* Of the wait. */
  uint64_t time_us;
  uint64_t is_complete; /* Nobody else can end it. */
  struct record_numbers values;
};

struct record_key_aliases {
  struct record_numbers values;
};

/* On the pipe only: the keys of the locks that a thread holds, of those that processes share. */
struct record_held_locks {
  uint64_t thread;
  uint64_t tid;
  struct record_numbers keys;
};

/* On the pipe only: one of the things that an open wait is for, as the waiting process knows it. */
enum wait_object_kind {
  WAIT_OBJECT_OTHERS = 0, /* Stands for those that are not listed. */
  /* The number is a descriptor. */
  WAIT_OBJECT_DATA = 1,
  WAIT_OBJECT_ROOM = 2,
  WAIT_OBJECT_EPOLL = 3,
  WAIT_OBJECT_FLOCK = 4,
  WAIT_OBJECT_PROCESS_LOCK = 5,   /* F_SETLK */
  WAIT_OBJECT_OPEN_FILE_LOCK = 6, /* F_OFD_SETLK */

  WAIT_OBJECT_CHILD = 7, /* The number is its pid, or 0 for any. */
  WAIT_OBJECT_SHELL = 8, /* The child that `system` has started. The number is the caller's tid. */
  WAIT_OBJECT_SHARED_LOCK = 9, /* The number is a key that a `held_locks` record may have. */
};

struct wait_object {
  uint64_t kind;
  uint64_t number;
  /* Of a lock. */
  uint64_t is_exclusive;
  uint64_t first_byte;
  uint64_t last_byte;
};

_Static_assert(sizeof(struct wait_object) == RECORD_WAIT_OBJECT_WIDTH * sizeof(uint64_t),
               "A list of objects is sent as one of numbers.");

#endif
