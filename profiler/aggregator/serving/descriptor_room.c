#include "profiler/aggregator/serving/descriptor_room.h"

#include <stdlib.h>

static bool holds_descriptor(const struct client *client) {
  return client->state != CLIENT_CLOSED && client->connection.shelf == NULL;
}

/* Only the watch can report input on a shelf. */
static bool can_be_shelved(const struct client *client) {
  return holds_descriptor(client) && client->connection.hangups != NULL;
}

static bool shelve_all(struct client *first, const struct hangup_watch *hangups) {
  size_t count = 0;
  for (const struct client *client = first; client != NULL; client = client->next) {
    count++;
  }
  run_pipe_t *pipes = calloc(count + 1, sizeof(*pipes));
  if (pipes == NULL) {
    return false;
  }
  count = 0;
  for (const struct client *client = first; client != NULL; client = client->next) {
    if (can_be_shelved(client)) {
      pipes[count++] = client->connection.handle;
    }
  }
  struct pipe_shelf *shelf = pipe_shelf_open(pipes, count, hangups);
  free(pipes);
  for (struct client *client = first; client != NULL; client = client->next) {
    if (shelf != NULL && can_be_shelved(client)) {
      connection_shelve(&client->connection, shelf);
    }
  }
  return shelf != NULL;
}

/* What it has sent so far is kept. A request is let be, as it ends soon. */
static void drop(struct client *client) {
  (void)client_greet(client, true);
  (void)client_catch_up(client);
  if (client->state == CLIENT_NEW || client->state == CLIENT_WAITING ||
      client->state == CLIENT_RECORDING) {
    if (client->is_trusted || !client->is_checked) {
      session_add_loss(&client->session, LOSS_DESCRIPTOR_LIMIT);
    }
    client_close(client, NULL);
  }
}

static bool is_in_the_way(const struct client *client) {
  return holds_descriptor(client) && pipe_shelf_is_needed(client->connection.handle);
}

void descriptor_room_make(struct client *first, const struct client *newest,
                          const struct hangup_watch *hangups) {
  if (!is_in_the_way(newest) || shelve_all(first, hangups)) {
    return;
  }
  for (struct client *client = first; client != newest; client = client->next) {
    if (is_in_the_way(client)) {
      drop(client);
    }
  }
}
