#include "runtime/hooks/linux/task_limit.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/prctl.h>

#include "profiler/system/clock.h"
#include "profiler/system/linux/kernel.h"
#include "profiler/system/run_request.h"
#include "runtime/adoption/linux/adoption.h"
#include "runtime/program_events.h"
#include "runtime/system/linux/cancellation.h"
#include "runtime/system/linux/sandbox.h"

enum {
  RETRY_STEP_US = 20 * US_PER_MS,
  /* The kernel counts a thread from a little before it connects until a little after it has gone.
   */
  GRACE_US = 500 * US_PER_MS,
  /* A process that is stopped keeps its sampler thread. */
  LONGEST_WAIT_US = 20 * US_PER_S,
  REPLY_BYTES = 64,
};

/* The count of children when the program last reached the limit by itself, as it would under
 * python. Another wait is needless until it starts a child, which may have a sampler thread. */
static _Atomic uint64_t child_count_at_limit = UINT64_MAX;
static atomic_bool has_timed_out;

/* A seccomp filter may answer `socket` with death. A process that is recording has shown that it
 * may connect, unless a filter has come since. In any other, a filter needs no_new_privs. */
static bool may_connect(void) {
  return !sandbox_has_late_filter() &&
         (runtime_is_recording() ||
          kernel_call(SYS_prctl, PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) != 1);
}

/* True if the run still has a sampler thread. */
static bool ask_for_room(const char *address) {
  char buffer[REPLY_BYTES];
  struct record_reply reply;
  run_pipe_t pipe = run_pipe_connect(address, false);
  if (pipe < 0) {
    return pipe == RUN_PIPE_BUSY;
  }
  bool is_answered = run_request(pipe, &(struct record){.type = RECORD_MAKE_ROOM}, LONGEST_WAIT_US,
                                 buffer, sizeof(buffer), &reply);
  run_pipe_close(pipe);
  return is_answered && reply.text.size > 0;
}

static bool wait_for_room(struct task_limit_wait *wait, const char *address) {
  bool is_held = ask_for_room(address);
  uint64_t now_us = clock_monotonic_us();
  if (wait->began_us == 0) {
    wait->began_us = now_us;
    wait->last_held_us = child_count_at_limit == runtime_child_count() ? 0 : now_us;
  }
  if (now_us - wait->began_us > LONGEST_WAIT_US) {
    has_timed_out = true;
    return false;
  }
  if (is_held) {
    wait->last_held_us = now_us;
  } else if (now_us - wait->last_held_us > GRACE_US) {
    child_count_at_limit = runtime_child_count();
    return false;
  }
  clock_sleep_us(RETRY_STEP_US);
  return true;
}

bool task_limit_should_retry(struct task_limit_wait *wait, int error) {
  const char *address = adoption_pipe_address();
  if (error != EAGAIN || address == NULL || has_timed_out) {
    return false;
  }
  int saved_errno = errno;
  int cancellation = cancellation_put_off();
  bool should_retry = may_connect() && wait_for_room(wait, address);
  cancellation_restore(cancellation);
  errno = saved_errno;
  return should_retry;
}
