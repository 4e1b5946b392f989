#include "runtime/attach/search/target_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"
#include "profiler/system/linux/proc_pid.h"

static uint32_t target_pid;
static int memory_file = -1; /* Open only where process_vm_readv is forbidden. */

static long read_by_call(void *copy, uintptr_t address, size_t size) {
  struct iovec local = {.iov_base = copy, .iov_len = size};
  struct iovec remote = {.iov_base = (void *)address, .iov_len = size};
  return kernel_call(SYS_process_vm_readv, target_pid, &local, 1, &remote, 1, 0);
}

enum target_status target_memory_open(uint32_t pid) {
  if (memory_file >= 0) {
    close(memory_file);
    memory_file = -1;
  }
  target_pid = pid;
  /* This sends no signal. It fails for the id of a thread other than the main one. */
  if (pid == 0 || pid > INT32_MAX ||
      (kernel_call(SYS_tgkill, pid, pid, 0) != 0 && errno == ESRCH)) {
    return TARGET_NO_PROCESS;
  }
  /* Nothing lies at address 0, but the kernel checks the permission first. */
  char byte;
  if (read_by_call(&byte, 0, 1) >= 0 || errno == EFAULT) {
    return TARGET_FOUND;
  }
  if (errno == ESRCH) {
    return TARGET_NO_PROCESS;
  }
  char path[PROC_PID_PATH_SIZE];
  proc_pid_path(pid, "mem", path);
  memory_file = open(path, O_RDONLY | O_CLOEXEC);
  return memory_file >= 0 ? TARGET_FOUND : errno == ESRCH ? TARGET_NO_PROCESS : TARGET_FORBIDDEN;
}

bool target_memory_read(void *copy, uintptr_t address, size_t size) {
  if (address == 0 || address > INT64_MAX || size > INT64_MAX - address) {
    return false;
  }
  long copied = memory_file >= 0 ? pread(memory_file, copy, size, (off_t)address)
                                 : read_by_call(copy, address, size);
  return copied == (long)size;
}

bool target_memory_read_spans(void *copy, const struct target_span *spans, size_t count) {
  struct iovec local = {.iov_base = copy};
  struct iovec remote[TARGET_MAX_SPANS];
  bool is_read = count <= TARGET_MAX_SPANS;
  for (size_t i = 0; is_read && i < count; i++) {
    remote[i] = (struct iovec){.iov_base = (void *)spans[i].address, .iov_len = spans[i].size};
    is_read = memory_file < 0 ||
              target_memory_read((char *)copy + local.iov_len, spans[i].address, spans[i].size);
    local.iov_len += spans[i].size;
  }
  return is_read && (memory_file >= 0 || kernel_call(SYS_process_vm_readv, target_pid, &local, 1,
                                                     remote, count, 0) == (long)local.iov_len);
}

/* A line reads "start-end permissions offset device inode path". */
static uintptr_t image_start(const char *line) {
  char *rest = NULL;
  uintptr_t start = strtoull(line, &rest, 16);
  const char *permissions = strchr(rest, ' ');
  if (permissions == NULL || strnlen(permissions, 6) < 6 || permissions[1] != 'r' ||
      permissions[4] != 'p') {
    return 0;
  }
  const char *path = strchr(permissions, '/');
  /* To read a device's memory can have effects. */
  bool is_file =
      path != NULL && (strncmp(path, "/dev/", 5) != 0 || strncmp(path, "/dev/shm/", 9) == 0);
  return is_file && strtoull(permissions + 5, NULL, 16) == 0 ? start : 0;
}

size_t target_memory_list_images(uintptr_t starts[TARGET_MAX_IMAGES]) {
  char path[PROC_PID_PATH_SIZE];
  proc_pid_path(target_pid, "maps", path);
  FILE *maps = fopen(path, "re");
  if (maps == NULL) {
    return 0;
  }
  char *line = NULL;
  size_t capacity = 0;
  size_t count = 0;
  while (count < TARGET_MAX_IMAGES && getline(&line, &capacity, maps) > 0) {
    starts[count] = image_start(line);
    count += starts[count] != 0;
  }
  free(line);
  (void)fclose(maps);
  return count;
}
