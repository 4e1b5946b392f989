#include "launcher/handoff/command.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launcher/handoff/linux/group_witness.h"
#include "launcher/handoff/linux/signal_set.h"
#include "launcher/message.h"
#include "profiler/system/linux/child_end.h"
#include "runtime/adoption/linux/adoption.h"
#include "runtime/adoption/linux/program_file.h"

/* The exit statuses that a shell gives. */
enum {
  STATUS_CANNOT_RUN = 126,
  STATUS_NOT_FOUND = 127,
  STATUS_SIGNAL_BASE = 128,
};

static _Noreturn void fail(const char *name, int error) {
  message_warn("cannot run %s: %s", name, error == ENOENT ? "no such command" : strerror(error));
  _exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

void command_check(char *const *arguments) {
  char found[PATH_MAX];
  if (arguments[0] == NULL) {
    message_fail("--prof-run needs a command, as in --prof-run make test");
  }
  const char *path = program_file_search(arguments[0], found);
  if (!program_file_is_executable(path)) {
    fail(arguments[0], path != NULL && access(path, F_OK) == 0 ? EACCES : ENOENT);
  }
}

struct command {
  const char *path;
  char *const *arguments;
};

/* As a shell does, this takes a file of no known format for a shell script. musl's execvp does not.
 */
static int call_exec(void *context, char *const *environment) {
  const struct command *command = context;
  execve(command->path, command->arguments, environment);
  if (errno != ENOEXEC) {
    return -1;
  }
  size_t count = 1;
  while (command->arguments[count] != NULL) {
    count++;
  }
  const char *arguments[count + 2];
  arguments[0] = _PATH_BSHELL;
  arguments[1] = command->path;
  memcpy(arguments + 2, command->arguments + 1, count * sizeof(*arguments));
  return execve(_PATH_BSHELL, (char *const *)arguments, environment);
}

_Noreturn void command_become(char *const *arguments) {
  char found[PATH_MAX];
  struct command command = {program_file_search(arguments[0], found), arguments};
  if (command.path == NULL) {
    fail(arguments[0], ENOENT);
  }
  adoption_call_for(command.path, environ, call_exec, &command);
  fail(arguments[0], errno);
}

/* All signals except those of job control, which stop and continue this process along with the
 * command. */
static uint64_t awaited_signals(void) {
  return ~(signal_set_of(SIGTSTP) | signal_set_of(SIGTTIN) | signal_set_of(SIGTTOU));
}

/* Where the caller had closed it, the run's pipe may have taken its number. */
static void close_if_inherited(int descriptor) {
  if (fcntl(descriptor, F_GETFD) == 0) {
    close(descriptor);
  }
}

uint32_t command_start(char *const *arguments) {
  uint64_t callers_mask = signal_set_mask(SIG_BLOCK, awaited_signals());
  struct sigaction callers_action;
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &callers_action);
  pid_t child = fork();
  if (child < 0) {
    fail(arguments[0], errno);
  }
  if (child == 0) {
    /* SIGKILL cannot be passed on, so the kernel is asked to end the command with this process. */
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigaction(SIGCHLD, &callers_action, NULL);
    (void)signal_set_mask(SIG_SETMASK, callers_mask);
    command_become(arguments);
  }
  /* If this process kept these open, the other end of a pipe would not see the command close
   * them. */
  close_if_inherited(STDIN_FILENO);
  close_if_inherited(STDOUT_FILENO);
  group_witness_start();
  return (uint32_t)child;
}

static bool has_reached(pid_t command, const siginfo_t *info) {
  bool is_from_command = info->si_code <= SI_USER && info->si_pid == command;
  return (group_witness_got(info->si_signo) && getpgid(command) == getpgrp()) || is_from_command;
}

int command_wait(uint32_t pid, struct record_reaped *reaped) {
  for (;;) {
    /* As PID 1 this process must reap orphans too. */
    int status;
    struct rusage usage;
    for (pid_t ended; (ended = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
      if (ended == (pid_t)pid) {
        *reaped = child_end_describe(ended, status, &usage);
        return status;
      }
    }
    siginfo_t info;
    if (signal_set_wait(awaited_signals(), &info, NULL) > 0 && info.si_signo != SIGCHLD &&
        !has_reached((pid_t)pid, &info)) {
      kill((pid_t)pid, info.si_signo);
    }
  }
}

_Noreturn void command_end_alike(int status) {
  if (WIFEXITED(status)) {
    exit(WEXITSTATUS(status));
  }
  (void)prctl(PR_SET_DUMPABLE, 0);
  (void)signal(WTERMSIG(status), SIG_DFL);
  (void)signal_set_mask(SIG_UNBLOCK, signal_set_of(WTERMSIG(status)));
  (void)raise(WTERMSIG(status));
  exit(STATUS_SIGNAL_BASE + WTERMSIG(status));
}
