#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "profiler/system/clock.h"
#include "profiler/system/linux/kernel.h"
#include "tests/unit/format/testing.h"

static uint64_t libc_clock_us(clockid_t clock) {
  struct timespec now;
  assert_int_equal(clock_gettime(clock, &now), 0);
  return (uint64_t)now.tv_sec * US_PER_S + (uint64_t)now.tv_nsec / NS_PER_US;
}

static void the_clocks_agree_with_those_of_the_c_library(void **state) {
  (void)state;
  uint64_t before_us = libc_clock_us(CLOCK_MONOTONIC);
  uint64_t now_us = clock_monotonic_us();
  assert_in_range(now_us, before_us, libc_clock_us(CLOCK_MONOTONIC));
  before_us = libc_clock_us(CLOCK_THREAD_CPUTIME_ID);
  now_us = clock_thread_cpu_us();
  assert_in_range(now_us, before_us, libc_clock_us(CLOCK_THREAD_CPUTIME_ID));
}

static void forbid_the_clock_call(void) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {sizeof(steps) / sizeof(*steps), steps};
  (void)prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  (void)prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

/* On a machine whose clock the vDSO cannot read, both need one. */
static void the_monotonic_clock_needs_a_system_call_only_if_the_c_library_does(void **state) {
  (void)state;
  pid_t child = fork();
  if (child == 0) {
    struct timespec now;
    forbid_the_clock_call();
    _exit(kernel_read_clock(CLOCK_MONOTONIC, &now) != (clock_gettime(CLOCK_MONOTONIC, &now) == 0));
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

static void only_a_failed_call_sets_errno(void **state) {
  (void)state;
  struct timespec now;
  errno = 0;
  assert_int_equal(kernel_call(SYS_getppid), getppid());
  assert_false(kernel_read_clock(INT32_MAX, &now));
  assert_int_equal(errno, 0);
  assert_int_equal(kernel_call(SYS_close, -1), -1);
  assert_int_equal(errno, EBADF);
}

static void a_sleep_and_a_poll_last_their_time(void **state) {
  (void)state;
  uint64_t start_us = clock_monotonic_us();
  clock_sleep_us(2500);
  assert_int_equal(kernel_poll(&(struct pollfd){.fd = -1}, 2500), 0);
  assert_true(clock_monotonic_us() - start_us >= 5000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_clocks_agree_with_those_of_the_c_library),
      cmocka_unit_test(the_monotonic_clock_needs_a_system_call_only_if_the_c_library_does),
      cmocka_unit_test(only_a_failed_call_sets_errno),
      cmocka_unit_test(a_sleep_and_a_poll_last_their_time),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
