/* The address is in the abstract namespace: it needs no folder, has no path to grow too long, and
 * goes with the aggregator, however that ends. It has no permissions either, so both ends check
 * who their peer is. */
#include "profiler/system/run_pipe.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"
#include "profiler/system/linux/proc_file.h"
#include "profiler/system/linux/proc_pid.h"

enum {
  BACKLOG = 4096,
  STATUS_START_SIZE = 256,
  SEND_BUFFER_BYTES = 1024 * 1024,
  OVERFLOW_USER = 65534, /* With pid 0, it stands for a sender that gave no credentials. */
};

/* Where the kernel says who a peer is. */
enum peer_source {
  PEER_SOURCE_UNTRIED,
  PEER_SOURCE_OPTION,
  PEER_SOURCE_MESSAGES,
};

static _Atomic enum peer_source peer_source;

static bool read_peer_option(int end, struct ucred *credentials) {
  socklen_t size = sizeof(*credentials);
  return getsockopt(end, SOL_SOCKET, SO_PEERCRED, credentials, &size) == 0;
}

/* gVisor answers SO_PEERCRED with the caller's own credentials, even if there is no peer. */
static void find_peer_source(int unconnected) {
  struct ucred credentials;
  if (peer_source == PEER_SOURCE_UNTRIED && unconnected >= 0) {
    bool is_wrong = read_peer_option(unconnected, &credentials) && credentials.pid != 0;
    peer_source = is_wrong ? PEER_SOURCE_MESSAGES : PEER_SOURCE_OPTION;
  }
}

/* From now on, credentials go with what is sent either way. */
static void pass_credentials(int end) {
  (void)setsockopt(end, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));
}

void run_pipe_address(const struct process_info *root, char address[RUN_PIPE_ADDRESS_SIZE]) {
  /* The pid namespace is part of the address: containers that share a network may have roots with
   * the same pid and start time. */
  (void)snprintf(address, RUN_PIPE_ADDRESS_SIZE, RUN_PIPE_ADDRESS_PREFIX "%" PRIx64 "-%u-%" PRIu64,
                 proc_file_namespace("/proc/self/ns/pid"), root->pid, root->birth);
}

static run_pipe_t open_end(const char *address, bool listens) {
  size_t length = strlen(address);
  if (length >= RUN_PIPE_ADDRESS_SIZE ||
      strncmp(address, RUN_PIPE_ADDRESS_PREFIX, strlen(RUN_PIPE_ADDRESS_PREFIX)) != 0) {
    errno = EINVAL;
    return RUN_PIPE_FAILED;
  }
  struct sockaddr_un name = {.sun_family = AF_UNIX};
  memcpy(name.sun_path + 1, address, length + 1);
  socklen_t name_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);

  int end = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (end < 0) {
    return RUN_PIPE_FAILED;
  }
  find_peer_source(end);
  if (peer_source == PEER_SOURCE_MESSAGES) {
    pass_credentials(end);
  }
  bool is_open = listens
                     ? bind(end, (struct sockaddr *)&name, name_size) == 0 && !listen(end, BACKLOG)
                     : connect(end, (struct sockaddr *)&name, name_size) == 0;
  if (!is_open) {
    int error = errno;
    close(end);
    errno = error;
    return error == EAGAIN || error == EADDRINUSE ? RUN_PIPE_BUSY : RUN_PIPE_FAILED;
  }
  /* The kernel counts most of a kilobyte for each send, however small. */
  int size = SEND_BUFFER_BYTES;
  (void)setsockopt(end, SOL_SOCKET, SO_SNDBUF, &size, sizeof(size));
  return end;
}

run_pipe_t run_pipe_listen(const char *address) {
  return open_end(address, true);
}

run_pipe_t run_pipe_connect(const char *address, bool may_wait) {
  (void)may_wait;
  return open_end(address, false);
}

