#include "runtime/system/cpu_timer.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "profiler/system/clock.h"
#include "profiler/system/linux/kernel.h"
#include "runtime/system/linux/interruption.h"
#include "runtime/system/linux/libc_next.h"
#include "runtime/system/linux/sandbox.h"
#include "runtime/system/linux/thread_clock.h"
#include "runtime/system/linux/timer_signal.h"
#include "runtime/system/thread_local.h"

enum {
  /* The kernel looks at CPU timers once a tick, so this means: at the next one. */
  SHORTEST_DELAY_US = 50,
  LEAST_BACKSTOP_MARGIN_US = 20 * US_PER_MS,
  SHORTEST_TICK_US = 900,
  LONGEST_TICK_US = 10 * US_PER_MS,
  NO_TIMER = -1,
  /* From this release on, x86-64 and aarch64 both fire a CPU timer only on the way to user code. */
  DEFERRING_KERNEL_MAJOR = 5,
  DEFERRING_KERNEL_MINOR = 16,
};

/* While a hypervisor holds a core back, the thread on it gets no ticks, yet its exact clock may
 * gain all that time. The backstop, on the exact clock, interrupts it where it stood still. Without
 * that, the time would go to whatever it does next. If both expire at once, a kernel before 6.13
 * delivers both, and the thread is sampled twice in one place. */
struct cpu_timer {
  atomic_int id;
  atomic_int backstop_id; /* Or NO_TIMER. */
  atomic_bool is_armed;
  bool is_blocked;
  uint64_t remaining_us; /* While it is blocked. */
};

static struct {
  uint64_t (*on_expiry)(const struct interruption *);
  uint64_t interval_us;
  pid_t pid; /* A child of vfork shares this memory, but neither the timers nor the handler. */
  bool may_interrupt_calls;
  atomic_bool has_signal;
  atomic_bool is_abandoned;
  atomic_uint slot_count;
  struct sigaction shown_action; /* What the program set, while the handler is ours. */
  struct cpu_timer slots[CPU_TIMER_MAX_SLOTS];
} timers;

static THREAD_LOCAL struct cpu_timer *volatile own_timer;

/* Its margin is more than the ticks lag by chance, so that it seldom chooses a sample. */
static void set_backstop(const struct cpu_timer *timer, uint64_t delay_us) {
  int id = timer->backstop_id;
  uint64_t margin_us = delay_us > LEAST_BACKSTOP_MARGIN_US ? delay_us : LEAST_BACKSTOP_MARGIN_US;
  if (id != NO_TIMER) {
    struct itimerspec setting = {.it_value =
                                     kernel_timespec(delay_us > 0 ? delay_us + margin_us : 0)};
    (void)kernel_call(SYS_timer_settime, id, 0, &setting, NULL);
  }
}

/* A delay of 0 disarms it. Returns the time that was left. */
static uint64_t set_timer(const struct cpu_timer *timer, uint64_t delay_us) {
  set_backstop(timer, delay_us);
  struct itimerspec setting = {.it_value = kernel_timespec(delay_us),
                               .it_interval = kernel_timespec(timers.interval_us)};
  struct itimerspec before = {0};
  (void)kernel_call(SYS_timer_settime, timer->id, 0, &setting, &before);
  return (uint64_t)before.it_value.tv_sec * US_PER_S +
         (uint64_t)before.it_value.tv_nsec / NS_PER_US;
}

static uint64_t disarm(struct cpu_timer *timer) {
  return atomic_exchange(&timer->is_armed, false) ? set_timer(timer, 0) : 0;
}

static bool may_arm(const struct cpu_timer *timer) {
  return timers.has_signal && !timers.is_abandoned && !timer->is_blocked;
}

/* Only a timer's own thread arms it. */
static void arm(struct cpu_timer *timer, uint64_t delay_us) {
  if (!may_arm(timer)) {
    return;
  }
  timer->is_armed = true;
  set_timer(timer, delay_us > SHORTEST_DELAY_US ? delay_us : SHORTEST_DELAY_US);
  /* Another thread may have disarmed all just before that. */
  if (!may_arm(timer)) {
    timer->is_armed = false;
    set_timer(timer, 0);
  }
}

static void disarm_all(void) {
  for (unsigned slot = 0; slot < timers.slot_count; slot++) {
    disarm(&timers.slots[slot]);
  }
}

static void handle_signal(int number, siginfo_t *info, void *context) {
  (void)number;
  struct cpu_timer *timer = own_timer;
  if (timer == NULL || info->si_code != SI_TIMER || info->si_value.sival_ptr != timer) {
    return;
  }
  int saved_errno = errno;
  /* No handler of the program may cut in, and jump out of ours while that holds the lock. Nor may
   * pthread_cancel. Returning from the handler restores the mask. */
  const uint64_t all = UINT64_MAX;
  (void)kernel_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof(all));
  struct interruption interruption = interruption_describe(context);
  arm(timer, timers.on_expiry(&interruption));
  errno = saved_errno;
}

static bool may_timers_interrupt_calls(void) {
  struct utsname system = {0};
  char *rest = NULL;
  (void)uname(&system);
  long major = strtol(system.release, &rest, 10);
  long minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
  return major < DEFERRING_KERNEL_MAJOR ||
         (major == DEFERRING_KERNEL_MAJOR && minor < DEFERRING_KERNEL_MINOR);
}

/* A timer may expire just as a signal of the program's has woken the thread, and is then delivered
 * first. SA_RESTART would put the thread back to sleep, and a mask would pass that signal on to
 * another thread. Either way Python would miss a Ctrl-C, so both are avoided where possible.
 *
 * It does not use the alternate stack, which the program may have sized for a smaller handler. */
