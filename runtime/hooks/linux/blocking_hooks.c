/* The C library's functions in which programs wait. Each hook passes its call on, and times it.
 * Waits that go past them, such as a raw futex or a read inside stdio, are left to polls. */
#include "runtime/hooks/linux/blocking_hooks.h"

#include <errno.h>

#include "runtime/system/linux/libc_next.h"
#include "runtime/system/linux/undisturbed.h"

/* The name, the kind, the result, and the types of the parameters. Pointers are only passed on, so
 * none needs its type. fcntl takes its last argument as the C library does, whatever the command.
 */
#define BLOCKING_FUNCTIONS(X)                                                                      \
  X(accept, CALL_ACCEPT, int, 3, int, void *, void *)                                              \
  X(accept4, CALL_ACCEPT, int, 4, int, void *, void *, int)                                        \
  X(clock_nanosleep, CALL_SLEEP, int, 4, clockid_t, int, void *, void *)                           \
  X(connect, CALL_CONNECT, int, 3, int, void *, socklen_t)                                         \
  X(epoll_pwait, CALL_EPOLL, int, 5, int, void *, int, int, void *)                                \
  X(epoll_wait, CALL_EPOLL, int, 4, int, void *, int, int)                                         \
  X(fcntl, CALL_FCNTL, int, 3, int, int, void *)                                                   \
  X(fcntl64, CALL_FCNTL, int, 3, int, int, void *)                                                 \
  X(fdatasync, CALL_SYNC, int, 1, int)                                                             \
  X(flock, CALL_FLOCK, int, 2, int, int)                                                           \
  X(fsync, CALL_SYNC, int, 1, int)                                                                 \
  X(getaddrinfo, CALL_GETADDRINFO, int, 4, void *, void *, void *, void *)                         \
  X(nanosleep, CALL_SLEEP, int, 2, void *, void *)                                                 \
  X(poll, CALL_POLL, int, 3, void *, unsigned long, int)                                           \
  X(ppoll, CALL_PPOLL, int, 4, void *, unsigned long, void *, void *)                              \
  X(pread64, CALL_READ, ssize_t, 4, int, void *, size_t, off64_t)                                  \
  X(pselect, CALL_SELECT, int, 6, int, void *, void *, void *, void *, void *)                     \
  X(pthread_join, CALL_JOIN, int, 2, pthread_t, void *)                                            \
  X(pwrite64, CALL_WRITE, ssize_t, 4, int, void *, size_t, off64_t)                                \
  X(read, CALL_READ, ssize_t, 3, int, void *, size_t)                                              \
  X(readv, CALL_READ, ssize_t, 3, int, void *, int)                                                \
  X(recv, CALL_READ, ssize_t, 4, int, void *, size_t, int)                                         \
  X(recvfrom, CALL_READ, ssize_t, 6, int, void *, size_t, int, void *, void *)                     \
  X(recvmsg, CALL_READ, ssize_t, 3, int, void *, int)                                              \
  X(select, CALL_SELECT, int, 5, int, void *, void *, void *, void *)                              \
  X(send, CALL_WRITE, ssize_t, 4, int, void *, size_t, int)                                        \
  X(sendfile64, CALL_WRITE, ssize_t, 4, int, int, void *, size_t)                                  \
  X(sendto, CALL_WRITE, ssize_t, 6, int, void *, size_t, int, void *, socklen_t)                   \
  X(sigtimedwait, CALL_SIGTIMEDWAIT, int, 3, void *, void *, void *)                               \
  X(usleep, CALL_SLEEP, int, 1, useconds_t)                                                        \
  X(write, CALL_WRITE, ssize_t, 3, int, void *, size_t)                                            \
  X(writev, CALL_WRITE, ssize_t, 3, int, void *, int)

