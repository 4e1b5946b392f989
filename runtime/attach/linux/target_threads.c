/* thread_probe.h for the threads of another process, whose clocks only /proc shows. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "profiler/system/clock.h"
#include "profiler/system/linux/proc_file.h"
#include "runtime/attach/linux/target_process.h"
#include "runtime/system/cpu_timer.h"
#include "runtime/system/linux/thread_probe.h"
#include "runtime/system/linux/thread_text.h"
#include "runtime/system/safe_memory.h"

enum {
  PATH_SIZE = 64,
  TEXT_SIZE = THREAD_PROBE_TEXT_SIZE,
  STATUS_SIZE = 8192,
  /* Opening a file costs several times as much as reading it. These fit the usual limit. */
  MAX_KEPT_FILES = 900,
};

enum thread_file {
  THREAD_FILE_STAT,
  THREAD_FILE_SCHEDSTAT,
  THREAD_FILE_SYSCALL,
  THREAD_FILE_STATUS,
  THREAD_FILE_COUNT,
};

struct target_thread {
  uint32_t native_id;
  uint32_t inner_id; /* As the target's own namespace has it. */
  bool has_ended;
  uint64_t cpu_ns;
  int files[THREAD_FILE_COUNT];
};

static const char *const file_names[THREAD_FILE_COUNT] = {"stat", "schedstat", "syscall", "status"};

/* A handle is the address of the C library's record of a thread. These are the places of the
 * kernel's id in that record: glibc's, and then musl's. */
#ifdef __aarch64__
static const size_t id_offsets[] = {208, 32};
#else
static const size_t id_offsets[] = {720, 48};
#endif

static struct target_thread threads[CPU_TIMER_MAX_SLOTS];
static size_t thread_count;
static size_t kept_file_count;

/* Never NULL: an unknown thread is one that has ended. */
static struct target_thread *find(uint32_t native_id) {
  static struct target_thread unknown = {.has_ended = true};
  static size_t last;
  for (size_t i = 0; i < thread_count; i++, last++) {
    last %= thread_count;
    if (threads[last].native_id == native_id) {
      return &threads[last];
    }
  }
  return &unknown;
}

static bool read_file(struct target_thread *thread, enum thread_file kind, char *text,
                      size_t capacity) {
  if (thread->has_ended) {
    return false;
  }
  int file = thread->files[kind];
  if (file < 0) {
    char path[PATH_SIZE];
    (void)snprintf(path, sizeof(path), "task/%u/%s", thread->native_id, file_names[kind]);
    file = openat(target_process_folder(), path, O_RDONLY | O_CLOEXEC);
  }
  ssize_t size = file >= 0 ? pread(file, text, capacity - 1, 0) : -1;
  thread->has_ended = size < 0 && (errno == ESRCH || (errno == ENOENT && kind == THREAD_FILE_STAT));
  text[size > 0 ? size : 0] = '\0';
  if (file >= 0 && thread->files[kind] < 0) {
    if (kept_file_count < MAX_KEPT_FILES) {
      thread->files[kind] = file;
      kept_file_count++;
    } else {
      close(file);
    }
  }
  return size > 0;
}

static bool read_text(uint32_t native_id, enum thread_file kind, char text[TEXT_SIZE]) {
  return read_file(find(native_id), kind, text, TEXT_SIZE);
}

static const char *read_stat_field(uint32_t native_id, enum proc_stat_field field,
                                   char text[TEXT_SIZE]) {
  return read_text(native_id, THREAD_FILE_STAT, text) ? proc_stat_field(text, field) : NULL;
}

static uint32_t last_id_of(const char *ids, uint32_t id) {
  for (char *rest = NULL; ids != NULL && *ids == '\t'; ids = rest) {
    id = (uint32_t)strtoul(ids + 1, &rest, 10);
  }
  return id;
}

static void close_files(const struct target_thread *thread) {
  for (size_t kind = 0; kind < THREAD_FILE_COUNT; kind++) {
    if (thread->files[kind] >= 0) {
      close(thread->files[kind]);
      kept_file_count--;
    }
  }
}

bool target_thread_open(uint32_t native_id) {
  char text[STATUS_SIZE];
  struct target_thread thread = {.native_id = native_id, .files = {-1, -1, -1, -1}};
  if (thread_count == CPU_TIMER_MAX_SLOTS ||
      !read_file(&thread, THREAD_FILE_STATUS, text, sizeof(text))) {
    close_files(&thread);
    return false;
  }
  thread.inner_id = last_id_of(proc_status_field(text, "NSpid"), native_id);
  threads[thread_count++] = thread;
  return true;
}

void target_thread_close(uint32_t native_id) {
  struct target_thread *thread = find(native_id);
  if (thread->native_id == 0) {
    return;
  }
  close_files(thread);
  *thread = threads[--thread_count];
}

bool target_thread_has_ended(uint32_t native_id) {
  return find(native_id)->has_ended;
}

uint32_t target_thread_of_handle(uintptr_t handle) {
  for (size_t place = 0; place < sizeof(id_offsets) / sizeof(*id_offsets); place++) {
    uint32_t id = (uint32_t)safe_memory_read_word(handle + id_offsets[place]);
    for (size_t i = 0; i < thread_count; i++) {
      if (threads[i].inner_id == id) {
        return threads[i].native_id;
      }
    }
  }
  return 0;
}

