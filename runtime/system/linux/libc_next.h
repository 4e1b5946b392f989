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
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBC_NEXT_FUNCTIONS(X)                                                                     \
  X(_exit)                                                                                         \
  X(abort)                                                                                         \
  X(close)                                                                                         \
  X(epoll_ctl)                                                                                     \
  X(execve)                                                                                        \
  X(execvpe)                                                                                       \
  X(fexecve)                                                                                       \
  X(fopen64)                                                                                       \
  X(fork)                                                                                          \
  X(forkpty)                                                                                       \
  X(initgroups)                                                                                    \
  X(kill)                                                                                          \
  X(listen)                                                                                        \
  X(popen)                                                                                         \
  X(posix_spawn)                                                                                   \
  X(posix_spawnp)                                                                                  \
  X(pthread_create)                                                                                \
  X(pthread_sigmask)                                                                               \
  X(raise)                                                                                         \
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
  X(socketpair)                                                                                    \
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

/* The function that a program built today would call under this name, were there no hook. */
void *libc_next_find(const char *name);

/* Marks a replacement. */
#define LIBC_HOOK __attribute__((visibility("default")))

#if defined(__x86_64__)
#define LIBC_FIRST_VERSION "GLIBC_2.2.5"
/* Beside today's version of these, the library keeps a first one that behaves differently. Their
 * hooks carry versions too, so that each caller gets the behaviour that it was built for. A test
 * compares this list with the C library. */
#define LIBC_CONDITION_VERSION "GLIBC_2.3.2"
#define LIBC_SPAWN_VERSION "GLIBC_2.15"
#define LIBC_VERSIONED_FUNCTIONS(X)                                                                \
  X(posix_spawn, LIBC_SPAWN_VERSION)                                                               \
  X(posix_spawnp, LIBC_SPAWN_VERSION)                                                              \
  X(pthread_cond_timedwait, LIBC_CONDITION_VERSION)                                                \
  X(pthread_cond_wait, LIBC_CONDITION_VERSION)
#elif defined(__aarch64__)
#define LIBC_FIRST_VERSION "GLIBC_2.17"
#endif

#endif
