#include <errno.h>

#include "runtime/hooks/hooks.h"
#include "runtime/program_events.h"
#include "runtime/python/stack_key.h"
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
  (void)pthread_setspecific(end_key, &end_key);
}

static void abandon_frames(void *unused) {
  (void)unused;
  stack_key_are_frames_abandoned = true;
}

/* The cleanup is for endings that go past the hooks below, as thrd_exit does. */
static void *run_thread(void *context) {
  struct sampled_thread *thread = context;
  struct thread_launch launch = thread->launch;
  runtime_begin_thread(thread);
  void *result;
  pthread_cleanup_push(abandon_frames, NULL);
  errno = 0;
  result = launch.routine(launch.argument);
  pthread_cleanup_pop(0);
  return result;
}

LIBC_HOOK int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument) {
  struct thread_launch launch = {.routine = routine, .argument = argument};
  if (attributes != NULL) {
    pthread_attr_getstacksize(attributes, &launch.stack_size);
  }
  struct sampled_thread *thread = runtime_reserve_thread(launch);
  if (thread == NULL) {
    return libc_next()->pthread_create(handle, attributes, routine, argument);
  }
  int error = libc_next()->pthread_create(handle, attributes, run_thread, thread);
  if (error != 0) {
    runtime_cancel_thread(thread);
  }
  return error;
}

LIBC_HOOK void pthread_exit(void *result) {
  abandon_frames(NULL);
  libc_next()->pthread_exit(result);
  abort();
}

/* The C library ends a cancelled thread without a call to pthread_exit. In glibc an initial-exec
 * variable lies at the same distance from every thread's handle, so this needs no lock. */
LIBC_HOOK int pthread_cancel(pthread_t handle) {
  uintptr_t distance = (uintptr_t)&stack_key_are_frames_abandoned - (uintptr_t)pthread_self();
  *(atomic_bool *)((uintptr_t)handle + distance) = true;
  return libc_next()->pthread_cancel(handle);
}
