#include "profiler/aggregator/serving/connection.h"

#include <stdlib.h>

#include "profiler/aggregator/system/root_console.h"
#include "profiler/containers/array.h"
#include "profiler/format/record_encoder.h"
#include "profiler/system/clock.h"
#include "profiler/system/spool.h"

enum {
  READ_SIZE_BYTES = 8 * 1024,
  KEPT_CAPACITY_BYTES = 2 * READ_SIZE_BYTES,
};

void connection_init(struct connection *connection, uv_loop_t *loop) {
  (void)uv_pipe_init(loop, &connection->pipe, 0);
  connection->pipe.data = connection;
  connection->write.data = connection;
}

/* A system call on a connection's pipe, which runs on its shelf if it has one. */
struct pipe_call {
  struct connection *connection;
  uv_buf_t bytes;
  intptr_t result;
};

static void learn_peer(struct connection *connection) {
  connection->peer_status = run_pipe_peer(connection->handle, &connection->peer);
}

static bool start(struct connection *connection, struct hangup_watch *hangups) {
  uv_os_fd_t handle;
  if (uv_fileno((uv_handle_t *)&connection->pipe, &handle) != 0) {
    return false;
  }
  connection->handle = (run_pipe_t)handle;
  connection->open_us = clock_monotonic_us();
  learn_peer(connection);
  if (hangup_watch_add(hangups, connection->handle, connection)) {
    connection->hangups = hangups;
  }
  connection_listen(connection);
  return connection->is_listening;
}

bool connection_accept(struct connection *connection, uv_pipe_t *listener,
                       struct hangup_watch *hangups) {
  return pipe_server_take(listener, &connection->pipe) && start(connection, hangups);
}

bool connection_adopt(struct connection *connection, run_pipe_t handle,
                      struct hangup_watch *hangups) {
  return pipe_server_open(&connection->pipe, handle) && start(connection, hangups);
}

size_t connection_unread_bytes(const struct connection *connection) {
  return connection->input_end - connection->input_start;
}

/* Room after the unread input. Empty if memory ran out. */
static uv_buf_t make_room(struct connection *connection) {
  size_t size = connection_unread_bytes(connection);
  if (size == 0 && connection->input_capacity > KEPT_CAPACITY_BYTES) {
    free(connection->input);
    connection->input = NULL;
    connection->input_capacity = 0;
  } else if (connection->input_start > 0) {
    memmove(connection->input, connection->input + connection->input_start, size);
  }
  connection->input_start = 0;
  connection->input_end = size;
  if (!array_reserve(&connection->input, &connection->input_capacity, size + READ_SIZE_BYTES, 1)) {
    connection->lacks_memory = true;
    return uv_buf_init(NULL, 0);
  }
  return uv_buf_init(connection->input + size, (unsigned)(connection->input_capacity - size));
}

static void note_received(struct connection *connection, size_t size) {
  connection->input_end += size;
  connection->received_size += size;
}

/* Of `size` new bytes from the pipe, drops those that the spool gave. Returns how many are left. */
static size_t drop_repeated(struct connection *connection, char *bytes, size_t size) {
  size_t repeated_size = connection->ahead_size < size ? connection->ahead_size : size;
  if (repeated_size > 0) {
    connection->ahead_size -= repeated_size;
    memmove(bytes, bytes + repeated_size, size - repeated_size);
  }
  return size - repeated_size;
}

static void shut(void *context) {
  const struct connection *connection = context;
  run_pipe_shut(connection->handle);
}

void connection_shut(struct connection *connection) {
  pipe_shelf_call(connection->shelf, shut, connection);
}

static void offer_spool(void *context) {
  struct connection *connection = context;
  bool has_slot = connection->is_roots && connection->shelf == NULL;
  connection->spool =
      spool_offer(connection->handle, has_slot ? root_console_slot() : RUN_PIPE_FAILED);
}

void connection_offer_spool(struct connection *connection) {
  if (!connection->has_offered_spool && !connection->has_ended) {
    connection->has_offered_spool = true;
    pipe_shelf_call(connection->shelf, offer_spool, connection);
  }
}

size_t connection_fetch_spooled(struct connection *connection) {
  if (connection->spool == NULL || connection->has_ended) {
    return 0;
  }
  char bytes[SPOOL_CAPACITY_BYTES];
  size_t size = spool_read(connection->spool, connection->received_size, bytes);
  if (size == 0 || !array_reserve(&connection->input, &connection->input_capacity,
                                  connection->input_end + size, 1)) {
    return 0;
  }
  memcpy(connection->input + connection->input_end, bytes, size);
  note_received(connection, size);
  connection->ahead_size += size;
  return size;
}

static void note_end(struct connection *connection) {
  (void)connection_fetch_spooled(connection);
  bool is_fresh = connection->is_listening || connection->hangups != NULL;
  if (is_fresh && !connection->has_ended) {
    connection->open_us = clock_monotonic_us();
  }
  connection->has_ended = true;
  connection_pause(connection);
}

/* libuv gets no room, and so only tells that there is input. On Windows it would count the bytes
 * first, and then block on those that the owner has fetched meanwhile. */
static void on_allocate(uv_handle_t *handle, size_t suggested_size, uv_buf_t *room) {
  (void)handle;
  (void)suggested_size;
  *room = uv_buf_init(NULL, 0);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *room) {
  (void)room;
  struct connection *connection = stream->data;
  if (size == UV_ENOBUFS) {
    (void)connection_fetch(connection);
  } else if (size < 0) {
    note_end(connection);
  }
  connection->on_input(connection);
}

