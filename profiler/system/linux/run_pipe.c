/* The address is in the abstract namespace: it needs no folder, has no path to grow too long, and
 * goes with the aggregator, however that ends. It has no permissions either, so both ends check
 * who their peer is. */
#include "profiler/system/run_pipe.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"

enum {
  BACKLOG = 4096,
  SEND_BUFFER_BYTES = 1024 * 1024,
};

void run_pipe_address(const struct process_info *root, char address[RUN_PIPE_ADDRESS_SIZE]) {
  /* The pid namespace is part of the address: containers that share a network may have roots with
   * the same pid and start time. */
  struct stat pid_namespace = {0};
  (void)stat("/proc/self/ns/pid", &pid_namespace);
  (void)snprintf(address, RUN_PIPE_ADDRESS_SIZE, RUN_PIPE_ADDRESS_PREFIX "%jx-%u-%" PRIu64,
                 (uintmax_t)pid_namespace.st_ino, root->pid, root->birth);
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

bool run_pipe_peer(run_pipe_t pipe, struct run_pipe_peer *peer) {
  struct ucred credentials;
  socklen_t size = sizeof(credentials);
  if (getsockopt((int)pipe, SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0) {
    return false;
  }
  *peer = (struct run_pipe_peer){.pid = (uint32_t)credentials.pid, .user = credentials.uid};
  return true;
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
