/* The ways in which a program ends without running exit handlers. */
#include "runtime/program_events.h"
#include "runtime/python/python_build.h"
#include "runtime/system/linux/libc_next.h"

LIBC_HOOK void _exit(int status) {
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

LIBC_HOOK int execve(const char *path, char *const arguments[], char *const environment[]) {
  runtime_before_exec();
  return libc_next()->execve(path, arguments, environment);
}

LIBC_HOOK int execvpe(const char *name, char *const arguments[], char *const environment[]) {
  runtime_before_exec();
  return libc_next()->execvpe(name, arguments, environment);
}

LIBC_HOOK int fexecve(int descriptor, char *const arguments[], char *const environment[]) {
  runtime_before_exec();
  return libc_next()->fexecve(descriptor, arguments, environment);
}

LIBC_HOOK int execv(const char *path, char *const arguments[]) {
  return execve(path, arguments, environ);
}

LIBC_HOOK int execvp(const char *name, char *const arguments[]) {
  return execvpe(name, arguments, environ);
}
