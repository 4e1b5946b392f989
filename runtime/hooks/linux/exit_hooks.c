/* The calls by which a program ends, or ends another, without running exit handlers. */
#include "runtime/hooks/linux/exit_hooks.h"

#include <errno.h>

#include "runtime/program_events.h"
#include "runtime/python/python_build.h"
#include "runtime/system/linux/libc_next.h"
#include "runtime/system/linux/sandbox.h"
#include "runtime/system/linux/undisturbed.h"

/* The signals that programs send in order to end a process. */
static bool is_meant_to_end(int number) {
  return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGABRT ||
         number == SIGKILL || number == SIGSEGV || number == SIGTERM;
}

/* A pool that has lost a worker sends its signal to all of them, the dead one too. */
static bool is_dead_child(pid_t pid) {
  siginfo_t info = {0};
  return sandbox_allows(SANDBOX_WAITID) &&
         kernel_call(SYS_waitid, P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT, NULL) == 0 &&
         info.si_pid == pid;
}

void exit_hooks_note_end_call(pid_t pid, int number) {
  if (!runtime_can_read_caller()) {
    return;
  }
  int error = errno;
  struct undisturbed before = undisturbed_begin();
  if (undisturbed_has_stack_room() && (pid == 0 || !is_dead_child(pid))) {
    runtime_note_end_call(pid == getpid() ? 0 : (uint32_t)pid, (uint32_t)number);
  }
  undisturbed_end(before);
  errno = error;
}

void exit_hooks_before_exit(int status) {
  exit_hooks_note_end_call(0, 0);
  runtime_note_exit_status((uint8_t)status);
  runtime_before_exit();
}

LIBC_HOOK void _exit(int status) {
  exit_hooks_before_exit(status);
  libc_next()->_exit(status);
  __builtin_unreachable();
}

LIBC_HOOK void _Exit(int status) {
  _exit(status);
}

LIBC_HOOK void abort(void) {
  exit_hooks_note_end_call(0, SIGABRT);
  libc_next()->abort();
  __builtin_unreachable();
}

LIBC_HOOK int raise(int number) {
  if (is_meant_to_end(number)) {
    exit_hooks_note_end_call(0, number);
  }
  return libc_next()->raise(number);
}

LIBC_HOOK int kill(pid_t pid, int number) {
  if (pid > 0 && is_meant_to_end(number)) {
    exit_hooks_note_end_call(pid, number);
  }
  /* After an uncaught KeyboardInterrupt the interpreter shuts down, and then kills itself. */
  if (number == SIGINT && pid == getpid() && python_build_has_shut_down()) {
    runtime_before_exit();
  }
  return libc_next()->kill(pid, number);
}
