/* The kernel refuses some changes of namespace to a process with more than one thread. A call that
 * was refused in that way is tried again without ours. */
#include <errno.h>

#include "runtime/program_events.h"
#include "runtime/system/linux/libc_next.h"

static bool suspend_after(int result) {
  int error = errno;
  bool is_suspended = result != 0 && (error == EINVAL || error == EUSERS) && runtime_suspend();
  errno = error;
  return is_suspended;
}

static int resume_after(int result) {
  int error = errno;
  runtime_resume();
  errno = error;
  return result;
}

LIBC_HOOK int unshare(int flags) {
  int result = libc_next()->unshare(flags);
  return suspend_after(result) ? resume_after(libc_next()->unshare(flags)) : result;
}

LIBC_HOOK int setns(int descriptor, int kind) {
  int result = libc_next()->setns(descriptor, kind);
  return suspend_after(result) ? resume_after(libc_next()->setns(descriptor, kind)) : result;
}
