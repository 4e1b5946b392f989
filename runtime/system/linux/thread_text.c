#include "runtime/system/linux/thread_text.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#include "profiler/system/clock.h"
#include "profiler/system/linux/proc_file.h"

static cpu_set_t usual_cores;
static bool has_taken_core;

size_t thread_text_name(const char *stat, char *name, size_t capacity) {
  const char *start = strchr(stat, '(');
  const char *end = start != NULL ? strrchr(start++, ')') : NULL;
  if (end == NULL || (size_t)(end - start) > capacity) {
    return 0;
  }
  memcpy(name, start, (size_t)(end - start));
  return (size_t)(end - start);
}

uintptr_t thread_text_wait_address(const char *syscall) {
  char *arguments = NULL;
  bool is_futex = strtol(syscall, &arguments, 10) == SYS_futex;
  return is_futex ? (uintptr_t)strtoull(arguments, NULL, 16) : 0;
}

bool thread_text_queued_us(const char *schedstat, uint64_t *queued_us) {
  const char *second = strchr(schedstat, ' ');
  *queued_us = second != NULL ? strtoull(second, NULL, 10) / NS_PER_US : 0;
  return second != NULL;
}

void thread_text_take_core(const char *stat) {
  const char *core = proc_stat_field(stat, PROC_STAT_PROCESSOR);
  if (core == NULL ||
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
