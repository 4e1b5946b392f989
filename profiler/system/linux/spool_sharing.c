#include "profiler/system/spool.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* A message that passes one descriptor. It must carry at least one byte of data too. Credentials
 * may come with it. */
struct descriptor_message {
  char byte;
  struct iovec data;
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int)) + CMSG_SPACE(sizeof(struct ucred))];
  struct msghdr message;
};

static void descriptor_message_init(struct descriptor_message *passed) {
  *passed = (struct descriptor_message){
      .data = {.iov_base = &passed->byte, .iov_len = 1},
      .message = {.msg_iov = &passed->data,
                  .msg_iovlen = 1,
                  .msg_control = passed->control,
                  .msg_controllen = sizeof(passed->control)},
  };
}

static struct spool *map(int memory) {
  void *spool = mmap(NULL, sizeof(struct spool), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  if (spool == MAP_FAILED) {
    return NULL;
  }
  (void)madvise(spool, sizeof(struct spool), MADV_DONTFORK);
  return spool;
}

static bool send_descriptor(run_pipe_t pipe, int descriptor) {
  struct descriptor_message passed;
  descriptor_message_init(&passed);
  passed.message.msg_controllen = CMSG_SPACE(sizeof(descriptor));
  struct cmsghdr *header = CMSG_FIRSTHDR(&passed.message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(sizeof(descriptor));
  memcpy(CMSG_DATA(header), &descriptor, sizeof(descriptor));
  return sendmsg((int)pipe, &passed.message, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

struct spool *spool_offer(run_pipe_t pipe) {
  int memory = memfd_create("profpython", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (memory < 0) {
    return NULL;
  }
  /* The memory is written once and its size sealed, since touching a page that was cut off, or
   * cannot be allocated, raises SIGBUS. */
  static struct spool empty;
  bool is_fixed = write(memory, &empty, sizeof(empty)) == (ssize_t)sizeof(empty) &&
                  fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
  struct spool *spool = is_fixed ? map(memory) : NULL;
  if (spool != NULL && !send_descriptor(pipe, memory)) {
    spool_release(spool);
    spool = NULL;
  }
  close(memory);
  return spool;
}

struct spool *spool_accept(run_pipe_t pipe) {
  struct descriptor_message passed;
  descriptor_message_init(&passed);
  bool has_come = recvmsg((int)pipe, &passed.message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) == 1;
  struct cmsghdr *header = has_come ? CMSG_FIRSTHDR(&passed.message) : NULL;
  while (header != NULL && header->cmsg_type != SCM_RIGHTS) {
    header = CMSG_NXTHDR(&passed.message, header);
  }
  if (header == NULL) {
    return NULL;
  }
  int memory;
  memcpy(&memory, CMSG_DATA(header), sizeof(memory));
  struct spool *spool = map(memory);
  close(memory);
  return spool;
}

void spool_release(struct spool *spool) {
  if (spool != NULL) {
    munmap(spool, sizeof(*spool));
  }
}
