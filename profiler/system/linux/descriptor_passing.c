#include "profiler/system/linux/descriptor_passing.h"

#include <string.h>
#include <sys/socket.h>

enum {
  MAX_SIZE_BYTES = DESCRIPTOR_PASSING_MAX_COUNT * sizeof(int)
};

/* Credentials may come with the descriptors. */
struct descriptor_message {
  char byte;
  struct iovec data;
  _Alignas(
      struct cmsghdr) char control[CMSG_SPACE(MAX_SIZE_BYTES) + CMSG_SPACE(sizeof(struct ucred))];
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

bool descriptor_passing_send(int socket, const int *descriptors, size_t count) {
  struct descriptor_message passed;
  descriptor_message_init(&passed);
  passed.message.msg_controllen = CMSG_SPACE(count * sizeof(int));
  struct cmsghdr *header = CMSG_FIRSTHDR(&passed.message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(count * sizeof(int));
  memcpy(CMSG_DATA(header), descriptors, count * sizeof(int));
  return sendmsg(socket, &passed.message, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

void descriptor_passing_receive(int socket, int descriptors[DESCRIPTOR_PASSING_MAX_COUNT]) {
  for (size_t i = 0; i < DESCRIPTOR_PASSING_MAX_COUNT; i++) {
    descriptors[i] = -1;
  }
  struct descriptor_message passed;
  descriptor_message_init(&passed);
  bool has_come = recvmsg(socket, &passed.message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) == 1;
  struct cmsghdr *header = has_come ? CMSG_FIRSTHDR(&passed.message) : NULL;
  while (header != NULL && header->cmsg_type != SCM_RIGHTS) {
    header = CMSG_NXTHDR(&passed.message, header);
  }
  if (header != NULL) {
    size_t size = header->cmsg_len - CMSG_LEN(0);
    memcpy(descriptors, CMSG_DATA(header), size < MAX_SIZE_BYTES ? size : MAX_SIZE_BYTES);
  }
}
