#include "runtime/system/hidden_descriptor.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"
#include "runtime/system/hidden_thread.h"

enum {
  MAX_SHARED = 4,
  /* Higher numbers would make the kernel grow the table. */
  NUMBER_CEILING = 1024,
};

static unsigned current_epoch = 1;
static struct hidden_descriptor shared[MAX_SHARED];

static int move_high(int descriptor) {
  struct rlimit limit = {0};
  (void)getrlimit(RLIMIT_NOFILE, &limit);
  int ceiling = limit.rlim_cur < NUMBER_CEILING ? (int)limit.rlim_cur : NUMBER_CEILING;
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, ceiling - MAX_SHARED);
  close(descriptor);
  return moved;
}

static uint64_t socket_inode(intptr_t handle) {
  struct stat status;
  /* A signal handler may come here, and libfaketime's fstat takes a lock. */
  bool is_socket = kernel_call(SYS_newfstatat, handle, "", &status, AT_EMPTY_PATH) == 0 &&
                   S_ISSOCK(status.st_mode);
  return is_socket ? status.st_ino : 0;
}

void hidden_descriptor_adopt(struct hidden_descriptor *descriptor, intptr_t handle) {
  *descriptor = (struct hidden_descriptor){.handle = handle, .epoch = current_epoch};
  if (hidden_thread_has_own_descriptors()) {
    return;
  }
  descriptor->handle = move_high((int)handle);
  descriptor->inode = socket_inode(descriptor->handle);
  if (descriptor->inode == 0) {
    descriptor->epoch = 0;
  }
  for (size_t i = 0; i < MAX_SHARED; i++) {
    if (!hidden_descriptor_is_open(&shared[i])) {
      shared[i] = *descriptor;
      break;
    }
  }
}

bool hidden_descriptor_is_open(const struct hidden_descriptor *descriptor) {
  return descriptor->epoch == current_epoch &&
         (descriptor->inode == 0 || socket_inode(descriptor->handle) == descriptor->inode);
}

void hidden_descriptor_close(struct hidden_descriptor *descriptor) {
  if (hidden_descriptor_is_open(descriptor)) {
    close((int)descriptor->handle);
  }
  descriptor->epoch = 0;
}

void hidden_descriptors_abandon(void) {
  for (size_t i = 0; i < MAX_SHARED; i++) {
    hidden_descriptor_close(&shared[i]);
  }
  current_epoch++;
}
