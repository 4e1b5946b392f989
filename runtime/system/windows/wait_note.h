/* Windows does not tell what a thread waits for, so the thread leaves a note. */
#ifndef PROFPYTHON_SYSTEM_WINDOWS_WAIT_NOTE_H
#define PROFPYTHON_SYSTEM_WINDOWS_WAIT_NOTE_H

#include <stdbool.h>
#include <stdint.h>

enum wait_note_flag {
  WAIT_NOTE_HAS_TIMEOUT = 1 << 0,
  WAIT_NOTE_HAS_OTHER_OBJECTS = 1 << 1,
  WAIT_NOTE_IS_FOR_CONDITION = 1 << 2, /* The object is an address, and no handle. */
  WAIT_NOTE_IS_MULTIPROCESSINGS = 1 << 3,
};

struct wait_note {
  uint64_t began_us; /* 0 if there is no note. */
  uint64_t ended_us; /* 0 while it goes on. */
  uintptr_t object;
  unsigned flags; /* Of enum wait_note_flag. */
};

/* These two enclose the caller's wait, and keep its last error. */
void wait_note_begin(uintptr_t object, unsigned flags);
void wait_note_end(void);

/* The latest note of any thread. */
struct wait_note wait_note_read(uint32_t native_id);

#endif
