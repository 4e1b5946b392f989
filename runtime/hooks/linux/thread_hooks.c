#include <errno.h>
#include <threads.h>

#include "runtime/hooks/hooks.h"
#include "runtime/hooks/linux/task_limit.h"
#include "runtime/program_events.h"
#include "runtime/python/lock_stamp.h"
#include "runtime/system/linux/libc_next.h"

static pthread_key_t end_key;

/* A key's destructor runs however the thread ends: by returning, exiting or being cancelled. */
static void end_thread(void *unused) {
  (void)unused;
  runtime_end_thread();
}

bool hooks_watch_threads(void) {
  return pthread_key_create(&end_key, end_thread) == 0;
}

void hooks_watch_caller(void) {
  lock_stamp_begin_thread(thread_identity_process_id(), runtime_own_identity()->native_id);
  (void)pthread_setspecific(end_key, &end_key);
}

static void *run_thread(void *context) {
  struct sampled_thread *thread = context;
  struct thread_launch launch = thread->launch;
  runtime_begin_thread(thread);
  errno = 0;
  return launch.routine(launch.argument);
}

static int create_thread(pthread_t *handle, const pthread_attr_t *attributes,
                         void *(*routine)(void *), void *argument) {
  struct task_limit_wait wait = {0};
  int earlier_errno = errno;
  int error;
  do {
    errno = 0; /* It tells a stack that could not be mapped, which gives EAGAIN too. */
    error = libc_next()->pthread_create(handle, attributes, routine, argument);
  } while (errno != ENOMEM && task_limit_should_retry(&wait, error));
  errno = errno != 0 ? errno : earlier_errno;
  return error;
}

LIBC_HOOK int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument) {
  struct thread_launch launch = {.routine = routine, .argument = argument};
  if (attributes != NULL) {
    pthread_attr_getstacksize(attributes, &launch.stack_size);
  }
  struct sampled_thread *thread = runtime_reserve_thread(launch);
  if (thread == NULL) {
    return create_thread(handle, attributes, routine, argument);
  }
  int error = create_thread(handle, attributes, run_thread, thread);
  if (error != 0) {
    runtime_cancel_thread(thread);
  }
  return error;
}

/* The C library's own thrd_create goes past pthread_create. Its threads are pthreads all the same,
 * and thrd_join keeps only the bits of the result that a routine which returns an int has set. */
LIBC_HOOK int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument) {
  int error = pthread_create(handle, NULL, (void *(*)(void *))(void (*)(void))routine, argument);
  if (error == 0) {
    return thrd_success;
  }
  return error == ENOMEM ? thrd_nomem : thrd_error;
}
