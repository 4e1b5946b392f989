/* A named pipe that only its owner can open. So the user at both ends is always the owner. */
#include "profiler/system/run_pipe.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "profiler/system/clock.h"
#include "profiler/system/windows/named_pipe.h"
#include "profiler/system/windows/native_api.h"
#include "profiler/system/windows/private_access.h"

#define PIPE_FOLDER "\\\\.\\pipe\\"

enum {
  NAME_SIZE = sizeof(PIPE_FOLDER) + RUN_PIPE_ADDRESS_SIZE,
  BUFFER_BYTES = 512 * 1024,
  /* A write that does not wait moves all of its bytes or none. */
  MAX_SEND_BYTES = 64 * 1024,
  /* There is no queue of connections: a client waits until the aggregator has a free instance. */
  INSTANCE_WAIT_MS = 3000,
  POLL_MS = 1,
};

void run_pipe_address(const struct process_info *root, char address[RUN_PIPE_ADDRESS_SIZE]) {
  (void)snprintf(address, RUN_PIPE_ADDRESS_SIZE, RUN_PIPE_ADDRESS_PREFIX "%u-%" PRIu64, root->pid,
                 root->birth);
}

/* An address may come from a profile, and must not lead out of the folder of pipes. */
static bool make_name(const char *address, char name[NAME_SIZE]) {
  size_t prefix_length = strlen(RUN_PIPE_ADDRESS_PREFIX);
  if (strlen(address) >= RUN_PIPE_ADDRESS_SIZE ||
      strncmp(address, RUN_PIPE_ADDRESS_PREFIX, prefix_length) != 0 ||
      address[prefix_length + strspn(address + prefix_length, "0123456789abcdef-")] != '\0') {
    errno = EINVAL;
    return false;
  }
  (void)snprintf(name, NAME_SIZE, PIPE_FOLDER "%s", address);
  return true;
}

static run_pipe_t create_instance(const char *address, DWORD flags) {
  char name[NAME_SIZE];
  struct private_access access;
  if (!make_name(address, name)) {
    return RUN_PIPE_FAILED;
  }
  HANDLE pipe = INVALID_HANDLE_VALUE;
  if (private_access_init(&access)) {
    pipe = CreateNamedPipeA(name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
                            PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES,
                            BUFFER_BYTES, BUFFER_BYTES, 0, &access.attributes);
  }
  if (pipe == INVALID_HANDLE_VALUE) {
    errno = native_errno();
    return errno == EACCES ? RUN_PIPE_BUSY : RUN_PIPE_FAILED;
  }
  return (run_pipe_t)pipe;
}

run_pipe_t run_pipe_listen(const char *address) {
  return create_instance(address, FILE_FLAG_FIRST_PIPE_INSTANCE);
}

run_pipe_t named_pipe_add_instance(const char *address) {
  return create_instance(address, 0);
}

static run_pipe_t try_to_connect(const char *name) {
  /* These flags let the server learn who the client is, but not impersonate it. */
  HANDLE pipe = CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING,
                            SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, NULL);
  if (pipe == INVALID_HANDLE_VALUE) {
    return GetLastError() == ERROR_PIPE_BUSY ? RUN_PIPE_BUSY : RUN_PIPE_FAILED;
  }
  DWORD mode = PIPE_READMODE_BYTE | PIPE_NOWAIT;
  if (!SetNamedPipeHandleState(pipe, &mode, NULL, NULL)) {
    CloseHandle(pipe);
    return RUN_PIPE_FAILED;
  }
  return (run_pipe_t)pipe;
}

run_pipe_t run_pipe_connect(const char *address, bool may_wait) {
  char name[NAME_SIZE];
  if (!make_name(address, name)) {
    return RUN_PIPE_FAILED;
  }
  uint64_t deadline_us = clock_monotonic_us() + (uint64_t)INSTANCE_WAIT_MS * US_PER_MS;
  run_pipe_t pipe = try_to_connect(name);
  while (may_wait && pipe == RUN_PIPE_BUSY && clock_monotonic_us() < deadline_us) {
    if (!WaitNamedPipeA(name, INSTANCE_WAIT_MS)) {
      Sleep(POLL_MS);
    }
    pipe = try_to_connect(name);
  }
  return pipe;
}

