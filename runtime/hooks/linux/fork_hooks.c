#include <errno.h>
#include <stdlib.h>

#include "profiler/system/linux/proc_file.h"
#include "runtime/hooks/hooks.h"
#include "runtime/hooks/linux/crash_watch.h"
#include "runtime/hooks/linux/descriptor_hooks.h"
#include "runtime/hooks/linux/exit_hooks.h"
#include "runtime/hooks/linux/interrupt_watch.h"
#include "runtime/hooks/linux/task_limit.h"
#include "runtime/program_events.h"
#include "runtime/python/mutex_watch.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/linux/libc_next.h"
#include "runtime/system/thread_local.h"

#define OWN_STAT_PATH "/proc/self/stat"

enum {
  STAT_BYTES = 2048
};

static THREAD_LOCAL bool has_just_forked;

static void before_exit(int status, void *unused) {
  (void)unused;
  exit_hooks_before_exit(status);
}

static void after_fork_in_child(void) {
  lock_stamp_follow_fork(thread_identity_process_id());
  retry_hooks_forget_locks();
  runtime_detach();
}

bool hooks_watch_process(void) {
  mutex_watch_start();
  interrupt_watch_start();
  crash_watch_start();
  return pthread_atfork(NULL, NULL, after_fork_in_child) == 0 && on_exit(before_exit, NULL) == 0;
}

static pid_t note_fork(pid_t child) {
  int error = errno;
  has_just_forked = child != 0;
  if (child > 0) {
    runtime_note_child((uint32_t)child);
  }
  errno = error;
  return child;
}

LIBC_HOOK pid_t fork(void) {
  struct task_limit_wait wait = {0};
  pid_t child;
  runtime_before_child();
  do {
    child = libc_next()->fork();
  } while (child < 0 && task_limit_should_retry(&wait, errno));
  return note_fork(child);
}

LIBC_HOOK pid_t forkpty(int *terminal, char *name, const struct termios *modes,
                        const struct winsize *size) {
  struct task_limit_wait wait = {0};
  pid_t child;
  do {
    child = libc_next()->forkpty(terminal, name, modes, size);
  } while (child < 0 && task_limit_should_retry(&wait, errno));
  return note_fork(child);
}

static FILE *open_stat_without_sampler(void) {
  char text[STAT_BYTES];
  proc_file_read(OWN_STAT_PATH, text, sizeof(text));
  const char *count = proc_stat_field(text, PROC_STAT_THREAD_COUNT);
  FILE *copy = count != NULL ? fmemopen(NULL, sizeof(text), "w+") : NULL;
  if (copy != NULL) {
    char *rest;
    unsigned long thread_count = strtoul(count, &rest, 10);
    (void)fprintf(copy, "%.*s%lu%s", (int)(count - text), text, thread_count - 1, rest);
    (void)fseek(copy, 0, SEEK_SET);
  }
  return copy;
}

/* Since 3.12 the interpreter counts threads in this file straight after a fork, and warns if there
 * are two. Ours holds nothing that the child needs, so that one reading leaves it out. Stopping the
 * thread around each fork would cost its connection, and patch releases differ in when they count.
 */
LIBC_HOOK FILE *fopen64(const char *path, const char *mode) {
  if (has_just_forked && path != NULL && strcmp(path, OWN_STAT_PATH) == 0) {
    has_just_forked = false;
    FILE *copy = hidden_thread_exists() ? open_stat_without_sampler() : NULL;
    if (copy != NULL) {
      return copy;
    }
  }
  return libc_next()->fopen64(path, mode);
}
