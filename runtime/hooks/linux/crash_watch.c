#include "runtime/hooks/linux/crash_watch.h"

#include <errno.h>

#include "runtime/hooks/linux/exit_hooks.h"
#include "runtime/system/linux/libc_next.h"
#include "runtime/system/linux/sandbox.h"

static const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};

/* A fault happens again on return, so a core dump is that of the fault itself. Code that reads the
 * action past the hooks may call this handler, or put it back without its flags. */
static void note_crash(int number, siginfo_t *info, void *context) {
  (void)context;
  int error = errno;
  if (!sandbox_has_late_filter()) {
    (void)libc_next()->signal(number, SIG_DFL);
  }
  exit_hooks_note_end_call(0, number);
  if (number == SIGABRT || info->si_code <= 0 ||
      (number == SIGBUS && info->si_code == BUS_MCEERR_AO)) {
    (void)libc_next()->raise(number);
  }
  errno = error;
}

static const struct sigaction noting = {.sa_sigaction = note_crash,
                                        .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND)};

void crash_watch_start(void) {
  for (size_t i = 0; i < sizeof(crashes) / sizeof(*crashes); i++) {
    struct sigaction action;
    if (libc_next()->sigaction(crashes[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
      (void)libc_next()->sigaction(crashes[i], &noting, NULL);
    }
  }
}

void crash_watch_reveal_action(struct sigaction *action) {
  if (action->sa_handler == noting.sa_handler) {
    *action = (struct sigaction){.sa_handler = SIG_DFL};
  }
}

sighandler_t crash_watch_reveal(sighandler_t handler) {
  return handler == noting.sa_handler ? SIG_DFL : handler;
}
