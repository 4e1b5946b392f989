#include "runtime/attach/waits/linux/system_call.h"

#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>

#include "runtime/system/linux/thread_probe.h"

enum {
  FUTEX_OPERATION_ARGUMENT = 1,
  FUTEX_TIMEOUT_ARGUMENT = 3,
};

/* The arguments that matter have the same places as in the C library's functions. */
static const struct {
  long number;
  enum wait_function function;
} calls[] = {
    {SYS_futex, CALL_SEMAPHORE},
    {SYS_read, CALL_READ},
    {SYS_readv, CALL_READ},
    {SYS_pread64, CALL_READ},
    {SYS_recvfrom, CALL_READ},
    {SYS_recvmsg, CALL_READ},
    {SYS_write, CALL_WRITE},
    {SYS_writev, CALL_WRITE},
    {SYS_pwrite64, CALL_WRITE},
    {SYS_sendto, CALL_WRITE},
    {SYS_sendmsg, CALL_WRITE},
    {SYS_sendfile, CALL_WRITE},
    {SYS_accept, CALL_ACCEPT},
    {SYS_accept4, CALL_ACCEPT},
    {SYS_connect, CALL_CONNECT},
    {SYS_fcntl, CALL_FCNTL},
    {SYS_flock, CALL_FLOCK},
    {SYS_fsync, CALL_SYNC},
    {SYS_fdatasync, CALL_SYNC},
    {SYS_epoll_pwait, CALL_EPOLL},
    {SYS_ppoll, CALL_PPOLL},
    {SYS_pselect6, CALL_SELECT},
    {SYS_nanosleep, CALL_SLEEP},
    {SYS_clock_nanosleep, CALL_SLEEP},
    {SYS_rt_sigtimedwait, CALL_SIGTIMEDWAIT},
    {SYS_wait4, CALL_WAIT4},
    {SYS_waitid, CALL_WAITID},
#ifdef SYS_poll /* Newer architectures have only the later forms of these. */
    {SYS_poll, CALL_POLL},
    {SYS_select, CALL_SELECT},
    {SYS_epoll_wait, CALL_EPOLL},
#endif
};

/* The text is the call's number, and then its arguments in hexadecimal. */
bool system_call_read(uint32_t native_id, struct wait_call *call) {
  char text[THREAD_PROBE_TEXT_SIZE];
  char *rest = text;
  *call = (struct wait_call){.function = CALL_OTHER};
  if (!thread_probe_read_system_call(native_id, text)) {
    return false;
  }
  long number = strtol(text, &rest, 10);
  for (size_t i = 0; rest != text && i < sizeof(calls) / sizeof(*calls); i++) {
    call->function = calls[i].number == number ? calls[i].function : call->function;
  }
  for (size_t i = 0; i < WAIT_CALL_MAX_ARGUMENTS; i++) {
    call->arguments[i] = (uintptr_t)strtoull(rest, &rest, 16);
  }
  if (call->function == CALL_SEMAPHORE && call->arguments[FUTEX_TIMEOUT_ARGUMENT] != 0) {
    call->function = CALL_TIMED_SEMAPHORE;
  }
  return call->function != CALL_OTHER;
}

bool system_call_is_shared(const struct wait_call *call) {
  return (call->arguments[FUTEX_OPERATION_ARGUMENT] & FUTEX_PRIVATE_FLAG) == 0;
}
