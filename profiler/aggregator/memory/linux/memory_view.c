#include "profiler/aggregator/memory/memory_view.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "profiler/system/linux/proc_file.h"
#include "profiler/system/linux/proc_pid.h"
#include "profiler/system/linux/process_descriptor.h"

enum {
  TEXT_SIZE = 16 * 1024,
  BYTES_PER_KIB = 1024,
  /* From the headers of newer kernels, where it is SO_PEERPIDFD. */
  OPTION_PEER_DESCRIPTOR = 77,
};

static bool read_file(uint32_t pid, const char *name, char text[TEXT_SIZE]) {
  char path[PROC_PID_PATH_SIZE];
  proc_pid_path(pid, name, path);
  return proc_file_read(path, text, TEXT_SIZE) > 0;
}

/* `name` begins with the end of the line before. 0 if it is not there. */
static uint64_t number_after(const char *text, const char *name) {
  const char *line = strstr(text, name);
  return line != NULL ? strtoull(line + strlen(name), NULL, 10) : 0;
}

static uint64_t bytes_after(const char *text, const char *name) {
  return number_after(text, name) * BYTES_PER_KIB;
}

bool memory_view_resident(uint32_t pid, struct resident_reading *reading) {
  char text[TEXT_SIZE];
  uint64_t bytes = read_file(pid, "status", text) ? bytes_after(text, "\nVmRSS:") : 0;
  uint64_t mapped_bytes = bytes_after(text, "\nRssFile:") + bytes_after(text, "\nRssShmem:");
  if (bytes == 0 || mapped_bytes > bytes) {
    return false;
  }
  *reading = (struct resident_reading){
      .anonymous_bytes = bytes - mapped_bytes,
      .mapped_bytes = mapped_bytes,
      .high_bytes = bytes_after(text, "\nVmHWM:"),
      .parent_pid = proc_pid_to_own((uint32_t)number_after(text, "\nPPid:")),
  };
  return true;
}

bool memory_view_sharing(uint32_t pid, struct sharing_reading *reading) {
  char text[TEXT_SIZE];
  uint64_t bytes = read_file(pid, "smaps_rollup", text) ? bytes_after(text, "\nPss:") : 0;
  uint64_t private_bytes =
      bytes_after(text, "\nPrivate_Clean:") + bytes_after(text, "\nPrivate_Dirty:");
  *reading =
      (struct sharing_reading){private_bytes, bytes > private_bytes ? bytes - private_bytes : 0};
  return bytes > 0;
}

uint64_t memory_view_faulted_bytes(uint32_t pid) {
  char text[TEXT_SIZE];
  const char *field =
      read_file(pid, "stat", text) ? proc_stat_field(text, PROC_STAT_MINOR_FAULTS) : NULL;
  return field != NULL ? strtoull(field, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

/* Works after the process has been waited for, too. */
static int status_by_descriptor(run_pipe_t pipe) {
  int descriptor = -1;
  socklen_t size = sizeof(descriptor);
  if (getsockopt((int)pipe, SOL_SOCKET, OPTION_PEER_DESCRIPTOR, &descriptor, &size) != 0) {
    return 0;
  }
  int status = 0;
  (void)process_descriptor_status(descriptor, &status);
  close(descriptor);
  return status;
}

uint32_t memory_view_fatal_signal(uint32_t pid, run_pipe_t pipe) {
  char text[TEXT_SIZE];
  const char *field =
      read_file(pid, "stat", text) ? proc_stat_field(text, PROC_STAT_EXIT_STATUS) : NULL;
  int status = field != NULL ? (int)strtol(field, NULL, 10) : 0;
  status = status != 0 ? status : status_by_descriptor(pipe);
  /* In a stopped process, the exit code field holds the signal that stopped it. */
  bool is_stop = WTERMSIG(status) >= SIGSTOP && WTERMSIG(status) <= SIGTTOU;
  return WIFSIGNALED(status) && !is_stop ? (uint32_t)WTERMSIG(status) : 0;
}

uint64_t memory_view_kill_count(void) {
  FILE *file = fopen("/proc/vmstat", "re");
  if (file == NULL) {
    return 0;
  }
  char text[TEXT_SIZE]; /* The kernel gives this file a page at a time. */
  text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
  (void)fclose(file);
  return number_after(text, "\noom_kill ");
}
