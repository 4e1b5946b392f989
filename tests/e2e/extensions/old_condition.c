/* Waits on a condition variable through the C library's oldest functions for that, as a library
 * does that was linked without symbol versions. Their condition variable has another shape. */
#include <pthread.h>
#include <stdbool.h>

#ifdef __x86_64__
__asm__(".symver pthread_cond_init, pthread_cond_init@GLIBC_2.2.5");
__asm__(".symver pthread_cond_signal, pthread_cond_signal@GLIBC_2.2.5");
__asm__(".symver pthread_cond_wait, pthread_cond_wait@GLIBC_2.2.5");
#endif

int wait_for_signal(void);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition;
static bool is_signalled;

static void *send_signal(void *unused) {
  pthread_mutex_lock(&mutex);
  is_signalled = true;
  pthread_cond_signal(&condition);
  pthread_mutex_unlock(&mutex);
  return unused;
}

int wait_for_signal(void) {
  pthread_t thread;
  pthread_cond_init(&condition, NULL);
  pthread_mutex_lock(&mutex);
  int error = pthread_create(&thread, NULL, send_signal, NULL);
  while (error == 0 && !is_signalled) {
    error = pthread_cond_wait(&condition, &mutex);
  }
  pthread_mutex_unlock(&mutex);
  return error != 0 ? error : pthread_join(thread, NULL);
}
