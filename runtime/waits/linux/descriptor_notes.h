/* What the hooks remember about the program's descriptors, so as not to ask the kernel at each
 * call. Notes are dropped at `close`, and descriptors with very high numbers displace others.
 * Threads share them without a lock: a race costs a record at most. May run in a signal handler. */
#ifndef PROFPYTHON_WAITS_LINUX_DESCRIPTOR_NOTES_H
#define PROFPYTHON_WAITS_LINUX_DESCRIPTOR_NOTES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether a process on this machine can be waiting at its other end. */
enum descriptor_reach {
  REACH_UNKNOWN,
  REACH_NONE,
  REACH_LOOPBACK,
  REACH_LOCAL, /* A pipe or a Unix socket. */
};

struct descriptor_notes {
  _Atomic uint64_t used_us[2]; /* When the last read began, and the last write. */
  /* The file lock that is held through it. */
  _Atomic uint64_t locked_us; /* 0 if there is none. */
  _Atomic uint64_t locked_byte;
  _Atomic uint32_t locker_tid;
  _Atomic uint32_t child_pid; /* Of the fork server's child whose exit status will come on it. */
  atomic_int number_plus_one;
  _Atomic uint8_t reach;
  atomic_bool has_opaque_events; /* It is an epoll instance whose events name no descriptors. */
};

/* NULL if there are none. */
struct descriptor_notes *descriptor_notes_find(int descriptor);

/* Starts them if there are none. */
struct descriptor_notes *descriptor_notes_take(int descriptor);

void descriptor_notes_drop(struct descriptor_notes *notes);

/* All that may be in use. Those of no descriptor are zeroed. */
struct descriptor_notes *descriptor_notes_list(size_t *count);

#endif