void connection_on_hangup(void *context) {
  struct connection *connection = context;
  connection->on_input(connection);
}

static void unwatch(void *context) {
  const struct connection *connection = context;
  hangup_watch_remove(connection->hangups, connection->handle);
}

void connection_unwatch(struct connection *connection) {
  if (connection->hangups != NULL) {
    pipe_shelf_call(connection->shelf, unwatch, connection);
    connection->hangups = NULL;
  }
}

static void update_watch(void *context) {
  const struct connection *connection = context;
  hangup_watch_listen(connection->hangups, connection->handle, context, connection->is_listening);
}

static void set_listening(struct connection *connection, bool is_wanted) {
  uv_stream_t *stream = (uv_stream_t *)&connection->pipe;
  if (connection->is_listening == is_wanted) {
    return;
  }
  connection->is_listening = is_wanted;
  if (connection->shelf != NULL) {
    pipe_shelf_call(connection->shelf, update_watch, connection);
  } else if (is_wanted) {
    connection->is_listening = uv_read_start(stream, on_allocate, on_read) == 0;
  } else {
    (void)uv_read_stop(stream);
  }
}

void connection_listen(struct connection *connection) {
  set_listening(connection, !connection->has_ended);
}

void connection_pause(struct connection *connection) {
  set_listening(connection, false);
}

static void receive(void *context) {
  struct pipe_call *call = context;
  struct connection *connection = call->connection;
  if (connection->peer_status == RUN_PIPE_PEER_SILENT) {
    learn_peer(connection);
  }
  call->result = connection->peer_status == RUN_PIPE_PEER_SILENT
                     ? RUN_PIPE_BUSY
                     : run_pipe_receive(connection->handle, call->bytes.base, call->bytes.len);
}

size_t connection_fetch(struct connection *connection) {
  if (connection->has_ended) {
    return 0;
  }
  uv_buf_t room = make_room(connection);
  struct pipe_call call = {.connection = connection, .bytes = room, .result = RUN_PIPE_FAILED};
  if (room.len > 0) {
    pipe_shelf_call(connection->shelf, receive, &call);
  }
  intptr_t size = call.result;
  if (size == RUN_PIPE_BUSY) {
    connection->open_us = clock_monotonic_us();
    return 0;
  }
  if (size == RUN_PIPE_FAILED) {
    note_end(connection);
    return 0;
  }
  note_received(connection, drop_repeated(connection, room.base, (size_t)size));
  return (size_t)size;
}

bool connection_is_cut_short(const struct connection *connection) {
  bool had_more =
      connection->spool != NULL && connection->spool->stream_size > connection->received_size;
  return connection->has_ended && (had_more || connection_unread_bytes(connection) > 0);
}

enum record_status connection_peek(const struct connection *connection,
                                   struct decoded_record *decoded) {
  size_t size = connection_unread_bytes(connection);
  return size > 0 ? record_decode(connection->input + connection->input_start, size, decoded)
                  : RECORD_INCOMPLETE;
}

void connection_consume(struct connection *connection, const struct decoded_record *decoded) {
  connection->input_start += decoded->size_bytes;
}

static void on_closed(uv_handle_t *handle) {
  struct connection *connection = handle->data;
  if (!connection->is_closed) { /* It was shelved, and needs a handle to close in the end. */
    connection_init(connection, handle->loop);
    return;
  }
  free(connection->input);
  free(connection->output);
  spool_release(connection->spool);
  connection->on_closed(connection);
}

void connection_shelve(struct connection *connection, struct pipe_shelf *shelf) {
  uv_close((uv_handle_t *)&connection->pipe, on_closed);
  connection->shelf = shelf;
  pipe_shelf_call(shelf, update_watch, connection);
}

static void on_written(uv_write_t *write, int status) {
  (void)status;
  struct connection *connection = write->data;
  uv_close((uv_handle_t *)&connection->pipe, on_closed);
}

static void send_at_once(void *context) {
  struct pipe_call *call = context;
  call->result = run_pipe_send(call->connection->handle, call->bytes.base, call->bytes.len);
}

/* True if `on_written` is to come. */
static bool start_writing(struct connection *connection, const struct record *record) {
  size_t size = record_encode(record, NULL, 0);
  connection->output = malloc(size);
  if (connection->output == NULL) {
    return false;
  }
  (void)record_encode(record, connection->output, size);
  uv_buf_t bytes = uv_buf_init(connection->output, (unsigned)size);
  if (connection->shelf != NULL) { /* A socket that nothing was sent to has room for any reply. */
    pipe_shelf_call(connection->shelf, send_at_once,
                    &(struct pipe_call){.connection = connection, .bytes = bytes});
    return false;
  }
  return uv_write(&connection->write, (uv_stream_t *)&connection->pipe, &bytes, 1, on_written) == 0;
}

void connection_close(struct connection *connection, const struct record *last_record) {
  connection_pause(connection);
  connection_unwatch(connection);
  connection->has_ended = true;
  connection->is_closed = true;
  bool is_writing = last_record != NULL && start_writing(connection, last_record);
  if (connection->shelf != NULL) {
    pipe_shelf_close_pipe(connection->shelf, connection->handle);
    connection->shelf = NULL;
  }
  if (!is_writing && !uv_is_closing((uv_handle_t *)&connection->pipe)) {
    uv_close((uv_handle_t *)&connection->pipe, on_closed);
  }
}
