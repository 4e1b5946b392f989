#include "runtime/system/linux/prompt_wakes.h"

#include <sched.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"
#include "runtime/system/linux/sandbox.h"

enum {
  SHORTEST_SLICE_NS = 100000,
};

/* The first version of the kernel's struct sched_attr, which libc declares only lately. */
struct scheduling {
  uint32_t size;
  uint32_t policy;
  uint64_t flags;
  int32_t nice;
  uint32_t priority;
  uint64_t slice_ns;
  uint64_t deadline_ns;
  uint64_t period_ns;
};

/* On a busy machine, a thread that asks for short slices runs as soon as it wakes. It gets no
 * larger share by that. Kernels before 6.12 ignore the wish. Timer slack would make it wake when
 * the program's own timers do. */
void prompt_wakes_ask(void) {
  struct scheduling wish = {0};
  if (sandbox_allows(SANDBOX_SCHEDULING) && sched_getscheduler(0) == SCHED_OTHER) {
    wish.size = sizeof(wish);
    wish.nice = getpriority(PRIO_PROCESS, 0);
    wish.slice_ns = SHORTEST_SLICE_NS;
    (void)kernel_call(SYS_sched_setattr, 0, &wish, 0);
    (void)prctl(PR_SET_TIMERSLACK, 1L);
  }
}
