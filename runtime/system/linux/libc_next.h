/* The functions of libc that runtime/hooks replaces, as libc has them. */
#ifndef PROFPYTHON_SYSTEM_LINUX_LIBC_NEXT_H
#define PROFPYTHON_SYSTEM_LINUX_LIBC_NEXT_H

#include <grp.h>
#include <pthread.h>
#include <pty.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBC_NEXT_FUNCTIONS(X)                                                                     \
  X(_exit)                                                                                         \
  X(execve)                                                                                        \
  X(execvpe)                                                                                       \
  X(fexecve)                                                                                       \
  X(fopen64)                                                                                       \
  X(fork)                                                                                          \
  X(forkpty)                                                                                       \
  X(initgroups)                                                                                    \
  X(kill)                                                                                          \
  X(popen)                                                                                         \
  X(posix_spawn)                                                                                   \
  X(posix_spawnp)                                                                                  \
  X(pthread_create)                                                                                \
  X(pthread_sigmask)                                                                               \
  X(sendmsg)                                                                                       \
  X(setegid)                                                                                       \
  X(seteuid)                                                                                       \
  X(setgid)                                                                                        \
  X(setgroups)                                                                                     \
  X(setns)                                                                                         \
  X(setregid)                                                                                      \
  X(setresgid)                                                                                     \
  X(setresuid)                                                                                     \
  X(setreuid)                                                                                      \
  X(setuid)                                                                                        \
  X(sigaction)                                                                                     \
  X(signal)                                                                                        \
  X(system)                                                                                        \
  X(unshare)                                                                                       \
  X(wait4)                                                                                         \
  X(waitid)

struct libc_next {
#define LIBC_NEXT_MEMBER(name) __typeof__(name) *(name);
  LIBC_NEXT_FUNCTIONS(LIBC_NEXT_MEMBER)
#undef LIBC_NEXT_MEMBER
};

/* May run in a signal handler and after vfork: all are looked up before main. */
const struct libc_next *libc_next(void);

/* Marks a replacement. */
#define LIBC_HOOK __attribute__((visibility("default")))

#endif