static void take_signal(void) {
  struct sigaction ours = {.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO};
  if (timers.may_interrupt_calls) {
    ours.sa_flags |= SA_RESTART;
    /* pthread_cancel's signal, which sigfillset leaves out, must find the restarted call. */
    memset(&ours.sa_mask, UINT8_MAX, sizeof(ours.sa_mask));
  }
  timers.has_signal = libc_next()->sigaction(TIMER_SIGNAL, &ours, &timers.shown_action) == 0;
}

static void give_way(void) {
  timers.has_signal = false;
  disarm_all();
}

void cpu_timers_install(uint64_t (*on_expiry)(const struct interruption *), uint64_t interval_us) {
  struct sigaction current;
  timers.on_expiry = on_expiry;
  timers.interval_us = interval_us;
  timers.may_interrupt_calls = may_timers_interrupt_calls();
  timers.pid = getpid();
  if (libc_next()->sigaction(TIMER_SIGNAL, NULL, &current) == 0 && current.sa_handler == SIG_DFL) {
    take_signal();
  }
}

static int create_timer(struct cpu_timer *timer, enum thread_clock clock) {
  struct sigevent event = {
      .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TIMER_SIGNAL, .sigev_value.sival_ptr = timer};
  event._sigev_un._tid = (pid_t)kernel_call(SYS_gettid);
  int id;
  bool is_created =
      sandbox_allows(SANDBOX_TIMERS) &&
      kernel_call(SYS_timer_create, thread_clock_id(THREAD_CLOCK_CALLER, clock), &event, &id) == 0;
  return is_created ? id : NO_TIMER;
}

static void delete_timer(int id) {
  if (id != NO_TIMER && sandbox_allows(SANDBOX_TIMERS)) {
    (void)kernel_call(SYS_timer_delete, id);
  }
}

void cpu_timer_start(uint32_t slot) {
  struct cpu_timer *timer = &timers.slots[slot];
  sigset_t blocked;
  libc_next()->pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  timer->is_armed = false;
  timer->is_blocked = sigismember(&blocked, TIMER_SIGNAL) == 1;
  timer->remaining_us = 0;

  /* On the exact clock a timer takes the first tick after its expiry, which favours long bursts
   * over short ones by as much as two fifths. On this one every tick has the same chance. */
  int id = create_timer(timer, THREAD_CLOCK_TICKS);
  if (id == NO_TIMER) {
    return;
  }
  timer->id = id;
  timer->backstop_id = create_timer(timer, THREAD_CLOCK_EXACT);
  unsigned count = timers.slot_count;
  while (count <= slot && !atomic_compare_exchange_weak(&timers.slot_count, &count, slot + 1)) {
  }
  own_timer = timer;
  arm(timer, 0);
}

void cpu_timer_stop(void) {
  struct cpu_timer *timer = own_timer;
  if (timer != NULL) {
    own_timer = NULL;
    timer->is_armed = false;
    delete_timer(timer->id);
    delete_timer(timer->backstop_id);
  }
}

bool cpu_timer_is_armed(uint32_t slot) {
  return timers.slots[slot].is_armed;
}

uint64_t cpu_timer_resolution_us(void) {
  struct timespec tick = {0};
  (void)clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  /* gVisor gives a nanosecond for every clock. */
  uint64_t tick_us = (uint64_t)tick.tv_nsec / NS_PER_US;
  return tick_us >= SHORTEST_TICK_US ? tick_us : LONGEST_TICK_US;
}

void cpu_timers_check_signal(void) {
  struct sigaction current;
  if (timers.has_signal && libc_next()->sigaction(TIMER_SIGNAL, NULL, &current) == 0 &&
      current.sa_sigaction != handle_signal) {
    give_way();
  }
}

void cpu_timers_abandon(void) {
  timers.is_abandoned = true;
  disarm_all();
}

void cpu_timers_forget(void) {
  for (unsigned slot = 0; slot < timers.slot_count; slot++) {
    timers.slots[slot].is_armed = false;
  }
  own_timer = NULL;
  timers.slot_count = 0;
  timers.is_abandoned = false;
  timers.pid = getpid();
}

int timer_signal_set_action(const struct sigaction *action, struct sigaction *previous) {
  struct sigaction wanted = action != NULL ? *action : (struct sigaction){0};
  bool is_changed_here = action != NULL && getpid() == timers.pid;
  bool had_signal = timers.has_signal;
  if (is_changed_here && had_signal) {
    give_way();
    /* Ignoring a signal discards those that are pending, in every thread. */
    libc_next()->sigaction(TIMER_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
  }

  struct sigaction before;
  int result = libc_next()->sigaction(TIMER_SIGNAL, action != NULL ? &wanted : NULL, &before);
  if (result == 0 && previous != NULL) {
    bool was_ours = before.sa_sigaction == handle_signal || (is_changed_here && had_signal);
    *previous = was_ours ? timers.shown_action : before;
  }
  if (result == 0 && is_changed_here && wanted.sa_handler == SIG_DFL) {
    take_signal();
    if (own_timer != NULL) {
      arm(own_timer, 0);
    }
  }
  return result;
}

void timer_signal_set_blocked(bool is_blocked) {
  struct cpu_timer *timer = own_timer;
  if (timer == NULL || timer->is_blocked == is_blocked || getpid() != timers.pid) {
    return;
  }
  timer->is_blocked = is_blocked;
  if (is_blocked) {
    timer->remaining_us = disarm(timer);
  } else {
    arm(timer, timer->remaining_us);
  }
}
