/* What the system tells of the one process that a watcher watches, beyond thread_probe.h, which the
 * same files implement for that process's threads. Ids are those of the watcher's own namespace. */
#ifndef PROFPYTHON_ATTACH_TARGET_PROCESS_H
#define PROFPYTHON_ATTACH_TARGET_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum target_life {
  TARGET_RUNS,
  TARGET_IS_STOPPED,
  TARGET_HAS_EXECUTED, /* It runs another program. */
  TARGET_HAS_EXITED,
  TARGET_WAS_KILLED,
};

struct target_reading {
  enum target_life life;
  uint32_t thread_count;
  bool has_status;
  uint32_t status; /* Its exit status, or the signal that has killed it. */
};

/* These two take any process. The first is a number that changes when the process executes another
 * file, or 0. The second leaves the text empty if the folder cannot be seen. */
uint64_t target_process_program_mark(uint32_t pid);
void target_process_working_folder(uint32_t pid, char *text, size_t capacity);

/* Call once. False if the process has gone. */
bool target_process_open(uint32_t pid);

struct target_reading target_process_read(void);

/* Returns how many it has listed. The main thread comes first. */
size_t target_threads_list(uint32_t *native_ids, size_t capacity);

/* A thread can be probed between these two. Once it has ended, its clock stands still. */
bool target_thread_open(uint32_t native_id);
void target_thread_close(uint32_t native_id);

/* True once a probe has found that it has ended. */
bool target_thread_has_ended(uint32_t native_id);

/* The open thread that the interpreter knows by this handle, or 0. */
uint32_t target_thread_of_handle(uintptr_t handle);

/* The top of its machine stack, or 0. */
uintptr_t target_thread_stack_top(uint32_t native_id, uintptr_t handle);

/* Whether it has left its core, a moment ago. False if that cannot be told. */
bool target_thread_is_off_core(uint32_t native_id);

/* In place of thread_probe_leave_core: the caller moves away at once, if it has another core. */
void target_thread_return_core(void);

/* Whether it is runnable, and yet certain not to be running. */
bool target_thread_waits_for_core(uint32_t native_id);

#endif
