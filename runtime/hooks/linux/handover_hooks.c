/* A fork server forks on behalf of whichever thread has just sent it a child's descriptors. That
 * thread's stack and label say what the child is for, and can be seen only during this call. */
#include <errno.h>

#include "runtime/hooks/linux/blocking_hooks.h"
#include "runtime/system/linux/libc_next.h"
#include "runtime/system/safe_memory.h"

enum {
  LEAST_DESCRIPTORS = 4 /* multiprocessing sends at least so many, and otherwise one at a time. */
};

static bool hands_over(const struct msghdr *message) {
  struct cmsghdr control;
  return message != NULL && message->msg_controllen >= CMSG_LEN(LEAST_DESCRIPTORS * sizeof(int)) &&
         safe_memory_read(&control, (uintptr_t)message->msg_control, sizeof(control)) &&
         control.cmsg_level == SOL_SOCKET && control.cmsg_type == SCM_RIGHTS;
}

LIBC_HOOK ssize_t sendmsg(int socket, const struct msghdr *message, int flags) {
  int error = errno;
  if (hands_over(message)) {
    runtime_note_child(OBSERVATION_QUEUE_HANDOVER);
    transfer_hooks_expect_pid();
  }
  errno = error;
  ssize_t size;
  BLOCKING_CALL(size, CALL_WRITE, libc_next()->sendmsg, socket, message, flags);
  return size;
}
