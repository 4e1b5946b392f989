/* The program sees the timers' signal as unused, and may take or block it like any other. */
#include <errno.h>

#include "runtime/hooks/linux/crash_watch.h"
#include "runtime/hooks/linux/interrupt_watch.h"
#include "runtime/system/linux/libc_next.h"
#include "runtime/system/linux/timer_signal.h"

LIBC_HOOK int sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
  if (interrupt_watch_covers(number)) {
    return interrupt_watch_set_action(number, action, previous);
  }
  if (number == TIMER_SIGNAL) {
    return timer_signal_set_action(action, previous);
  }
  int result = libc_next()->sigaction(number, action, previous);
  if (result == 0 && previous != NULL) {
    crash_watch_reveal_action(previous);
  }
  return result;
}

LIBC_HOOK sighandler_t signal(int number, sighandler_t handler) {
  if (number != TIMER_SIGNAL || handler == SIG_ERR) {
    return crash_watch_reveal(interrupt_watch_reveal(libc_next()->signal(number, handler)));
  }
  struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
  struct sigaction previous;
  sigaddset(&action.sa_mask, number);
  return timer_signal_set_action(&action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

/* A blocked timer must be stopped first, or sigpending and sigwait would show its signal. */
LIBC_HOOK int pthread_sigmask(int operation, const sigset_t *mask, sigset_t *previous) {
  if (mask == NULL) {
    return libc_next()->pthread_sigmask(operation, mask, previous);
  }
  bool is_named = sigismember(mask, TIMER_SIGNAL) == 1;
  if (is_named && (operation == SIG_BLOCK || operation == SIG_SETMASK)) {
    timer_signal_set_blocked(true);
  }
  int error = libc_next()->pthread_sigmask(operation, mask, previous);
  if (error == 0 && operation == (is_named ? SIG_UNBLOCK : SIG_SETMASK)) {
    timer_signal_set_blocked(false);
  }
  return error;
}

LIBC_HOOK int sigprocmask(int operation, const sigset_t *mask, sigset_t *previous) {
  int error = pthread_sigmask(operation, mask, previous);
  if (error != 0) {
    errno = error;
    return -1;
  }
  return 0;
}
