/* The C library's ways to start a program, which fork and exec past any hook. */
#include <stdlib.h>

#include "runtime/adoption/linux/adoption.h"
#include "runtime/adoption/linux/program_file.h"
#include "runtime/hooks/linux/blocking_hooks.h"
#include "runtime/system/linux/libc_next.h"

struct spawn_call {
  __typeof__(posix_spawn) *function;
  const char *name;
  const posix_spawn_file_actions_t *actions;
  const posix_spawnattr_t *attributes;
  char *const *arguments;
  pid_t child;
};

static int call_spawn(void *context, char *const *environment) {
  struct spawn_call *call = context;
  return call->function(&call->child, call->name, call->actions, call->attributes, call->arguments,
                        environment);
}

static int spawn(struct spawn_call call, const char *path, char *const *environment, pid_t *child) {
  int error = adoption_call_for(path, environment, call_spawn, &call);
  if (error == 0) {
    runtime_note_child((uint32_t)call.child);
    if (child != NULL) {
      *child = call.child;
    }
  }
  return error;
}

LIBC_HOOK int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const arguments[],
                          char *const environment[]) {
  struct spawn_call call = {libc_next()->posix_spawn, path, actions, attributes, arguments, 0};
  return spawn(call, path, environment, child);
}

LIBC_HOOK int posix_spawnp(pid_t *child, const char *name,
                           const posix_spawn_file_actions_t *actions,
                           const posix_spawnattr_t *attributes, char *const arguments[],
                           char *const environment[]) {
  char found[PATH_MAX];
  struct spawn_call call = {libc_next()->posix_spawnp, name, actions, attributes, arguments, 0};
  return spawn(call, program_file_search(name, found), environment, child);
}

static char *prepare_shell(const char *command) {
  if (command == NULL) {
    return NULL;
  }
  runtime_note_child(RUNTIME_UNKNOWN_CHILD);
  return adoption_wrap_command(command);
}

LIBC_HOOK int system(const char *command) {
  char *wrapped = prepare_shell(command);
  int status;
  BLOCKING_CALL(status, libc_next()->system, (wrapped != NULL ? wrapped : command), NULL);
  free(wrapped);
  return status;
}

LIBC_HOOK FILE *popen(const char *command, const char *mode) {
  char *wrapped = prepare_shell(command);
  FILE *stream = libc_next()->popen(wrapped != NULL ? wrapped : command, mode);
  free(wrapped);
  return stream;
}
