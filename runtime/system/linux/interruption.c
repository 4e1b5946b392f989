/* A signal reaches a thread only on its way out of the kernel, so its context never shows the
 * kernel's own work. The counts of ticks do, and the instruction says which tick was the last. */
#include "runtime/system/linux/interruption.h"

#include <sys/resource.h>
#include <ucontext.h>

#include "profiler/format/hash.h"
#include "runtime/system/linux/thread_clock.h"
#include "runtime/system/safe_memory.h"
#include "runtime/system/thread_local.h"

/* At the thread's previous sample. */
struct tick_counts {
  uint64_t user_ns;
  uint64_t kernel_ns;
  long fault_count;
  bool was_in_call;
  bool was_in_kernel;
};

static THREAD_LOCAL struct tick_counts own_counts;

#if defined(__x86_64__)

static uintptr_t instruction_of(const ucontext_t *context) {
  return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

/* `syscall` leaves its return address in rcx. A call that will be restarted is two bytes back. */
static bool is_at_system_call(const ucontext_t *context) {
  uintptr_t distance = (uintptr_t)context->uc_mcontext.gregs[REG_RCX] - instruction_of(context);
  return distance == 0 || distance == 2;
}

#elif defined(__aarch64__)

static uintptr_t instruction_of(const ucontext_t *context) {
  return (uintptr_t)context->uc_mcontext.pc;
}

static bool is_at_system_call(const ucontext_t *context) {
  const uint32_t svc = 0xd4000001;
  uint32_t previous;
  return safe_memory_read_steady(&previous, instruction_of(context) - sizeof(previous),
                                 sizeof(previous)) &&
         previous == svc;
}

#else

static uintptr_t instruction_of(const ucontext_t *context) {
  (void)context;
  return 0;
}

static bool is_at_system_call(const ucontext_t *context) {
  (void)context;
  return false;
}

#endif

static bool has_faulted(struct tick_counts *counts) {
  struct rusage usage = {0};
  (void)getrusage(RUSAGE_THREAD, &usage);
  long earlier_count = counts->fault_count;
  counts->fault_count = usage.ru_minflt + usage.ru_majflt;
  return counts->fault_count != earlier_count;
}

/* A page fault leaves no mark on the context. So where no system call accounts for the kernel's
 * ticks since the last sample, this one is the kernel's as often as those were. */
static bool was_in_kernel(struct tick_counts *counts, bool is_in_call) {
  struct tick_counts earlier = *counts;
  counts->user_ns = thread_clock_read_ns(THREAD_CLOCK_CALLER, THREAD_CLOCK_USER_TICKS);
  counts->kernel_ns =
      thread_clock_read_ns(THREAD_CLOCK_CALLER, THREAD_CLOCK_TICKS) - counts->user_ns;
  counts->was_in_call = is_in_call;
  /* No tick has come, as on a stalled core. Page faults are taken to have gone on. */
  if (counts->kernel_ns == earlier.kernel_ns && counts->user_ns == earlier.user_ns) {
    return is_in_call || (earlier.was_in_kernel && !earlier.was_in_call);
  }
  /* The clocks of a forked child start again. */
  if (counts->kernel_ns <= earlier.kernel_ns || counts->user_ns < earlier.user_ns) {
    return is_in_call;
  }
  uint64_t kernel_ns = counts->kernel_ns - earlier.kernel_ns;
  uint64_t user_ns = counts->user_ns - earlier.user_ns;
  if (is_in_call || user_ns == 0) {
    return true;
  }
  return has_faulted(counts) && !earlier.was_in_call &&
         hash_add(counts->user_ns, counts->kernel_ns) % (kernel_ns + user_ns) < kernel_ns;
}

struct interruption interruption_describe(void *context) {
  own_counts.was_in_kernel = was_in_kernel(&own_counts, is_at_system_call(context));
  return (struct interruption){
      .instruction = instruction_of(context),
      .was_in_kernel = own_counts.was_in_kernel,
      .tick_ns = own_counts.user_ns + own_counts.kernel_ns,
      .kernel_ns = own_counts.kernel_ns,
      .registers = context,
  };
}
