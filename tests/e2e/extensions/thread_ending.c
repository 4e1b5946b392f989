/* What C code does around threads that end by pthread_exit or pthread_cancel. */
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <unistd.h>

void overwrite_and_allocate(void *unused) {
  (void)unused;
  volatile char area[64 * 1024];
  for (size_t i = 0; i < sizeof(area); i++) {
    area[i] = 'U';
  }
  void *volatile block = malloc(2000000);
  free(block);
}

void call_with_cleanup(void (*function)(void)) {
  pthread_cleanup_push(overwrite_and_allocate, NULL);
  function();
  pthread_cleanup_pop(0);
}

void announce_and_wait(int descriptor) {
  (void)!write(descriptor, "x", 1);
  for (;;) {
    pause();
  }
}

int run_c11_thread(thrd_start_t routine) {
  thrd_t thread;
  int result = 0;
  if (thrd_create(&thread, routine, NULL) == thrd_success) {
    (void)thrd_join(thread, &result);
  }
  return result;
}

static void *cancel_self_and_call(void *name) {
  char *arguments[] = {"/bin/echo", "started", NULL};
  pid_t child;
  pthread_cancel(pthread_self());
  if (strcmp(name, "posix_spawn") == 0) {
    posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ);
  } else if (strcmp(name, "execv") == 0) {
    execv(arguments[0], arguments);
  } else if (strcmp(name, "unshare") == 0) {
    unshare(CLONE_THREAD); /* Refused to a process with two threads. */
  } else {
    _exit(7);
  }
  return NULL;
}

/* None of the calls is a cancellation point. Returns whether the thread was cancelled. */
int call_with_pending_cancel(char *name) {
  pthread_t thread;
  void *result = NULL;
  pthread_create(&thread, NULL, cancel_self_and_call, name);
  pthread_join(thread, &result);
  return result == PTHREAD_CANCELED;
}