/* gVisor names the thread that has sent. Returns 0 if that has ended. */
static uint32_t process_of_thread(uint32_t native_id) {
  char path[PROC_PID_PATH_SIZE];
  char text[STATUS_START_SIZE];
  proc_pid_path(native_id, "status", path);
  proc_file_read(path, text, sizeof(text));
  const char *pid = proc_status_field(text, "Tgid");
  return pid != NULL ? (uint32_t)strtoul(pid, NULL, 10) : 0;
}

static enum run_pipe_peer_status peek_at_sender(int end, struct run_pipe_peer *peer) {
  char byte;
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))];
  struct msghdr message = {.msg_iov = &(struct iovec){&byte, sizeof(byte)},
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = sizeof(control)};
  pass_credentials(end);
  ssize_t size = recvmsg(end, &message, MSG_PEEK | MSG_DONTWAIT);
  if (size < 0 && errno == EAGAIN) {
    return RUN_PIPE_PEER_SILENT;
  }
  const struct cmsghdr *header = size > 0 ? CMSG_FIRSTHDR(&message) : NULL;
  if (header == NULL || header->cmsg_type != SCM_CREDENTIALS) {
    return RUN_PIPE_PEER_UNKNOWN;
  }
  struct ucred sender;
  memcpy(&sender, CMSG_DATA(header), sizeof(sender));
  uint32_t pid = process_of_thread((uint32_t)sender.pid);
  *peer = (struct run_pipe_peer){.pid = pid, .user = sender.uid, .has_gone = pid == 0};
  return peer->has_gone && sender.uid == OVERFLOW_USER ? RUN_PIPE_PEER_UNKNOWN
                                                       : RUN_PIPE_PEER_KNOWN;
}

enum run_pipe_peer_status run_pipe_peer(run_pipe_t pipe, struct run_pipe_peer *peer) {
  if (peer_source == PEER_SOURCE_UNTRIED) { /* The aggregator opens no end of its own. */
    int unconnected = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    find_peer_source(unconnected);
    close(unconnected);
  }
  if (peer_source == PEER_SOURCE_MESSAGES) {
    return peek_at_sender((int)pipe, peer);
  }
  struct ucred credentials;
  if (peer_source != PEER_SOURCE_OPTION || !read_peer_option((int)pipe, &credentials)) {
    return RUN_PIPE_PEER_UNKNOWN;
  }
  *peer = (struct run_pipe_peer){.pid = (uint32_t)credentials.pid, .user = credentials.uid};
  return RUN_PIPE_PEER_KNOWN;
}

uint32_t run_pipe_own_user(void) {
  return geteuid();
}

static intptr_t transfer_result(ssize_t size) {
  if (size > 0) {
    return size;
  }
  bool is_busy = size < 0 && (errno == EAGAIN || errno == EINTR || errno == ENOBUFS);
  return is_busy ? RUN_PIPE_BUSY : RUN_PIPE_FAILED;
}

intptr_t run_pipe_send(run_pipe_t pipe, const char *data, size_t size) {
  return transfer_result(
      kernel_call(SYS_sendto, pipe, data, size, MSG_NOSIGNAL | MSG_DONTWAIT, NULL, 0L));
}

intptr_t run_pipe_receive(run_pipe_t pipe, char *buffer, size_t capacity) {
  return transfer_result(recv((int)pipe, buffer, capacity, MSG_DONTWAIT));
}

bool run_pipe_wait(run_pipe_t pipe, bool to_send, uint64_t timeout_us) {
  struct pollfd wanted = {.fd = (int)pipe, .events = to_send ? POLLOUT : POLLIN};
  return kernel_poll(&wanted, timeout_us) != 0;
}

void run_pipe_shut(run_pipe_t pipe) {
  (void)shutdown((int)pipe, SHUT_WR);
}

bool run_pipe_is_shut_by_peer(run_pipe_t pipe) {
  return kernel_poll(&(struct pollfd){.fd = (int)pipe, .events = POLLRDHUP}, 0) > 0;
}

void run_pipe_close(run_pipe_t pipe) {
  close((int)pipe);
}
