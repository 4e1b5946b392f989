/* Reads the small text files of /proc, without allocating. */
#ifndef PROFPYTHON_SYSTEM_LINUX_PROC_FILE_H
#define PROFPYTHON_SYSTEM_LINUX_PROC_FILE_H

#include <stddef.h>
#include <stdint.h>

/* Fields of a `stat` file, numbered as in proc(5). */
enum proc_stat_field {
  PROC_STAT_STATE = 3,
  PROC_STAT_PARENT = 4,
  PROC_STAT_FLAGS = 9,
  PROC_STAT_MINOR_FAULTS = 10,
  PROC_STAT_USER_TIME = 14,
  PROC_STAT_CHILDREN_USER_TIME = 16,
  PROC_STAT_CHILDREN_SYSTEM_TIME = 17,
  PROC_STAT_THREAD_COUNT = 20,
  PROC_STAT_START_TIME = 22,
  PROC_STAT_STACK_START = 28,
  PROC_STAT_PROCESSOR = 39,
  PROC_STAT_EXIT_STATUS = 52,
};

/* Reads as much as fits, and terminates it. Returns its length, which is 0 on failure. */
size_t proc_file_read(const char *path, char *text, size_t capacity);

/* Where the field starts in `text`, or NULL. */
const char *proc_stat_field(const char *text, enum proc_stat_field field);

/* What follows the colon in a line of a file like `status`, other than its first. NULL if there is
 * no such line. */
const char *proc_status_field(const char *text, const char *name);

/* The number of the namespace that a link such as /proc/self/ns/pid names, or 0 if unknown. */
uint64_t proc_file_namespace(const char *path);

#endif
