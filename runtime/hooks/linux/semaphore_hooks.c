/* The C library's semaphores, of which Python's locks are made. Each hook passes its call on, and
 * keeps the marks that waits/linux/semaphore.h describes. */
#include <fcntl.h>
#include <stdarg.h>

#include "profiler/system/clock.h"
#include "runtime/accounting/amounts.h"
#include "runtime/hooks/linux/blocking_hooks.h"
#include "runtime/python/python_build.h"
#include "runtime/system/linux/libc_next.h"
#include "runtime/waits/linux/semaphore.h"

/* The name, the result, and the types of the parameters. */
#define SEMAPHORE_FUNCTIONS(X)                                                                     \
  X(sem_clockwait, int, void *, clockid_t, const struct timespec *)                                \
  X(sem_init, int, void *, int, unsigned)                                                          \
  X(sem_open, void *, const char *, int, ...)                                                      \
  X(sem_post, int, void *)                                                                         \
  X(sem_timedwait, int, void *, const struct timespec *)                                           \
  X(sem_trywait, int, void *)                                                                      \
  X(sem_wait, int, void *)

/* The hooks have names of their own in C, so that they need not match the library's headers. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types. */
#define DECLARE_HOOK(name, type, ...) LIBC_HOOK type profpython_##name(__VA_ARGS__) __asm__(#name);
#define MEMBER(name, type, ...) type (*name)(__VA_ARGS__);
/* NOLINTEND(bugprone-macro-parentheses) */
SEMAPHORE_FUNCTIONS(DECLARE_HOOK)

struct semaphore_functions {
  SEMAPHORE_FUNCTIONS(MEMBER)
};

static struct semaphore_functions next;
static atomic_bool is_ready;

/* For a C library before 2.30. Some builds of Python call sem_clockwait wherever it is defined. */
static int emulate_sem_clockwait(void *semaphore, clockid_t clock,
                                 const struct timespec *deadline) {
  const long ns_per_s = (long)US_PER_S * NS_PER_US;
  struct timespec until = *deadline;
  struct timespec now;
  struct timespec real_now;
  if (clock_gettime(clock, &now) != 0 || clock_gettime(CLOCK_REALTIME, &real_now) != 0) {
    return -1;
  }
  long sum_ns = until.tv_nsec + real_now.tv_nsec - now.tv_nsec + ns_per_s;
  until.tv_sec += real_now.tv_sec - now.tv_sec + sum_ns / ns_per_s - 1;
  until.tv_nsec = sum_ns % ns_per_s;
  return next.sem_timedwait(semaphore, &until);
}

/* Before main, since the hooks may run in a signal handler. */
__attribute__((constructor)) static void look_up_functions(void) {
#define LOOK_UP(name, ...) next.name = (__typeof__(next.name))libc_next_find(#name);
  SEMAPHORE_FUNCTIONS(LOOK_UP)
  if (next.sem_clockwait == NULL) {
    next.sem_clockwait = emulate_sem_clockwait;
  }
  if (next.sem_init != NULL) {
    semaphore_check_layout(next.sem_init);
  }
  is_ready = true;
}

static const struct semaphore_functions *find_next(void) {
  /* Another library's constructor may come first. */
  if (!is_ready) {
    look_up_functions();
  }
  return &next;
}

static bool is_marked(const struct semaphore *semaphore) {
  return semaphore_layout_is_known && semaphore->tag != 0;
}

int profpython_sem_init(void *semaphore, int is_shared, unsigned value) {
  int result = find_next()->sem_init(semaphore, is_shared, value);
  if (result == 0 && semaphore_layout_is_known) {
    uintptr_t caller = (uintptr_t)__builtin_return_address(0);
    semaphore_mark(semaphore, code_range_has(python_build_code(), caller));
  }
  return result;
}

void *profpython_sem_open(const char *name, int flags, ...) {
  if ((flags & O_CREAT) == 0) {
    return find_next()->sem_open(name, flags);
  }
  va_list arguments;
  va_start(arguments, flags);
  mode_t mode = va_arg(arguments, mode_t);
  unsigned value = va_arg(arguments, unsigned);
  va_end(arguments);
  void *semaphore = find_next()->sem_open(name, flags, mode, value);
  if (semaphore != NULL && (flags & O_EXCL) != 0 && semaphore_layout_is_known) {
    semaphore_mark_named(semaphore, name, value);
  }
  return semaphore;
}

int profpython_sem_trywait(void *address) {
  struct semaphore *semaphore = address;
  int result = find_next()->sem_trywait(semaphore);
  if (result == 0 && is_marked(semaphore)) {
    lock_stamp_take(&semaphore->stamp);
  } else if (result != 0 && is_marked(semaphore)) {
    semaphore_after_failed_try(semaphore);
  }
  return result;
}

/* The report follows the post, so that nobody waits for it. */
__attribute__((noinline)) static int post_and_report(struct semaphore *semaphore) {
  struct semaphore_post post = semaphore_before_post(semaphore);
  if (post.awaited_since_us == 0) {
    return next.sem_post(semaphore);
  }
  uint64_t now_us = clock_monotonic_us();
  int result = next.sem_post(semaphore);
  if (result == 0 && runtime_wants_release(excess(now_us, post.awaited_since_us), now_us)) {
    blocking_hooks_report_release((struct seen_release){post.key, now_us, post.held_since_us});
  }
  return result;
}

int profpython_sem_post(void *semaphore) {
  if (is_marked(semaphore) && !semaphore_try_quiet_post(semaphore)) {
    return post_and_report(semaphore);
  }
  return find_next()->sem_post(semaphore);
}

static void begin_wait(struct blocking_call *call, struct semaphore *semaphore) {
  runtime_begin_blocking(call);
  if (is_marked(semaphore)) {
    semaphore_before_wait(semaphore, call->began_us);
  }
}

static void end_wait(struct blocking_call *call, struct semaphore *semaphore, int result) {
  if (result == 0 && is_marked(semaphore)) {
    call->made.waker = semaphore_after_wait(semaphore);
  }
  blocking_hooks_end(call, result);
}

int profpython_sem_wait(void *semaphore) {
  struct blocking_call call = BLOCKING_CALL_OF(CALL_SEMAPHORE, find_next()->sem_wait, semaphore);
  begin_wait(&call, semaphore);
  int result = next.sem_wait(semaphore);
  end_wait(&call, semaphore, result);
  return result;
}

int profpython_sem_timedwait(void *semaphore, const struct timespec *deadline) {
  struct blocking_call call =
      BLOCKING_CALL_OF(CALL_TIMED_SEMAPHORE, find_next()->sem_timedwait, semaphore);
  begin_wait(&call, semaphore);
  int result = next.sem_timedwait(semaphore, deadline);
  end_wait(&call, semaphore, result);
  return result;
}

int profpython_sem_clockwait(void *semaphore, clockid_t clock, const struct timespec *deadline) {
  struct blocking_call call =
      BLOCKING_CALL_OF(CALL_TIMED_SEMAPHORE, find_next()->sem_clockwait, semaphore);
  begin_wait(&call, semaphore);
  int result = next.sem_clockwait(semaphore, clock, deadline);
  end_wait(&call, semaphore, result);
  return result;
}
