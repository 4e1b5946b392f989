/* Calls by which a program confines itself, and in whose way the sampler thread would be. */
#include <errno.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>

#include "profiler/system/linux/kernel.h"
#include "runtime/program_events.h"
#include "runtime/system/cpu_timer.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/linux/cancellation.h"
#include "runtime/system/linux/libc_next.h"
#include "runtime/system/linux/sandbox.h"

enum {
  PRCTL_ARGUMENT_COUNT = 4,
  SYSCALL_ARGUMENT_COUNT = 6,
};

static long (*next_syscall)(long number, ...) = kernel_call;

static bool suspend(void) {
  int cancellation = cancellation_put_off();
  bool is_suspended = runtime_suspend();
  cancellation_restore(cancellation);
  return is_suspended;
}

static int resume_after(bool is_suspended, int result) {
  int error = errno;
  if (is_suspended) {
    int cancellation = cancellation_put_off();
    runtime_resume();
    cancellation_restore(cancellation);
  }
  errno = error;
  return result;
}

/* The kernel refuses some changes of namespace to a process with more than one thread. */
static bool suspend_if_refused(int result) {
  int error = errno;
  bool is_suspended = result != 0 && (error == EINVAL || error == EUSERS) && suspend();
  errno = error;
  return is_suspended;
}

LIBC_HOOK int unshare(int flags) {
  int result = libc_next()->unshare(flags);
  return suspend_if_refused(result) ? resume_after(true, libc_next()->unshare(flags)) : result;
}

LIBC_HOOK int setns(int descriptor, int kind) {
  int result = libc_next()->setns(descriptor, kind);
  return suspend_if_refused(result) ? resume_after(true, libc_next()->setns(descriptor, kind))
                                    : result;
}

/* The C library repeats these in every thread, and aborts unless all agree. Ours may have other
 * capabilities than the caller; started again, it has the same. */
static bool suspend_if_rights_differ(void) {
  return runtime_is_recording() && !hidden_thread_has_callers_rights() && suspend();
}

#define CREDENTIAL_HOOK(name, parameters, arguments)                                               \
  LIBC_HOOK int name parameters {                                                                  \
    bool is_suspended = suspend_if_rights_differ();                                                \
    return resume_after(is_suspended, libc_next()->name arguments);                                \
  }

CREDENTIAL_HOOK(setuid, (uid_t user), (user))
CREDENTIAL_HOOK(setgid, (gid_t group), (group))
CREDENTIAL_HOOK(seteuid, (uid_t user), (user))
CREDENTIAL_HOOK(setegid, (gid_t group), (group))
CREDENTIAL_HOOK(setreuid, (uid_t real, uid_t effective), (real, effective))
CREDENTIAL_HOOK(setregid, (gid_t real, gid_t effective), (real, effective))
CREDENTIAL_HOOK(setresuid, (uid_t real, uid_t effective, uid_t saved), (real, effective, saved))
CREDENTIAL_HOOK(setresgid, (gid_t real, gid_t effective, gid_t saved), (real, effective, saved))
CREDENTIAL_HOOK(setgroups, (size_t count, const gid_t *groups), (count, groups))
CREDENTIAL_HOOK(initgroups, (const char *user, gid_t group), (user, group))

/* A filter that comes now cannot be tried out, and may kill. One that is installed past the C
 * library is usually announced by giving up new privileges. */
static bool leads_to_filter(long number, long operation) {
  return number == SYS_seccomp
             ? operation == SECCOMP_SET_MODE_STRICT || operation == SECCOMP_SET_MODE_FILTER
             : number == SYS_prctl &&
                   (operation == PR_SET_SECCOMP || operation == PR_SET_NO_NEW_PRIVS);
}

static void stop_unusual_calls(void) {
  if (runtime_is_recording()) {
    runtime_stop_timing_calls();
    cpu_timers_abandon();
    cpu_timer_stop();
  } else if (runtime_own_thread() != NULL) {
    return; /* A child of vfork, whose filter does not bind the owner of this memory. */
  }
  sandbox_note_late_filter();
}

/* An allocator may call `syscall` as it starts, when it cannot serve a lookup. Until this has run,
 * such calls go straight to the kernel. */
__attribute__((constructor)) static void look_up_syscall(void) {
  next_syscall = (__typeof__(next_syscall))libc_next_find("syscall");
}

static long pass_on(long number, const long values[SYSCALL_ARGUMENT_COUNT]) {
  return next_syscall(number, values[0], values[1], values[2], values[3], values[4], values[5]);
}

/* Programs reach by number what their C library, or their language, has no function for. */
LIBC_HOOK long syscall(long number, ...) {
  long values[SYSCALL_ARGUMENT_COUNT];
  va_list rest;
  va_start(rest, number);
  for (size_t i = 0; i < SYSCALL_ARGUMENT_COUNT; i++) {
    values[i] = va_arg(rest, long);
  }
  va_end(rest);
  if (leads_to_filter(number, (int)values[0])) {
    stop_unusual_calls();
  }
  long result = pass_on(number, values);
  if ((number == SYS_unshare || number == SYS_setns) && suspend_if_refused((int)result)) {
    return resume_after(true, (int)pass_on(number, values));
  }
  return result;
}

LIBC_HOOK int prctl(int option, ...) {
  unsigned long values[PRCTL_ARGUMENT_COUNT];
  va_list rest;
  va_start(rest, option);
  for (size_t i = 0; i < PRCTL_ARGUMENT_COUNT; i++) {
    values[i] = va_arg(rest, unsigned long);
  }
  va_end(rest);
  if (option == PR_SET_NAME) {
    runtime_note_renaming();
  }
  return (int)syscall(SYS_prctl, option, values[0], values[1], values[2], values[3]);
}
