#include "runtime/system/linux/thread_probe.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "profiler/system/linux/proc_file.h"
#include "profiler/system/linux/proc_pid.h"
#include "runtime/system/hidden_descriptor.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/linux/sandbox.h"
#include "runtime/system/linux/thread_clock.h"
#include "runtime/system/linux/thread_text.h"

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
  return read_thread_file(native_id, THREAD_FILE_STAT, text)
             ? thread_text_name(text, name, capacity)
             : 0;
}

bool thread_probe_read_system_call(uint32_t native_id, char text[THREAD_PROBE_TEXT_SIZE]) {
  return read_thread_file(native_id, THREAD_FILE_SYSCALL, text);
}

uintptr_t thread_probe_wait_address(uint32_t native_id) {
  char text[TEXT_SIZE];
  return read_thread_file(native_id, THREAD_FILE_SYSCALL, text) ? thread_text_wait_address(text)
                                                                : 0;
}

bool thread_probe_read_queued_us(uint32_t native_id, uint64_t *queued_us) {
  char text[TEXT_SIZE];
  return read_thread_file(native_id, THREAD_FILE_SCHEDSTAT, text) &&
         thread_text_queued_us(text, queued_us);
}

void thread_probe_take_core(uint32_t native_id) {
  char text[TEXT_SIZE];
  if (read_thread_file(native_id, THREAD_FILE_STAT, text) && sandbox_allows(SANDBOX_AFFINITY)) {
    thread_text_take_core(text);
  }
}
