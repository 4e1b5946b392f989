#include "runtime/waits/wait_target.h"

#include <errno.h>

#include "runtime/waits/linux/descriptor_target.h"
#include "runtime/waits/linux/lock_target.h"

static bool is_sleep(const struct wait_call *call) {
  switch (call->function) {
    case CALL_SELECT:
      return (int)call->arguments[0] == 0;
    case CALL_POLL:
    case CALL_PPOLL:
      return call->arguments[1] == 0;
    default:
      return call->function == CALL_SLEEP;
  }
}

static bool has_timeout(const struct wait_call *call) {
  switch (call->function) {
    case CALL_EPOLL:
      return (int)call->arguments[3] >= 0;
    case CALL_POLL:
      return (int)call->arguments[2] >= 0;
    case CALL_PPOLL:
    case CALL_SIGTIMEDWAIT:
      return call->arguments[2] != 0;
    case CALL_SELECT:
      return call->arguments[4] != 0;
    case CALL_SLEEP:
    case CALL_TIMED_CONDITION:
    case CALL_TIMED_SEMAPHORE:
      return true;
    default:
      return false;
  }
}

static enum wait_outcome outcome_of_error(intptr_t error) {
  if (error == 0) {
    return WAIT_SATISFIED;
  }
  if (error == ETIMEDOUT || error == EAGAIN) {
    return WAIT_TIMED_OUT;
  }
  return error == EINTR ? WAIT_INTERRUPTED : WAIT_OUTCOME_UNKNOWN;
}

static enum wait_outcome outcome_of(const struct wait_call *call) {
  if (!call->has_ended) {
    return WAIT_OPEN;
  }
  if (call->result < 0) {
    return outcome_of_error(call->error);
  }
  switch (call->function) {
    case CALL_EPOLL:
    case CALL_POLL:
    case CALL_PPOLL:
    case CALL_SELECT:
      return call->result == 0 ? WAIT_TIMED_OUT : WAIT_SATISFIED;
    case CALL_SLEEP:
      return call->result == 0 ? WAIT_TIMED_OUT : outcome_of_error(call->result);
    case CALL_CONDITION:
    case CALL_TIMED_CONDITION:
    case CALL_JOIN:
      return outcome_of_error(call->result);
    default:
      return WAIT_SATISFIED;
  }
}

bool wait_target_is_idle(const struct wait_call *call) {
  return call->has_ended ? outcome_of(call) == WAIT_TIMED_OUT : has_timeout(call);
}

void wait_target_describe(const struct wait_call *call, const struct thread_identity *waiter,
                          struct wait_target *target) {
  *target = (struct wait_target){.outcome = outcome_of(call),
                                 .flags = has_timeout(call) ? WAIT_HAS_TIMEOUT : 0};
  if (is_sleep(call)) {
    target->kind = TARGET_SLEEP;
    return;
  }
  switch (call->function) {
    case CALL_CONDITION:
    case CALL_TIMED_CONDITION:
    case CALL_SEMAPHORE:
    case CALL_TIMED_SEMAPHORE:
    case CALL_JOIN:
      lock_target_describe(call, waiter, target);
      break;
    default:
      descriptor_target_describe(call, target);
      break;
  }
}
