#include "profiler/aggregator/serving/connection.h"

#include <stdlib.h>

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

static bool start(struct connection *connection, struct hangup_watch *hangups) {
  uv_os_fd_t handle;
  if (uv_fileno((uv_handle_t *)&connection->pipe, &handle) != 0) {
    return false;
  }
  connection->handle = (run_pipe_t)handle;
  connection->open_us = clock_monotonic_us();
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

void connection_offer_spool(struct connection *connection) {
  if (!connection->has_offered_spool && !connection->has_ended) {
    connection->has_offered_spool = true;
    connection->spool = spool_offer(connection->handle);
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

void connection_unwatch(struct connection *connection) {
  hangup_watch_remove(connection->hangups, connection->handle);
  connection->hangups = NULL;
}

void connection_listen(struct connection *connection) {
  if (!connection->is_listening && !connection->has_ended) {
    connection->is_listening =
        uv_read_start((uv_stream_t *)&connection->pipe, on_allocate, on_read) == 0;
  }
}

void connection_pause(struct connection *connection) {
  if (connection->is_listening) {
    (void)uv_read_stop((uv_stream_t *)&connection->pipe);
    connection->is_listening = false;
  }
}

size_t connection_fetch(struct connection *connection) {
  if (connection->has_ended) {
    return 0;
  }
  uv_buf_t room = make_room(connection);
  intptr_t size =
      room.len > 0 ? run_pipe_receive(connection->handle, room.base, room.len) : RUN_PIPE_FAILED;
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
  free(connection->input);
  free(connection->output);
  spool_release(connection->spool);
  connection->on_closed(connection);
}

static void on_written(uv_write_t *write, int status) {
  (void)status;
  struct connection *connection = write->data;
  uv_close((uv_handle_t *)&connection->pipe, on_closed);
}

static bool start_writing(struct connection *connection, const struct record *record) {
  size_t size = record_encode(record, NULL, 0);
  connection->output = malloc(size);
  if (connection->output == NULL) {
    return false;
  }
  (void)record_encode(record, connection->output, size);
  uv_buf_t bytes = uv_buf_init(connection->output, (unsigned)size);
  return uv_write(&connection->write, (uv_stream_t *)&connection->pipe, &bytes, 1, on_written) == 0;
}

void connection_close(struct connection *connection, const struct record *last_record) {
  connection_pause(connection);
  connection_unwatch(connection);
  connection->has_ended = true;
  if (last_record == NULL || !start_writing(connection, last_record)) {
    uv_close((uv_handle_t *)&connection->pipe, on_closed);
  }
}
