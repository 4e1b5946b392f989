#include "runtime/system/linux/thread_probe.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "profiler/system/clock.h"
#include "profiler/system/linux/proc_file.h"
#include "profiler/system/linux/proc_pid.h"
#include "runtime/system/hidden_descriptor.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/linux/sandbox.h"
#include "runtime/system/linux/thread_clock.h"

enum {
  PATH_SIZE = 64,
  TEXT_SIZE = THREAD_PROBE_TEXT_SIZE,
  KEPT_THREADS = 128,
};

enum thread_file {
  THREAD_FILE_STAT,
  THREAD_FILE_SCHEDSTAT,
  THREAD_FILE_SYSCALL,
  THREAD_FILE_COUNT,
};

/* Opening such a file costs several times as much as reading it. */
struct kept_file {
  uint32_t native_id;
  struct hidden_descriptor descriptor;
};

static const char *const file_names[THREAD_FILE_COUNT] = {"stat", "schedstat", "syscall"};
static struct kept_file kept_files[KEPT_THREADS][THREAD_FILE_COUNT];
static cpu_set_t usual_cores;
static bool has_taken_core;

uint64_t thread_probe_cpu_ns(uint32_t native_id) {
  return thread_clock_read_ns(native_id, THREAD_CLOCK_EXACT);
}

void thread_probe_hold(uint32_t native_id) {
  (void)native_id;
}

void thread_probe_release(void) {
}

struct interruption thread_probe_position(uint32_t native_id) {
  uint64_t user_ns = thread_clock_read_ns(native_id, THREAD_CLOCK_USER_TICKS);
  uint64_t all_ns = thread_clock_read_ns(native_id, THREAD_CLOCK_TICKS);
  return (struct interruption){.tick_ns = all_ns, .kernel_ns = all_ns - user_ns};
}

static void open_thread_file(struct kept_file *file, uint32_t native_id, enum thread_file kind) {
  char path[PATH_SIZE];
  (void)snprintf(path, sizeof(path), "/proc/self/task/%u/%s", proc_pid_of_thread(native_id),
                 file_names[kind]);
  hidden_descriptor_close(&file->descriptor);
  int opened = open(path, O_RDONLY | O_CLOEXEC);
  if (opened < 0 && errno == EMFILE) {
    thread_probe_close_files();
    opened = open(path, O_RDONLY | O_CLOEXEC);
  }
  if (opened >= 0) {
    hidden_descriptor_adopt(&file->descriptor, opened);
    file->native_id = native_id;
  }
}

static bool read_kept_file(const struct kept_file *file, uint32_t native_id, char text[TEXT_SIZE]) {
  bool is_open = file->native_id == native_id && hidden_descriptor_is_open(&file->descriptor);
  ssize_t size = is_open ? pread((int)file->descriptor.handle, text, TEXT_SIZE - 1, 0) : 0;
  text[size > 0 ? size : 0] = '\0';
  return size > 0;
}

static bool read_thread_file(uint32_t native_id, enum thread_file kind, char text[TEXT_SIZE]) {
  /* In a shared table, the open file would take the number that the program expects next. */
  if (!hidden_thread_has_own_descriptors()) {
    return false;
  }
  struct kept_file *file = &kept_files[native_id % KEPT_THREADS][kind];
  if (read_kept_file(file, native_id, text)) {
    return true;
  }
  open_thread_file(file, native_id, kind);
  return read_kept_file(file, native_id, text);
}

void thread_probe_close_files(void) {
  for (size_t i = 0; i < KEPT_THREADS; i++) {
    for (size_t kind = 0; kind < THREAD_FILE_COUNT; kind++) {
      if (kept_files[i][kind].native_id != 0) {
        hidden_descriptor_close(&kept_files[i][kind].descriptor);
      }
    }
  }
}

uint64_t thread_probe_own_block_count(void) {
  struct rusage usage = {0};
  (void)getrusage(RUSAGE_THREAD, &usage);
  return (uint64_t)usage.ru_nvcsw;
}

static const char *read_stat_field(uint32_t native_id, enum proc_stat_field field,
                                   char text[TEXT_SIZE]) {
  return read_thread_file(native_id, THREAD_FILE_STAT, text) ? proc_stat_field(text, field) : NULL;
}

bool thread_probe_is_runnable(uint32_t native_id, bool guess) {
  char text[TEXT_SIZE];
  const char *state = read_stat_field(native_id, PROC_STAT_STATE, text);
  return state != NULL ? *state == 'R' : guess;
}

size_t thread_probe_read_name(uint32_t native_id, char *name, size_t capacity) {
  char text[TEXT_SIZE];
  const char *start =
      read_thread_file(native_id, THREAD_FILE_STAT, text) ? strchr(text, '(') : NULL;
  const char *end = start != NULL ? strrchr(start++, ')') : NULL;
  if (end == NULL || (size_t)(end - start) > capacity) {
    return 0;
  }
  memcpy(name, start, (size_t)(end - start));
  return (size_t)(end - start);
}

bool thread_probe_read_system_call(uint32_t native_id, char text[THREAD_PROBE_TEXT_SIZE]) {
  return read_thread_file(native_id, THREAD_FILE_SYSCALL, text);
}

uintptr_t thread_probe_wait_address(uint32_t native_id) {
  char text[TEXT_SIZE];
  char *arguments = text;
  bool is_futex = read_thread_file(native_id, THREAD_FILE_SYSCALL, text) &&
                  strtol(text, &arguments, 10) == SYS_futex;
  return is_futex ? (uintptr_t)strtoull(arguments, NULL, 16) : 0;
}

bool thread_probe_read_queued_us(uint32_t native_id, uint64_t *queued_us) {
  char text[TEXT_SIZE];
  const char *second =
      read_thread_file(native_id, THREAD_FILE_SCHEDSTAT, text) ? strchr(text, ' ') : NULL;
  *queued_us = second != NULL ? strtoull(second, NULL, 10) / NS_PER_US : 0;
  return second != NULL;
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
