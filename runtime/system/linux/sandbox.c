#include "runtime/system/linux/sandbox.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"
#include "runtime/system/linux/quiet_fork.h"

static atomic_bool is_tried;
static atomic_bool has_first_filter;
static atomic_bool has_late_filter;
static atomic_bool is_forbidden[SANDBOX_CALL_COUNT];

struct trials {
  unsigned started_count;
  bool has_passed[SANDBOX_CALL_COUNT];
};

static bool lacks_descriptor(long result) {
  return result < 0 && errno == EBADF;
}

static bool try_descriptor_calls(void) {
  char path[1];
  return lacks_descriptor(kernel_call(SYS_statx, -1L, "x", 0L, 0L, NULL)) &&
         lacks_descriptor(kernel_call(SYS_readlinkat, -1L, "x", path, sizeof(path))) &&
         lacks_descriptor(kernel_call(SYS_getsockname, -1L, NULL, NULL)) &&
         lacks_descriptor(kernel_call(SYS_getpeername, -1L, NULL, NULL)) &&
         lacks_descriptor(kernel_call(SYS_getsockopt, -1L, 0L, 0L, NULL, NULL)) &&
         lacks_descriptor(kernel_call(SYS_ioctl, -1L, (long)FIONREAD, NULL));
}

static bool try_call(enum sandbox_call call) {
  int timer;
  switch (call) {
    case SANDBOX_READ_MEMORY:
      return kernel_call(SYS_process_vm_readv, kernel_call(SYS_gettid), NULL, 0, NULL, 0, 0) == 0;
    case SANDBOX_CLOSE_RANGE:
      return kernel_call(SYS_close_range, ~0U, ~0U, 0) == 0;
    case SANDBOX_UNSHARE:
      return kernel_call(SYS_unshare, CLONE_FILES) == 0;
    case SANDBOX_TIMERS:
      return kernel_call(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, NULL, &timer) == 0 &&
             kernel_call(SYS_timer_settime, timer, 0, &(struct itimerspec){0}, NULL) == 0 &&
             kernel_call(SYS_timer_delete, timer) == 0;
    case SANDBOX_AFFINITY:
      return kernel_call(SYS_sched_setaffinity, 0, 0, NULL) != 0 && errno == EINVAL;
    case SANDBOX_MINCORE:
      return kernel_call(SYS_mincore, NULL, 0L, NULL) == 0;
    case SANDBOX_FILE_STATUS:
      return try_descriptor_calls();
    case SANDBOX_WAITID:
      return kernel_call(SYS_waitid, 0L, 0L, NULL, 0L, NULL) != 0 && errno == EINVAL;
    default:
      return kernel_call(SYS_sched_setattr, 0, NULL, 0) != 0 && errno == EINVAL;
  }
}

/* Goes on until the calls are done, or one of them is fatal. */
static int run_trials(void *context) {
  volatile struct trials *trials = context;
  (void)prctl(PR_SET_DUMPABLE, 0);
  while (trials->started_count < SANDBOX_CALL_COUNT) {
    unsigned call = trials->started_count++;
    trials->has_passed[call] = try_call(call);
  }
  quiet_fork_exit();
}

/* Before Linux 5.16 a child that dumps core ends all who share its memory. So it shares only while
 * that memory cannot be dumped. */
static void run_trials_in_children(struct trials *trials) {
  bool may_share = prctl(PR_GET_DUMPABLE) == 1 && prctl(PR_SET_DUMPABLE, 0L) == 0;
  for (unsigned i = 0; i < SANDBOX_CALL_COUNT && trials->started_count < SANDBOX_CALL_COUNT; i++) {
    pid_t child = quiet_fork_run(run_trials, trials, may_share);
    if (child > 0) {
      quiet_fork_wait(child);
    }
  }
  if (may_share) {
    (void)prctl(PR_SET_DUMPABLE, 1L);
  }
}

static void try_calls(void) {
  has_first_filter = prctl(PR_GET_SECCOMP) > 0;
  if (!has_first_filter) {
    return;
  }
  struct trials *trials =
      mmap(NULL, sizeof(*trials), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (trials == MAP_FAILED) {
    return;
  }
  run_trials_in_children(trials);
  for (unsigned call = 0; call < SANDBOX_CALL_COUNT; call++) {
    is_forbidden[call] = !trials->has_passed[call];
  }
  munmap(trials, sizeof(*trials));
}

static void try_calls_once(void) {
  if (!is_tried && !has_late_filter) {
    is_tried = true;
    try_calls();
  }
}

bool sandbox_allows(enum sandbox_call call) {
  try_calls_once();
  return !is_forbidden[call] && !has_late_filter;
}

bool sandbox_has_filter(void) {
  try_calls_once();
  return has_first_filter || has_late_filter;
}

void sandbox_forbid(enum sandbox_call call) {
  is_forbidden[call] = true;
}

void sandbox_note_late_filter(void) {
  has_late_filter = true;
}

bool sandbox_has_late_filter(void) {
  return has_late_filter;
}
