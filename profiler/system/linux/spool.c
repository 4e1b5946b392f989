#include "profiler/system/spool.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* A descriptor travels with one byte. */
struct parcel {
  char byte;
  struct iovec data;
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
  struct msghdr message;
};

static void parcel_init(struct parcel *parcel) {
  *parcel = (struct parcel){
      .data = {.iov_base = &parcel->byte, .iov_len = 1},
      .message = {.msg_iov = &parcel->data,
                  .msg_iovlen = 1,
                  .msg_control = parcel->control,
                  .msg_controllen = sizeof(parcel->control)},
  };
}

intptr_t spool_offer(run_pipe_t pipe) {
  int memory = memfd_create("profpython", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (memory < 0) {
    return SPOOL_NONE;
  }
  struct parcel parcel;
  parcel_init(&parcel);
  struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(sizeof(memory));
  memcpy(CMSG_DATA(header), &memory, sizeof(memory));
  if (ftruncate(memory, sizeof(struct spool)) != 0 ||
      fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0 ||
      sendmsg((int)pipe, &parcel.message, MSG_NOSIGNAL | MSG_DONTWAIT) != 1) {
    close(memory);
    return SPOOL_NONE;
  }
  return memory;
}

size_t spool_recover(intptr_t handle, uint64_t received_size, char *buffer, size_t capacity) {
  struct spool copy;
  if (pread((int)handle, &copy, sizeof(copy), 0) != (ssize_t)sizeof(copy) ||
      copy.size > sizeof(copy.bytes) || copy.offset > received_size ||
      received_size - copy.offset >= copy.size) {
    return 0;
  }
  size_t start = received_size - copy.offset;
  size_t size = copy.size - start < capacity ? copy.size - start : capacity;
  memcpy(buffer, copy.bytes + start, size);
  return size;
}

void spool_close(intptr_t handle) {
  if (handle != SPOOL_NONE) {
    close((int)handle);
  }
}

struct spool *spool_accept(run_pipe_t pipe) {
  struct parcel parcel;
  parcel_init(&parcel);
  bool has_come = recvmsg((int)pipe, &parcel.message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) == 1;
  const struct cmsghdr *header = has_come ? CMSG_FIRSTHDR(&parcel.message) : NULL;
  if (header == NULL || header->cmsg_type != SCM_RIGHTS) {
    return NULL;
  }
  int memory;
  memcpy(&memory, CMSG_DATA(header), sizeof(memory));
  void *spool = mmap(NULL, sizeof(struct spool), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  close(memory);
  if (spool == MAP_FAILED) {
    return NULL;
  }
  (void)madvise(spool, sizeof(struct spool), MADV_DONTFORK);
  return spool;
}

void spool_release(struct spool *spool) {
  if (spool != NULL) {
    munmap(spool, sizeof(*spool));
  }
}
