/* SQLite's locks are single bytes at fixed places, which are part of its file formats. */
#ifndef PROFPYTHON_WAITS_LINUX_SQLITE_LOCKS_H
#define PROFPYTHON_WAITS_LINUX_SQLITE_LOCKS_H

#include <stdbool.h>

#include "profiler/format/wait_record.h"

#define SQLITE_INDEX_SUFFIX "-shm"

enum {
  /* In the database, with a rollback journal. */
  SQLITE_PENDING_BYTE = 0x40000000,
  SQLITE_RESERVED_BYTE, /* The writer's. */
  SQLITE_FIRST_SHARED_BYTE,
  /* In the index of its write-ahead log. */
  SQLITE_LOG_WRITER_BYTE = 120,
  SQLITE_LAST_LOG_BYTE = 128,
};

static inline bool sqlite_lock_is_in_index(const struct wait_object *lock) {
  return lock->kind == WAIT_OBJECT_PROCESS_LOCK && lock->first_byte >= SQLITE_LOG_WRITER_BYTE &&
         lock->last_byte <= SQLITE_LAST_LOG_BYTE;
}

static inline bool sqlite_lock_is_one(const struct wait_object *lock) {
  return sqlite_lock_is_in_index(lock) ||
         (lock->kind == WAIT_OBJECT_PROCESS_LOCK && lock->first_byte >= SQLITE_PENDING_BYTE &&
          lock->first_byte <= SQLITE_FIRST_SHARED_BYTE);
}

static inline bool sqlite_lock_is_writers(uint64_t byte) {
  return byte == SQLITE_RESERVED_BYTE || byte == SQLITE_LOG_WRITER_BYTE;
}

#endif
