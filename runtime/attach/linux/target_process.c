#include "runtime/attach/linux/target_process.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "profiler/format/hash.h"
#include "profiler/system/linux/kernel.h"
#include "profiler/system/linux/proc_file.h"
#include "profiler/system/linux/proc_pid.h"
#include "profiler/system/linux/process_descriptor.h"
#include "runtime/python/python_api.h"

enum {
  STAT_SIZE = 1024,
  FLAG_EXITING = 0x4,
};

static uint32_t target_pid;
static int descriptor = -1; /* A pidfd. */
static int folder = -1;
static int stat_file = -1;
/* The kernel ties this file to the memory that the process had when it was opened. */
static int memory_file = -1;
static uintptr_t stack_top;

uint64_t target_process_program_mark(uint32_t pid) {
  char path[PROC_PID_PATH_SIZE];
  struct stat status;
  proc_pid_path(pid, "exe", path);
  return stat(path, &status) == 0 ? hash_add(status.st_dev, status.st_ino) : 0;
}

void target_process_working_folder(uint32_t pid, char *text, size_t capacity) {
  char path[PROC_PID_PATH_SIZE];
  proc_pid_path(pid, "cwd", path);
  ssize_t size = readlink(path, text, capacity - 1);
  text[size > 0 ? size : 0] = '\0';
}

static bool read_stat(char text[STAT_SIZE]) {
  ssize_t size = pread(stat_file, text, STAT_SIZE - 1, 0);
  text[size > 0 ? size : 0] = '\0';
  return proc_stat_field(text, PROC_STAT_STACK_START) != NULL;
}

static uint64_t stat_number(const char *text, enum proc_stat_field field) {
  const char *number = proc_stat_field(text, field);
  return number != NULL ? strtoull(number, NULL, 10) : 0;
}

bool target_process_open(uint32_t pid) {
  char path[PROC_PID_PATH_SIZE];
  char text[STAT_SIZE];
  proc_pid_path(pid, "", path);
  target_pid = pid;
  descriptor = (int)kernel_call(SYS_pidfd_open, (long)pid, 0);
  folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  stat_file = openat(folder, "stat", O_RDONLY | O_CLOEXEC);
  memory_file = openat(folder, "mem", O_RDONLY | O_CLOEXEC);
  bool exists = read_stat(text);
  stack_top = stat_number(text, PROC_STAT_STACK_START);
  return exists;
}

int target_process_folder(void) {
  return folder;
}

uint32_t target_process_pid(void) {
  return target_pid;
}

uintptr_t target_process_stack_top(void) {
  return stack_top;
}

static bool has_lost_memory(void) {
  char byte;
  return pread(memory_file, &byte, sizeof(byte), (off_t)python._PyRuntime) == 0;
}

static struct target_reading describe_end(int status) {
  bool is_killed = WIFSIGNALED(status);
  return (struct target_reading){
      .life = is_killed ? TARGET_WAS_KILLED : TARGET_HAS_EXITED,
      .has_status = true,
      .status = (uint32_t)(is_killed ? WTERMSIG(status) : WEXITSTATUS(status))};
}

/* /proc shows how a process has ended only until its parent has waited for it. */
struct target_reading target_process_read(void) {
  char text[STAT_SIZE];
  bool is_replaced = has_lost_memory();
  if (!read_stat(text)) {
    int status = 0;
    return process_descriptor_status(descriptor, &status)
               ? describe_end(status)
               : (struct target_reading){.life = TARGET_HAS_EXITED};
  }
  struct target_reading reading = {.thread_count =
                                       (uint32_t)stat_number(text, PROC_STAT_THREAD_COUNT)};
  uintptr_t top = stat_number(text, PROC_STAT_STACK_START);
  char state = *proc_stat_field(text, PROC_STAT_STATE);
  if ((stat_number(text, PROC_STAT_FLAGS) & FLAG_EXITING) != 0) {
    /* The status comes a moment after the flag. */
    reading = state == 'Z' || top == 0 ? describe_end((int)stat_number(text, PROC_STAT_EXIT_STATUS))
                                       : reading;
  } else if (is_replaced || (top != stack_top && top != 0)) {
    reading.life = TARGET_HAS_EXECUTED;
  } else if (state == 'T' || state == 't') {
    reading.life = TARGET_IS_STOPPED;
  }
  return reading;
}

size_t target_threads_list(uint32_t *native_ids, size_t capacity) {
  int file = openat(folder, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *tasks = file >= 0 ? fdopendir(file) : NULL;
  if (tasks == NULL) {
    close(file);
    return 0;
  }
  size_t count = 0;
  for (const struct dirent *entry; count < capacity && (entry = readdir(tasks)) != NULL;) {
    native_ids[count] = (uint32_t)strtoul(entry->d_name, NULL, 10);
    count += native_ids[count] != 0;
  }
  closedir(tasks);
  return count;
}
