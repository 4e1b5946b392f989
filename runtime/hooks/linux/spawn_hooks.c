/* The C library's ways to start a program, which fork and exec past any hook. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "runtime/adoption/linux/adoption.h"
#include "runtime/adoption/linux/program_file.h"
#include "runtime/hooks/linux/blocking_hooks.h"
#include "runtime/hooks/linux/task_limit.h"
#include "runtime/system/linux/libc_next.h"

enum {
  NO_SHELL_STATUS = 127
};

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
  struct task_limit_wait wait = {0};
  int error;
  runtime_before_child();
  do {
    error = adoption_call_for(path, environment, call_spawn, &call);
  } while (task_limit_should_retry(&wait, error));
  if (error == 0) {
    runtime_note_child((uint32_t)call.child);
    if (child != NULL) {
      *child = call.child;
    }
  }
  return error;
}

#define SPAWN_HOOK(hook, function, searches)                                                       \
  LIBC_HOOK __typeof__(posix_spawn)(hook);                                                         \
  int(hook)(pid_t * child, const char *name, const posix_spawn_file_actions_t *actions,            \
            const posix_spawnattr_t *attributes, char *const arguments[],                          \
            char *const environment[]) {                                                           \
    char found[(searches) ? PATH_MAX : 1];                                                         \
    struct spawn_call call = {function, name, actions, attributes, arguments, 0};                  \
    return spawn(call, (searches) ? program_file_search(name, found) : name, environment, child);  \
  }

#ifdef LIBC_SPAWN_VERSION
/* The first version runs a file without a `#!` line through the shell. */
#define VERSIONED_SPAWN_HOOKS(name, searches)                                                      \
  __asm__(".symver profpython_" #name ", " #name "@@" LIBC_SPAWN_VERSION);                         \
  __asm__(".symver profpython_first_" #name ", " #name "@" LIBC_FIRST_VERSION);                    \
  SPAWN_HOOK(profpython_##name, libc_next()->name, searches)                                       \
  SPAWN_HOOK(profpython_first_##name,                                                              \
             (__typeof__(name) *)dlvsym(RTLD_NEXT, #name, LIBC_FIRST_VERSION), searches)
VERSIONED_SPAWN_HOOKS(posix_spawn, false)
VERSIONED_SPAWN_HOOKS(posix_spawnp, true)
#else
SPAWN_HOOK(posix_spawn, libc_next()->posix_spawn, false)
SPAWN_HOOK(posix_spawnp, libc_next()->posix_spawnp, true)
#endif

static char *prepare_shell(const char *command) {
  if (command == NULL) {
    return NULL;
  }
  runtime_before_child();
  runtime_note_child(RUNTIME_UNKNOWN_CHILD);
  return adoption_wrap_command(command);
}

static long count_faults_of_children(void) {
  struct rusage usage = {0};
  (void)getrusage(RUSAGE_CHILDREN, &usage);
  return usage.ru_minflt;
}

LIBC_HOOK int system(const char *command) {
  char *wrapped = prepare_shell(command);
  struct task_limit_wait wait = {0};
  int status;
  bool has_not_run;
  do {
    /* The status does not tell a shell that could not start from a command that was not found. But
     * any child that has run has had page faults. */
    long fault_count = count_faults_of_children();
    BLOCKING_CALL(status, CALL_SYSTEM, libc_next()->system, wrapped != NULL ? wrapped : command);
    has_not_run =
        status == W_EXITCODE(NO_SHELL_STATUS, 0) && count_faults_of_children() == fault_count;
  } while (has_not_run && task_limit_should_retry(&wait, errno));
  free(wrapped);
  return status;
}

LIBC_HOOK FILE *popen(const char *command, const char *mode) {
  char *wrapped = prepare_shell(command);
  struct task_limit_wait wait = {0};
  FILE *stream;
  do {
    stream = libc_next()->popen(wrapped != NULL ? wrapped : command, mode);
    /* Some versions of the C library give ENOMEM, whatever kept the shell from starting. */
  } while (stream == NULL && task_limit_should_retry(&wait, errno == ENOMEM ? EAGAIN : errno));
  free(wrapped);
  return stream;
}
