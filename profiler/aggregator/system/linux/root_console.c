#include "profiler/aggregator/system/root_console.h"

#include <dirent.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profiler/aggregator/system/process_view.h"
#include "profiler/system/linux/descriptor_passing.h"
#include "profiler/system/linux/proc_pid.h"

enum {
  FULL_PIPE_WAIT_MS = 1000
};

static struct {
  struct stat status;
  int slot;
  int descriptor; /* Once it is out of the slot. */
} console = {.slot = -1, .descriptor = -1};

bool root_console_open(void) {
  int given = RUN_CONSOLE_DESCRIPTOR;
  int ends[2];
  if (fstat(given, &console.status) == 0 &&
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
    console.slot = ends[0];
    (void)descriptor_passing_send(ends[1], &given, 1);
    close(ends[1]);
  }
  close(given);
  return console.slot >= 0;
}

run_pipe_t root_console_slot(void) {
  return console.slot;
}

static void take_from_slot(void) {
  if (console.slot >= 0) {
    int descriptors[DESCRIPTOR_PASSING_MAX_COUNT];
    descriptor_passing_receive(console.slot, descriptors);
    console.descriptor = descriptors[0];
    close(console.slot);
    console.slot = -1;
  }
}

static bool is_same_file(const char *folder, int number) {
  char path[2 * PROC_PID_PATH_SIZE];
  struct stat status;
  (void)snprintf(path, sizeof(path), "%s/%d", folder, number);
  return stat(path, &status) == 0 && status.st_dev == console.status.st_dev &&
         status.st_ino == console.status.st_ino;
}

/* A program that captures its own output, as pytest does, keeps the file under another number. */
static bool has_file(uint32_t pid) {
  static int number = STDERR_FILENO;
  char path[PROC_PID_PATH_SIZE];
  proc_pid_path(pid, "fd", path);
  bool is_found = is_same_file(path, number);
  DIR *folder = is_found ? NULL : opendir(path);
  if (folder == NULL) {
    return is_found;
  }
  for (const struct dirent *entry; !is_found && (entry = readdir(folder)) != NULL;) {
    number = (int)strtol(entry->d_name, NULL, 10);
    is_found = is_same_file(path, number);
  }
  closedir(folder);
  return is_found;
}

bool root_console_is_given_up(uint32_t root_pid) {
  /* Nobody waits for a regular file to be closed. */
  if (S_ISREG(console.status.st_mode) || has_file(root_pid)) {
    return false;
  }
  /* A dying process loses its descriptors too, but its arguments first. */
  char start[sizeof("a")];
  return process_view_arguments(root_pid, start, sizeof(start)) > 0 ||
         process_view_is_hidden(root_pid);
}

/* The file's flags are shared with the caller, so it cannot be made non-blocking. */
void root_console_write(const char *text) {
  take_from_slot();
  struct pollfd room = {.fd = console.descriptor, .events = POLLOUT};
  for (size_t size = strlen(text); size > 0 && poll(&room, 1, FULL_PIPE_WAIT_MS) > 0;) {
    ssize_t written = write(console.descriptor, text, size < PIPE_BUF ? size : PIPE_BUF);
    if (written <= 0) {
      return;
    }
    text += written;
    size -= (size_t)written;
  }
}

void root_console_close(void) {
  take_from_slot();
  if (console.descriptor >= 0) {
    close(console.descriptor);
    console.descriptor = -1;
  }
}