enum run_pipe_peer_status run_pipe_peer(run_pipe_t pipe, struct run_pipe_peer *peer) {
  DWORD flags = 0;
  ULONG pid = 0;
  if (!GetNamedPipeInfo((HANDLE)pipe, &flags, NULL, NULL, NULL)) {
    return RUN_PIPE_PEER_UNKNOWN;
  }
  if ((flags & PIPE_SERVER_END) != 0) {
    (void)GetNamedPipeClientProcessId((HANDLE)pipe, &pid);
  } else {
    (void)GetNamedPipeServerProcessId((HANDLE)pipe, &pid);
  }
  *peer = (struct run_pipe_peer){.pid = pid, .user = private_access_owner((HANDLE)pipe)};
  return peer->user != 0 ? RUN_PIPE_PEER_KNOWN : RUN_PIPE_PEER_UNKNOWN;
}

uint32_t run_pipe_own_user(void) {
  return private_access_own_user();
}

intptr_t run_pipe_send(run_pipe_t pipe, const char *data, size_t size) {
  DWORD sent = 0;
  if (!WriteFile((HANDLE)pipe, data, size < MAX_SEND_BYTES ? (DWORD)size : MAX_SEND_BYTES, &sent,
                 NULL)) {
    return RUN_PIPE_FAILED;
  }
  return sent > 0 ? (intptr_t)sent : RUN_PIPE_BUSY;
}

static intptr_t count_waiting_bytes(run_pipe_t pipe) {
  DWORD size = 0;
  if (!PeekNamedPipe((HANDLE)pipe, NULL, 0, NULL, &size, NULL)) {
    return RUN_PIPE_FAILED;
  }
  return size > 0 ? (intptr_t)size : RUN_PIPE_BUSY;
}

intptr_t run_pipe_receive(run_pipe_t pipe, char *buffer, size_t capacity) {
  intptr_t waiting = count_waiting_bytes(pipe);
  HANDLE done = waiting > 0 ? CreateEventW(NULL, TRUE, FALSE, NULL) : NULL;
  if (done == NULL) {
    return waiting > 0 ? RUN_PIPE_FAILED : waiting;
  }
  /* The low bit keeps this read from the completion port, if libuv has given the pipe one. */
  OVERLAPPED read = {.hEvent = (HANDLE)((uintptr_t)done | 1)};
  DWORD size = (DWORD)((size_t)waiting < capacity ? (size_t)waiting : capacity);
  bool is_read =
      (ReadFile((HANDLE)pipe, buffer, size, NULL, &read) || GetLastError() == ERROR_IO_PENDING) &&
      GetOverlappedResult((HANDLE)pipe, &read, &size, TRUE);
  CloseHandle(done);
  return is_read && size > 0 ? (intptr_t)size : RUN_PIPE_FAILED;
}

/* Such a pipe cannot be waited on, so this polls. Only a send can tell whether there is room for
 * one. */
bool run_pipe_wait(run_pipe_t pipe, bool to_send, uint64_t timeout_us) {
  uint64_t deadline_us = clock_monotonic_us() + timeout_us;
  while (to_send || count_waiting_bytes(pipe) == RUN_PIPE_BUSY) {
    Sleep(POLL_MS);
    if (to_send || clock_monotonic_us() >= deadline_us) {
      return to_send;
    }
  }
  return true;
}

void run_pipe_shut(run_pipe_t pipe) {
  (void)pipe;
}

bool run_pipe_is_shut_by_peer(run_pipe_t pipe) {
  (void)pipe;
  return false;
}

void run_pipe_close(run_pipe_t pipe) {
  CloseHandle((HANDLE)pipe);
}
