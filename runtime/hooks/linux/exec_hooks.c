/* The C library's exec functions call each other past any hook, so each needs its own. */
#include <stdarg.h>

#include "runtime/adoption/linux/adoption.h"
#include "runtime/adoption/linux/program_file.h"
#include "runtime/program_events.h"
#include "runtime/system/linux/libc_next.h"

struct exec_call {
  __typeof__(execve) *function;
  const char *name;
  char *const *arguments;
};

static int call_exec(void *context, char *const *environment) {
  const struct exec_call *call = context;
  return call->function(call->name, call->arguments, environment);
}

static int execute(struct exec_call call, const char *path, char *const *environment) {
  /* Callers search for a program by trying each place. */
  if (!program_file_is_executable(path)) {
    return adoption_call_for(path, environment, call_exec, &call);
  }
  runtime_before_exec();
  int result = adoption_call_for(path, environment, call_exec, &call);
  runtime_after_failed_exec();
  return result;
}

LIBC_HOOK int execve(const char *path, char *const arguments[], char *const environment[]) {
  return execute((struct exec_call){libc_next()->execve, path, arguments}, path, environment);
}

LIBC_HOOK int execvpe(const char *name, char *const arguments[], char *const environment[]) {
  char found[PATH_MAX];
  return execute((struct exec_call){libc_next()->execvpe, name, arguments},
                 program_file_search(name, found), environment);
}

LIBC_HOOK int fexecve(int descriptor, char *const arguments[], char *const environment[]) {
  runtime_before_exec();
  int result = libc_next()->fexecve(descriptor, arguments, environment);
  runtime_after_failed_exec();
  return result;
}

LIBC_HOOK int execv(const char *path, char *const arguments[]) {
  return execve(path, arguments, environ);
}

LIBC_HOOK int execvp(const char *name, char *const arguments[]) {
  return execvpe(name, arguments, environ);
}

static int execute_list(__typeof__(execve) *function, const char *name, const char *first,
                        va_list *rest, bool has_environment) {
  va_list counted;
  size_t count = 0;
  va_copy(counted, *rest);
  for (const char *argument = first; argument != NULL; argument = va_arg(counted, const char *)) {
    count++;
  }
  va_end(counted);

  char *arguments[count + 1];
  arguments[0] = (char *)first;
  for (size_t i = 1; i <= count; i++) {
    arguments[i] = va_arg(*rest, char *);
  }
  return function(name, arguments, has_environment ? va_arg(*rest, char **) : environ);
}

LIBC_HOOK int execl(const char *path, const char *first, ...) {
  va_list rest;
  va_start(rest, first);
  int result = execute_list(execve, path, first, &rest, false);
  va_end(rest);
  return result;
}

LIBC_HOOK int execle(const char *path, const char *first, ...) {
  va_list rest;
  va_start(rest, first);
  int result = execute_list(execve, path, first, &rest, true);
  va_end(rest);
  return result;
}

LIBC_HOOK int execlp(const char *name, const char *first, ...) {
  va_list rest;
  va_start(rest, first);
  int result = execute_list(execvpe, name, first, &rest, false);
  va_end(rest);
  return result;
}
