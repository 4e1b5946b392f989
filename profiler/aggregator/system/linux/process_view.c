#include "profiler/aggregator/system/process_view.h"

#include <time.h>
#include <unistd.h>

#include "profiler/system/clock.h"
#include "profiler/system/linux/proc_file.h"
#include "profiler/system/linux/proc_pid.h"

static bool read_clock(clockid_t clock, uint64_t *time_us) {
  struct timespec now;
  if (clock_gettime(clock, &now) != 0) {
    return false;
  }
  *time_us = (uint64_t)now.tv_sec * US_PER_S + (uint64_t)now.tv_nsec / NS_PER_US;
  return true;
}

static uint64_t ticks_to_us(uint64_t ticks) {
  return ticks * US_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
}

bool process_view_cpu_us(uint32_t pid, uint64_t *cpu_us) {
  clockid_t clock = 0;
  return pid != 0 && clock_getcpuclockid((pid_t)pid, &clock) == 0 && read_clock(clock, cpu_us);
}

/* The second look at the clock rules out a process that has gone since the first. */
bool process_view_is_hidden(uint32_t pid) {
  uint64_t cpu_us = 0;
  struct process_info info;
  return process_view_cpu_us(pid, &cpu_us) && !process_info_read(pid, &info) &&
         process_view_cpu_us(pid, &cpu_us);
}

uint64_t process_view_children_cpu_us(const struct process_info *info) {
  return ticks_to_us(info->children_cpu);
}

uint64_t process_view_birth_us(const struct process_info *info) {
  uint64_t boot_us = 0;
  (void)read_clock(CLOCK_BOOTTIME, &boot_us);
  uint64_t now_us = clock_monotonic_us();
  uint64_t born_us = ticks_to_us(info->birth);
  uint64_t age_us = boot_us > born_us ? boot_us - born_us : 0;
  return now_us > age_us ? now_us - age_us : 0;
}

size_t process_view_arguments(uint32_t pid, char *text, size_t capacity) {
  char path[PROC_PID_PATH_SIZE];
  proc_pid_path(pid, "cmdline", path);
  size_t size = proc_file_read(path, text, capacity);
  /* A process that sets its own title pads it with zero bytes. */
  while (size >= 3 && text[size - 1] == '\0' && text[size - 2] == '\0' && text[size - 3] == '\0') {
    size--;
  }
  return size;
}

bool process_view_can_change_program(void) {
  return true;
}
