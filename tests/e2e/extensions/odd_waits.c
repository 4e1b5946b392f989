/* Ways to wait that the runtime's hooks must survive. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

/* A library that was linked without symbol versions gets these, the C library's oldest. Their
 * condition variable has another shape. */
#ifdef __x86_64__
__asm__(".symver pthread_cond_init, pthread_cond_init@GLIBC_2.2.5");
__asm__(".symver pthread_cond_signal, pthread_cond_signal@GLIBC_2.2.5");
__asm__(".symver pthread_cond_wait, pthread_cond_wait@GLIBC_2.2.5");
#endif

int wait_on_old_condition(void);
int jump_out_of_sleeps(void);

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

int wait_on_old_condition(void) {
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

static sigjmp_buf before_sleep;

static void jump(int number) {
  siglongjmp(before_sleep, number); /* NOLINT(bugprone-signal-handler, cert-sig30-c) */
}

/* Each alarm comes at another point just after a sleep has ended. */
int jump_out_of_sleeps(void) {
  static volatile int count;
  (void)signal(SIGALRM, jump);
  (void)sigsetjmp(before_sleep, 1);
  if (++count > 400) {
    return 0;
  }
  struct itimerval alarm = {.it_value.tv_usec = 1040 + count % 80};
  (void)setitimer(ITIMER_REAL, &alarm, NULL);
  for (;;) {
    (void)usleep(1000);
  }
}

/* Where this library is preloaded, every clock has the resolution that gVisor gives. */
int clock_getres(clockid_t clock, struct timespec *resolution) {
  (void)clock;
  *resolution = (struct timespec){.tv_nsec = 1};
  return 0;
}
