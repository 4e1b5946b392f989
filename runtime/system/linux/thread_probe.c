#include "runtime/system/thread_probe.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "profiler/system/clock.h"
#include "profiler/system/linux/proc_file.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/linux/sandbox.h"

enum {
  PATH_SIZE = 64,
  TEXT_SIZE = 1024,
  /* How the kernel makes a clock id from a thread's id. */
  CLOCK_ID_SHIFT = 3,
  CLOCK_OF_THREAD_SCHEDULED = 6,
};

static cpu_set_t usual_cores;
static bool has_taken_core;

uint64_t thread_probe_cpu_ns(uint32_t native_id) {
  /* pthread_getcpuclockid would read the memory of a thread that may have ended. */
  clockid_t clock = (clockid_t)(~native_id << CLOCK_ID_SHIFT | CLOCK_OF_THREAD_SCHEDULED);
  struct timespec used = {0};
  (void)clock_gettime(clock, &used);
  return (uint64_t)used.tv_sec * US_PER_S * NS_PER_US + (uint64_t)used.tv_nsec;
}

static bool read_thread_file(uint32_t native_id, const char *name, char text[TEXT_SIZE]) {
  /* In a shared table, the open file would take the number that the program expects next. */
  if (!hidden_thread_has_own_descriptors()) {
    return false;
  }
  char path[PATH_SIZE];
  (void)snprintf(path, sizeof(path), "/proc/self/task/%u/%s", native_id, name);
  return proc_file_read(path, text, TEXT_SIZE) > 0;
}

static const char *read_stat_field(uint32_t native_id, enum proc_stat_field field,
                                   char text[TEXT_SIZE]) {
  return read_thread_file(native_id, "stat", text) ? proc_stat_field(text, field) : NULL;
}

bool thread_probe_is_runnable(uint32_t native_id, bool guess) {
  char text[TEXT_SIZE];
  const char *state = read_stat_field(native_id, PROC_STAT_STATE, text);
  return state != NULL ? *state == 'R' : guess;
}

uint64_t thread_probe_queued_us(uint32_t native_id) {
  char text[TEXT_SIZE];
  const char *second = read_thread_file(native_id, "schedstat", text) ? strchr(text, ' ') : NULL;
  return second != NULL ? strtoull(second, NULL, 10) / NS_PER_US : 0;
}

void thread_probe_take_core(uint32_t native_id) {
  char text[TEXT_SIZE];
  const char *core = read_stat_field(native_id, PROC_STAT_PROCESSOR, text);
  if (core == NULL || !sandbox_allows(SANDBOX_AFFINITY) ||
      (!has_taken_core && sched_getaffinity(0, sizeof(usual_cores), &usual_cores) != 0)) {
    return;
  }
  cpu_set_t wanted;
  CPU_ZERO(&wanted);
  CPU_SET(strtoul(core, NULL, 10), &wanted);
  has_taken_core |= sched_setaffinity(0, sizeof(wanted), &wanted) == 0;
}

void thread_probe_leave_core(void) {
  if (has_taken_core) {
    (void)sched_setaffinity(0, sizeof(usual_cores), &usual_cores);
    has_taken_core = false;
  }
}
