/* Reaches the kernel's clocks and waits without the C library, whose functions a preloaded library
 * such as libfaketime can replace. The program then keeps its faked time, and profpython the real
 * one. All may run in a signal handler and after a fork, and none is a cancellation point. */
#ifndef PROFPYTHON_SYSTEM_LINUX_KERNEL_H
#define PROFPYTHON_SYSTEM_LINUX_KERNEL_H

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>

/* Older headers lack these. Their numbers are the same on every architecture. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef SYS_openat2
#define SYS_openat2 437
#endif

/* As `syscall`: on failure it returns -1 and sets errno. */
long kernel_call(long number, ...);

/* As `clock_gettime`, and as cheap: it goes through the vDSO. Leaves errno alone. */
bool kernel_read_clock(clockid_t clock, struct timespec *time);

/* As `poll` on one descriptor. */
int kernel_poll(struct pollfd *wanted, uint64_t timeout_us);

struct timespec kernel_timespec(uint64_t time_us);

#endif
