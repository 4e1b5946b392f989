/* The ways in which a program ends without running exit handlers. */
#include "runtime/program_events.h"
#include "runtime/python/python_build.h"
#include "runtime/system/linux/libc_next.h"

LIBC_HOOK void _exit(int status) {
  runtime_note_exit_status((uint8_t)status);
  runtime_before_exit();
  libc_next()->_exit(status);
  __builtin_unreachable();
}

LIBC_HOOK void _Exit(int status) {
  _exit(status);
}

/* After an uncaught KeyboardInterrupt the interpreter shuts down, and then kills itself. */
LIBC_HOOK int kill(pid_t pid, int number) {
  if (number == SIGINT && pid == getpid() && python_build_has_shut_down()) {
    runtime_before_exit();
  }
  return libc_next()->kill(pid, number);
}
