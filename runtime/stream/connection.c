#include "runtime/stream/connection.h"

#include "profiler/system/clock.h"
#include "runtime/stream/run_link.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/wait_word.h"

enum {
  WAIT_STEP_US = 20 * US_PER_MS
};

void connection_prepare_next(struct connection *connection) {
  if (connection->state != CONNECTION_FAILED) {
    connection->next = run_link_connect(connection->settings, false);
    connection->has_next = connection->next >= 0;
  }
}

void connection_open(struct connection *connection) {
  if (connection->state != CONNECTION_WANTED) {
    return;
  }
  run_pipe_t pipe =
      connection->has_next ? connection->next : run_link_connect(connection->settings, false);
  connection->has_next = false;
  if (pipe >= 0) {
    hidden_descriptor_adopt(&connection->pipe, pipe);
    connection->state =
        hidden_descriptor_is_open(&connection->pipe) ? CONNECTION_OPEN : CONNECTION_FAILED;
  } else if (pipe == RUN_PIPE_FAILED) {
    connection->state = CONNECTION_FAILED;
  }
}

void connection_close(struct connection *connection) {
  hidden_descriptor_close(&connection->pipe);
  connection->state = CONNECTION_FAILED;
}

bool connection_was_lost(struct connection *connection) {
  if (connection->state != CONNECTION_OPEN || hidden_descriptor_is_open(&connection->pipe)) {
    return false;
  }
  connection->state = CONNECTION_WANTED;
  spool_release(connection->spool);
  connection->spool = NULL;
  return true;
}

void connection_fetch_spool(struct connection *connection) {
  if (connection->spool != NULL || connection->state != CONNECTION_OPEN) {
    return;
  }
  if (hidden_thread_has_own_descriptors()) {
    run_pipe_t slot = RUN_PIPE_FAILED;
    connection->spool = spool_accept(connection->pipe.handle, &slot);
    if (slot >= 0) {
      hidden_descriptor_close(&connection->console_slot);
      hidden_descriptor_adopt(&connection->console_slot, slot);
    }
  } else if (hidden_descriptor_is_open(&connection->pipe)) {
    char declined;
    (void)run_pipe_receive(connection->pipe.handle, &declined, sizeof(declined));
  }
}

bool connection_is_dismissed(const struct connection *connection) {
  return connection->state == CONNECTION_OPEN && hidden_descriptor_is_open(&connection->pipe) &&
         run_pipe_is_shut_by_peer(connection->pipe.handle);
}

void connection_recall_console(struct connection *connection) {
  connection_fetch_spool(connection);
  if (hidden_descriptor_is_open(&connection->console_slot)) {
    char byte;
    (void)run_pipe_receive(connection->console_slot.handle, &byte, sizeof(byte));
  }
}

void connection_send(struct connection *connection, struct outbox *outbox) {
  if (outbox->size == 0) {
    return;
  }
  connection_open(connection);
  intptr_t sent = RUN_PIPE_BUSY;
  if (connection->state == CONNECTION_OPEN && hidden_descriptor_is_open(&connection->pipe)) {
    sent = run_pipe_send(connection->pipe.handle, outbox->bytes, outbox->size);
  }
  if (sent == RUN_PIPE_FAILED && hidden_descriptor_is_open(&connection->pipe)) {
    connection_close(connection);
  }
  outbox_remove(outbox, sent > 0 ? (size_t)sent : 0);
  if (outbox->is_congested && connection->spool != NULL) {
    connection->spool->stream_size = outbox->offset + outbox->size;
  }
}

bool connection_wait(struct connection *connection) {
  if (connection->state == CONNECTION_FAILED || run_link_is_stopped(connection->settings)) {
    return false;
  }
  if (connection->state == CONNECTION_OPEN) {
    run_pipe_wait(connection->pipe.handle, true, WAIT_STEP_US);
  } else {
    atomic_uint never = 0;
    wait_word_wait(&never, 0, clock_monotonic_us() + WAIT_STEP_US);
  }
  return true;
}