/* These wait on the condition variable that is their first argument, as the GIL's takers do. */
#define CONDITION_FUNCTIONS(X)                                                                     \
  X(pthread_cond_timedwait, CALL_TIMED_CONDITION, int, 3, void *, void *, void *)                  \
  X(pthread_cond_wait, CALL_CONDITION, int, 2, void *, void *)

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types. */
#define PARAMETERS_1(A) (A a)
#define PARAMETERS_2(A, B) (A a, B b)
#define PARAMETERS_3(A, B, C) (A a, B b, C c)
#define PARAMETERS_4(A, B, C, D) (A a, B b, C c, D d)
#define PARAMETERS_5(A, B, C, D, E) (A a, B b, C c, D d, E e)
#define PARAMETERS_6(A, B, C, D, E, F) (A a, B b, C c, D d, E e, F f)
#define ARGUMENTS_1 a
#define ARGUMENTS_2 a, b
#define ARGUMENTS_3 a, b, c
#define ARGUMENTS_4 a, b, c, d
#define ARGUMENTS_5 a, b, c, d, e
#define ARGUMENTS_6 a, b, c, d, e, f

#define MEMBER(name, kind, type, count, ...) type (*name)(__VA_ARGS__);

/* The hooks have names of their own in C, so that they need not match the library's headers. */
#define HOOK(symbol, name, kind, type, count, ...)                                                 \
  LIBC_HOOK type profpython_##name(__VA_ARGS__) __asm__(symbol);                                   \
  type profpython_##name PARAMETERS_##count(__VA_ARGS__) {                                         \
    __typeof__(next.name) callee = find_next()->name;                                              \
    type result;                                                                                   \
    BLOCKING_CALL(result, kind, callee, ARGUMENTS_##count);                                        \
    return result;                                                                                 \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

struct blocking_functions {
  BLOCKING_FUNCTIONS(MEMBER)
  CONDITION_FUNCTIONS(MEMBER)
};

static struct blocking_functions next;
static atomic_bool is_ready;

/* Before main, since the hooks may run in a signal handler and after vfork. */
__attribute__((constructor)) static void look_up_functions(void) {
#define LOOK_UP(name, ...) next.name = (__typeof__(next.name))libc_next_find(#name);
  BLOCKING_FUNCTIONS(LOOK_UP)
  CONDITION_FUNCTIONS(LOOK_UP)
  if (next.fcntl64 == NULL) {
    next.fcntl64 = next.fcntl;
  }
  is_ready = true;
}

static const struct blocking_functions *find_next(void) {
  /* Another library's constructor may come first. */
  if (!is_ready) {
    look_up_functions();
  }
  return &next;
}

void blocking_hooks_end(struct blocking_call *call, intptr_t result) {
  if (!runtime_end_blocking(call)) {
    return;
  }
  int error = errno;
  call->made.has_ended = true;
  call->made.error = error;
  call->made.result = result;
  struct undisturbed before = undisturbed_begin();
  runtime_report_blocking(call, undisturbed_has_stack_room());
  undisturbed_end(before);
  errno = error;
}

void blocking_hooks_report_release(struct seen_release release) {
  int error = errno;
  struct undisturbed before = undisturbed_begin();
  if (undisturbed_has_stack_room()) {
    runtime_report_release(release);
  }
  undisturbed_end(before);
  errno = error;
}

void blocking_hooks_report_retries(const struct failed_try *tried, uint64_t began_us) {
  int error = errno;
  struct undisturbed before = undisturbed_begin();
  if (undisturbed_has_stack_room()) {
    runtime_report_retries(tried, began_us);
  }
  undisturbed_end(before);
  errno = error;
}

#define BLOCKING_HOOK(name, ...) HOOK(#name, name, __VA_ARGS__)
BLOCKING_FUNCTIONS(BLOCKING_HOOK)

/* Callers of the first version, whose condition variable has another shape, pass these by. */
#ifdef LIBC_CONDITION_VERSION
#define CONDITION_HOOK(name, ...)                                                                  \
  __asm__(".symver profpython_" #name ", " #name "@" LIBC_CONDITION_VERSION);                      \
  HOOK("profpython_" #name, name, __VA_ARGS__)
#else
#define CONDITION_HOOK(name, ...) HOOK(#name, name, __VA_ARGS__)
#endif
CONDITION_FUNCTIONS(CONDITION_HOOK)
