/* libuv's own listener would let every user open the pipe, and cannot hand over a connection
 * between two turns of the loop. So the instances wait here, and go to libuv once connected. */
#include "profiler/aggregator/system/pipe_server.h"

#include <io.h>
#include <wchar.h>

#include "profiler/system/windows/named_pipe.h"
#include "profiler/system/windows/wide_text.h"

enum {
  INSTANCE_COUNT = 32
};

struct instance {
  run_pipe_t pipe; /* Negative if it could not be made. */
  OVERLAPPED connecting;
  bool was_early; /* Its client came before it was asked to wait for one. */
};

static struct {
  char address[RUN_PIPE_ADDRESS_SIZE];
  /* Clients get the oldest free instance, so going round keeps the order of connecting. */
  struct instance instances[INSTANCE_COUNT];
  size_t oldest;
  HANDLE has_news;
  HANDLE registration;
  uv_async_t wake_up;
  uv_pipe_t *listener; /* NULL unless it listens. */
  uv_connection_cb on_connection;
} server;

static void await_client(struct instance *instance, run_pipe_t pipe) {
  *instance = (struct instance){.pipe = pipe, .connecting.hEvent = server.has_news};
  instance->was_early = pipe >= 0 && (ConnectNamedPipe((HANDLE)pipe, &instance->connecting) ||
                                      GetLastError() != ERROR_IO_PENDING);
  /* Starting to wait clears the event, and perhaps another instance's news with it. */
  (void)uv_async_send(&server.wake_up);
}

static struct instance *find_connected(void) {
  for (size_t i = 0; server.listener != NULL && i < INSTANCE_COUNT; i++) {
    struct instance *instance = &server.instances[(server.oldest + i) % INSTANCE_COUNT];
    if (instance->pipe >= 0 &&
        (instance->was_early || HasOverlappedIoCompleted(&instance->connecting))) {
      return instance;
    }
  }
  return NULL;
}

run_pipe_t pipe_server_accept(run_pipe_t listener) {
  (void)listener;
  struct instance *instance = find_connected();
  if (instance == NULL) {
    return RUN_PIPE_FAILED;
  }
  run_pipe_t pipe = instance->pipe;
  server.oldest = (size_t)(instance - server.instances) + 1;
  await_client(instance, named_pipe_add_instance(server.address));
  return pipe;
}

bool pipe_server_open(uv_pipe_t *stream, run_pipe_t pipe) {
  int descriptor = _open_osfhandle(pipe, 0);
  if (descriptor < 0) {
    run_pipe_close(pipe);
    return false;
  }
  bool is_open = uv_pipe_open(stream, descriptor) == 0;
  if (!is_open) {
    (void)_close(descriptor);
  }
  return is_open;
}

bool pipe_server_take(uv_pipe_t *listener, uv_pipe_t *stream) {
  (void)listener;
  run_pipe_t pipe = pipe_server_accept(RUN_PIPE_LISTENER_DESCRIPTOR);
  return pipe >= 0 && pipe_server_open(stream, pipe);
}

static void on_wake_up(uv_async_t *wake_up) {
  (void)wake_up;
  for (size_t i = 0; i < INSTANCE_COUNT && find_connected() != NULL; i++) {
    server.on_connection((uv_stream_t *)server.listener, 0);
  }
}

/* Runs in a thread of the system's pool. */
static void CALLBACK on_news(void *context, BOOLEAN has_timed_out) {
  (void)context;
  (void)has_timed_out;
  (void)uv_async_send(&server.wake_up);
}

static bool learn_address(HANDLE pipe) {
  union {
    FILE_NAME_INFO head;
    wchar_t room[2 * RUN_PIPE_ADDRESS_SIZE];
  } name = {.room = {0}};
  const wchar_t *path = name.room + offsetof(FILE_NAME_INFO, FileName) / sizeof(wchar_t);
  return GetFileInformationByHandleEx(pipe, FileNameInfo, &name, sizeof(name) - sizeof(wchar_t)) &&
         wide_text_to_utf8(server.address, sizeof(server.address), path + wcsspn(path, L"\\"));
}

bool pipe_server_listen(uv_pipe_t *listener, int backlog, uv_connection_cb on_connection) {
  (void)backlog;
  HANDLE inherited = uv_get_osfhandle(RUN_PIPE_LISTENER_DESCRIPTOR);
  HANDLE first = NULL;
  HANDLE self = GetCurrentProcess();
  server.has_news = CreateEventW(NULL, FALSE, FALSE, NULL);
  if (server.has_news == NULL || !learn_address(inherited) ||
      !DuplicateHandle(self, inherited, self, &first, 0, FALSE, DUPLICATE_SAME_ACCESS) ||
      _close(RUN_PIPE_LISTENER_DESCRIPTOR) != 0 ||
      uv_async_init(listener->loop, &server.wake_up, on_wake_up) != 0) {
    return false;
  }
  server.listener = listener;
  server.on_connection = on_connection;
  for (size_t i = 0; i < INSTANCE_COUNT; i++) {
    await_client(&server.instances[i],
                 i == 0 ? (run_pipe_t)first : named_pipe_add_instance(server.address));
  }
  return RegisterWaitForSingleObject(&server.registration, server.has_news, on_news, NULL, INFINITE,
                                     WT_EXECUTEINWAITTHREAD);
}

void pipe_server_close(uv_pipe_t *listener) {
  uv_close((uv_handle_t *)listener, NULL);
  if (server.listener == NULL) {
    return;
  }
  server.listener = NULL;
  if (server.registration != NULL) {
    (void)UnregisterWaitEx(server.registration, INVALID_HANDLE_VALUE);
  }
  for (size_t i = 0; i < INSTANCE_COUNT; i++) {
    if (server.instances[i].pipe >= 0) {
      run_pipe_close(server.instances[i].pipe);
    }
  }
  uv_close((uv_handle_t *)&server.wake_up, NULL);
}

/* Only a read tells that a pipe was closed, so the end of a paused one is found by its batch. */
struct hangup_watch *hangup_watch_open(uv_loop_t *loop, hangup_callback on_hangup) {
  (void)loop;
  (void)on_hangup;
  return NULL;
}

bool hangup_watch_add(struct hangup_watch *watch, run_pipe_t pipe, void *context) {
  (void)watch;
  (void)pipe;
  (void)context;
  return false;
}

void hangup_watch_remove(struct hangup_watch *watch, run_pipe_t pipe) {
  (void)watch;
  (void)pipe;
}

void hangup_watch_listen(struct hangup_watch *watch, run_pipe_t pipe, void *context,
                         bool wants_input) {
  (void)watch;
  (void)pipe;
  (void)context;
  (void)wants_input;
}

int hangup_watch_descriptor(const struct hangup_watch *watch) {
  (void)watch;
  return -1;
}

void hangup_watch_close(struct hangup_watch *watch) {
  (void)watch;
}
