#include "runtime/hooks/linux/interrupt_watch.h"

#include <errno.h>
#include <stdatomic.h>

#include "runtime/program_events.h"
#include "runtime/system/linux/libc_next.h"

static atomic_bool has_started;

/* The first handler, which is the interpreter's one for all signals. It never changes, so a library
 * that comes by the wrapper, and passes signals on to it, cannot make a loop. */
static _Atomic(sighandler_t) wrapped;

static void note_and_handle(int number) {
  int error = errno;
  runtime_note_interruption((uint32_t)number);
  errno = error;
  atomic_load (&wrapped)(number);
}

static bool is_to_be_wrapped(const struct sigaction *action) {
  sighandler_t known = NULL;
  return has_started && (action->sa_flags & SA_SIGINFO) == 0 && action->sa_handler != SIG_DFL &&
         action->sa_handler != SIG_IGN &&
         (atomic_compare_exchange_strong(&wrapped, &known, action->sa_handler) ||
          known == action->sa_handler);
}

sighandler_t interrupt_watch_reveal(sighandler_t handler) {
  return handler == note_and_handle ? atomic_load(&wrapped) : handler;
}

int interrupt_watch_set_action(int number, const struct sigaction *action,
                               struct sigaction *previous) {
  struct sigaction wrapping;
  if (action != NULL && is_to_be_wrapped(action)) {
    wrapping = *action;
    wrapping.sa_handler = note_and_handle;
    action = &wrapping;
  }
  int result = libc_next()->sigaction(number, action, previous);
  if (result == 0 && previous != NULL) {
    previous->sa_handler = interrupt_watch_reveal(previous->sa_handler);
  }
  return result;
}

void interrupt_watch_start(void) {
  struct sigaction action;
  has_started = true;
  if (libc_next()->sigaction(SIGINT, NULL, &action) == 0 && is_to_be_wrapped(&action)) {
    (void)interrupt_watch_set_action(SIGINT, &action, NULL);
  }
}
