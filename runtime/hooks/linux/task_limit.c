#include "runtime/hooks/linux/task_limit.h"

#include <errno.h>
#include <stdatomic.h>

#include "profiler/system/clock.h"
#include "profiler/system/run_request.h"
#include "runtime/adoption/linux/adoption.h"
#include "runtime/system/linux/cancellation.h"

enum {
  RETRY_STEP_US = 20 * US_PER_MS,
  /* The kernel counts a thread from a little before it connects until a little after it has gone.
   */
  GRACE_US = 500 * US_PER_MS,
  /* A process that is stopped keeps its sampler thread. */
  LONGEST_WAIT_US = 20 * US_PER_S,
  REPLY_BYTES = 64,
};

/* Once a wait has been in vain, the program has reached the limit by itself, as under python. */
static atomic_bool is_futile;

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

bool task_limit_should_retry(struct task_limit_wait *wait, int error) {
  const char *address = adoption_pipe_address();
  if (error != EAGAIN || address == NULL || is_futile) {
    return false;
  }
  uint64_t now_us = clock_monotonic_us();
  if (wait->began_us == 0) {
    *wait = (struct task_limit_wait){.began_us = now_us, .last_held_us = now_us};
  } else if (now_us - wait->last_held_us > GRACE_US || now_us - wait->began_us > LONGEST_WAIT_US) {
    is_futile = true;
    return false;
  }
  int saved_errno = errno;
  int cancellation = cancellation_put_off();
  if (ask_for_room(address)) {
    wait->last_held_us = clock_monotonic_us();
  }
  clock_sleep_us(RETRY_STEP_US);
  cancellation_restore(cancellation);
  errno = saved_errno;
  return true;
}