/* The C library puts its record of a thread at the top of that thread's stack. */
uintptr_t target_thread_stack_top(uint32_t native_id, uintptr_t handle) {
  return native_id == target_process_pid() ? target_process_stack_top() : handle;
}

/* It has left a core as often as it has got one. */
bool target_thread_is_off_core(uint32_t native_id) {
  char status[STATUS_SIZE];
  char turns[TEXT_SIZE];
  if (!read_text(native_id, THREAD_FILE_SCHEDSTAT, turns) ||
      !read_file(find(native_id), THREAD_FILE_STATUS, status, sizeof(status))) {
    return false;
  }
  const char *arrivals = strrchr(turns, ' ');
  const char *blocks = proc_status_field(status, "voluntary_ctxt_switches");
  const char *preemptions = proc_status_field(status, "nonvoluntary_ctxt_switches");
  uint64_t arrival_count = arrivals != NULL ? strtoull(arrivals, NULL, 10) : 0;
  return arrival_count != 0 && blocks != NULL && preemptions != NULL &&
         arrival_count <= strtoull(blocks, NULL, 10) + strtoull(preemptions, NULL, 10);
}

void target_thread_return_core(void) {
  cpu_set_t usual;
  int core = sched_getcpu();
  thread_probe_leave_core();
  if (core >= 0 && sched_getaffinity(0, sizeof(usual), &usual) == 0) {
    cpu_set_t others = usual;
    CPU_CLR((size_t)core, &others);
    (void)sched_setaffinity(0, sizeof(others), &others);
    (void)sched_setaffinity(0, sizeof(usual), &usual);
  }
}

bool target_thread_waits_for_core(uint32_t native_id) {
  char text[TEXT_SIZE];
  const char *core = read_stat_field(native_id, PROC_STAT_PROCESSOR, text);
  return core != NULL && *proc_stat_field(text, PROC_STAT_STATE) == 'R' &&
         strtol(core, NULL, 10) == sched_getcpu();
}

static struct interruption read_ticks(uint32_t native_id) {
  char text[TEXT_SIZE];
  char *rest = NULL;
  const char *times = read_stat_field(native_id, PROC_STAT_USER_TIME, text);
  if (times == NULL) {
    return (struct interruption){0};
  }
  uint64_t unit_ns = (uint64_t)US_PER_S * NS_PER_US / (uint64_t)sysconf(_SC_CLK_TCK);
  uint64_t user_ns = strtoull(times, &rest, 10) * unit_ns;
  uint64_t kernel_ns = strtoull(rest, NULL, 10) * unit_ns;
  return (struct interruption){.tick_ns = user_ns + kernel_ns, .kernel_ns = kernel_ns};
}

/* The kernel brings this clock up to date only at a tick, and when the thread leaves its core. So
 * each of the thread's turns on a core adds a nanosecond, to show that it has got one. A kernel
 * without `schedstat` has only a coarse clock. */
uint64_t thread_probe_cpu_ns(uint32_t native_id) {
  char text[TEXT_SIZE];
  char *rest = NULL;
  struct target_thread *thread = find(native_id);
  uint64_t cpu_ns = 0;
  if (read_file(thread, THREAD_FILE_SCHEDSTAT, text, sizeof(text))) {
    cpu_ns = strtoull(text, &rest, 10);
    (void)strtoull(rest, &rest, 10);
    cpu_ns += strtoull(rest, NULL, 10);
  }
  cpu_ns = cpu_ns != 0 ? cpu_ns : read_ticks(native_id).tick_ns;
  thread->cpu_ns = cpu_ns > thread->cpu_ns ? cpu_ns : thread->cpu_ns;
  return thread->cpu_ns;
}

void thread_probe_hold(uint32_t native_id) {
  (void)native_id;
}

void thread_probe_release(void) {
}

struct interruption thread_probe_position(uint32_t native_id) {
  return read_ticks(native_id);
}

bool thread_probe_is_runnable(uint32_t native_id, bool guess) {
  char text[TEXT_SIZE];
  const char *state = read_stat_field(native_id, PROC_STAT_STATE, text);
  return state != NULL ? *state == 'R' : guess;
}

size_t thread_probe_read_name(uint32_t native_id, char *name, size_t capacity) {
  char text[TEXT_SIZE];
  return read_text(native_id, THREAD_FILE_STAT, text) ? thread_text_name(text, name, capacity) : 0;
}

bool thread_probe_read_system_call(uint32_t native_id, char text[THREAD_PROBE_TEXT_SIZE]) {
  return read_text(native_id, THREAD_FILE_SYSCALL, text);
}

uintptr_t thread_probe_wait_address(uint32_t native_id) {
  char text[TEXT_SIZE];
  return read_text(native_id, THREAD_FILE_SYSCALL, text) ? thread_text_wait_address(text) : 0;
}

bool thread_probe_read_queued_us(uint32_t native_id, uint64_t *queued_us) {
  char text[TEXT_SIZE];
  return read_text(native_id, THREAD_FILE_SCHEDSTAT, text) &&
         thread_text_queued_us(text, queued_us);
}

void thread_probe_take_core(uint32_t native_id) {
  char text[TEXT_SIZE];
  if (read_text(native_id, THREAD_FILE_STAT, text)) {
    thread_text_take_core(text);
  }
}

/* A watcher has no timers. */
bool cpu_timer_is_armed(uint32_t slot) {
  (void)slot;
  return false;
}

uint64_t cpu_timer_resolution_us(void) {
  return 0;
}
