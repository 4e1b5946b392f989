#include "profiler/aggregator/system/pipe_server.h"

#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

/* An epoll set of its own, since libuv allows one watcher for each descriptor. */
struct hangup_watch {
  uv_poll_t poll;
  int descriptor;
  hangup_callback on_hangup;
};

bool pipe_server_listen(uv_pipe_t *listener, int backlog, uv_connection_cb on_connection) {
  return uv_pipe_open(listener, RUN_PIPE_LISTENER_DESCRIPTOR) == 0 &&
         uv_listen((uv_stream_t *)listener, backlog, on_connection) == 0;
}

void pipe_server_close(uv_pipe_t *listener) {
  uv_close((uv_handle_t *)listener, NULL);
}

bool pipe_server_take(uv_pipe_t *listener, uv_pipe_t *stream) {
  return uv_accept((uv_stream_t *)listener, (uv_stream_t *)stream) == 0;
}

bool pipe_server_open(uv_pipe_t *stream, run_pipe_t pipe) {
  bool is_open = uv_pipe_open(stream, (uv_file)pipe) == 0;
  if (!is_open) {
    run_pipe_close(pipe);
  }
  return is_open;
}

run_pipe_t pipe_server_accept(run_pipe_t listener) {
  int pipe = accept4((int)listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
  return pipe >= 0 ? pipe : RUN_PIPE_FAILED;
}

/* One event a turn: a callback may remove any other pipe. */
static void on_ready(uv_poll_t *poll, int status, int events) {
  (void)status;
  (void)events;
  struct hangup_watch *watch = poll->data;
  struct epoll_event event;
  if (epoll_wait(watch->descriptor, &event, 1, 0) == 1) {
    watch->on_hangup(event.data.ptr);
  }
}

static void free_watch(struct hangup_watch *watch) {
  if (watch->descriptor >= 0) {
    close(watch->descriptor);
  }
  free(watch);
}

static void on_closed(uv_handle_t *handle) {
  free_watch(handle->data);
}

struct hangup_watch *hangup_watch_open(uv_loop_t *loop, hangup_callback on_hangup) {
  struct hangup_watch *watch = calloc(1, sizeof(*watch));
  if (watch == NULL) {
    return NULL;
  }
  watch->on_hangup = on_hangup;
  watch->descriptor = epoll_create1(EPOLL_CLOEXEC);
  if (watch->descriptor < 0 || uv_poll_init(loop, &watch->poll, watch->descriptor) != 0) {
    free_watch(watch);
    return NULL;
  }
  watch->poll.data = watch;
  if (uv_poll_start(&watch->poll, UV_READABLE, on_ready) != 0) {
    hangup_watch_close(watch);
    return NULL;
  }
  return watch;
}

bool hangup_watch_add(struct hangup_watch *watch, run_pipe_t pipe, void *context) {
  struct epoll_event event = {.events = EPOLLRDHUP | EPOLLONESHOT, .data.ptr = context};
  return watch != NULL && epoll_ctl(watch->descriptor, EPOLL_CTL_ADD, (int)pipe, &event) == 0;
}

void hangup_watch_remove(struct hangup_watch *watch, run_pipe_t pipe) {
  if (watch != NULL) {
    (void)epoll_ctl(watch->descriptor, EPOLL_CTL_DEL, (int)pipe, NULL);
  }
}

void hangup_watch_listen(struct hangup_watch *watch, run_pipe_t pipe, void *context,
                         bool wants_input) {
  struct epoll_event event = {.events = EPOLLRDHUP | (wants_input ? EPOLLIN : EPOLLONESHOT),
                              .data.ptr = context};
  if (watch != NULL) {
    (void)epoll_ctl(watch->descriptor, EPOLL_CTL_MOD, (int)pipe, &event);
  }
}

int hangup_watch_descriptor(const struct hangup_watch *watch) {
  return watch->descriptor;
}

void hangup_watch_close(struct hangup_watch *watch) {
  if (watch != NULL) {
    uv_close((uv_handle_t *)&watch->poll, on_closed);
  }
}
