#include "profiler/aggregator/serving/server.h"

#include <stdlib.h>

#include "profiler/aggregator/serving/descriptor_room.h"
#include "profiler/system/spool.h"

enum {
  BACKLOG = 4096,
  /* A pipe holds some 500 small sends, and a process makes one at each tick. */
  TICKS_PER_BATCH = 80,
  MAX_BATCH_MS = 500,
  MS_PER_S = 1000,
  /* A prompt server writes again after this part of the time for which nothing has come. A kill
   * cuts no more than that off a wait. */
  QUIET_PER_BATCH = 16,
  /* A client that sends this much at once might fill its pipe within a batch. */
  FLOOD_BYTES = 96 * 1024,
  /* With more, reading them all after each rest would cost more than the rest saves. */
  MAX_RESTING_CLIENTS = 64,
  MAX_STRANGERS = 16,
  /* Where the kernel names a peer only with its first byte, the run's own processes are among
   * these. */
  MAX_UNCHECKED = 4096,
};

static void on_batch(uv_timer_t *timer);

void server_schedule_batch(struct server *server) {
  server->news_ms = uv_now(server->batch_timer.loop);
  if (!server->is_closed && (!uv_is_active((uv_handle_t *)&server->batch_timer) ||
                             uv_timer_get_due_in(&server->batch_timer) > server->batch_ms)) {
    (void)uv_timer_start(&server->batch_timer, on_batch, server->batch_ms, 0);
  }
}

static bool greet_once(struct server *server, bool is_urgent) {
  bool has_greeted = false;
  for (struct client *client = server->first; client != NULL; client = client->next) {
    if (client_greet(client, is_urgent)) {
      has_greeted = true;
      if (is_urgent) {
        break;
      }
    }
  }
  return has_greeted;
}

/* Each greeting may be the one that another client waits for. Returns whether there was any. */
static bool greet_all(struct server *server, bool is_urgent) {
  bool has_greeted = false;
  while (greet_once(server, false) || (is_urgent && greet_once(server, true))) {
    has_greeted = true;
  }
  return has_greeted;
}

/* Greets new clients in the order of connecting, which is that of a pid's programs. Clients that
 * wait for another are tried again only if a new one was greeted. */
static void greet_newcomers(struct server *server) {
  bool has_greeted = false;
  for (struct client *client = server->first; client != NULL; client = client->next) {
    if (client->state == CLIENT_NEW && client_greet(client, false)) {
      pausing_tell(&server->pausing, client);
      has_greeted = true;
    }
  }
  if (has_greeted) {
    (void)greet_all(server, false);
  }
}

static void on_input(struct connection *connection) {
  struct client *client = connection->owner;
  struct server *server = client->server;
  if (client->state == CLIENT_WAITING && client_greet(client, false)) {
    (void)greet_all(server, false);
  } else if (client->state != CLIENT_RECORDING) {
    greet_newcomers(server);
  } else if (client_read(client) < FLOOD_BYTES) {
    connection_pause(connection);
  }
  server_schedule_batch(server);
  server->on_served(server);
}

static void on_client_closed(struct connection *connection) {
  struct client *client = connection->owner;
  struct server *server = client->server;
  *(client->previous != NULL ? &client->previous->next : &server->first) = client->next;
  *(client->next != NULL ? &client->next->previous : &server->last) = client->previous;
  free(client);
}

static struct client *add_client(struct server *server) {
  struct client *client = malloc(sizeof(*client));
  if (client == NULL) {
    profile_writer_add_loss(server->catalog->writer, LOSS_OUT_OF_MEMORY, 0);
    return NULL;
  }
  *client = (struct client){
      .connection = {.owner = client, .on_input = on_input, .on_closed = on_client_closed},
      .session = {.processes = server->processes, .memory = server->memory, .waits = server->waits},
      .server = server,
      .previous = server->last,
  };
  connection_init(&client->connection, server->listener.loop);
  *(server->last != NULL ? &server->last->next : &server->first) = client;
  server->last = client;
  return client;
}

static bool is_stranger(const struct client *client) {
  return client->state == CLIENT_NEW && client->is_checked && !client->is_trusted;
}

/* The oldest strangers are closed, so that idle connections cannot lock out a process with the
 * token. */
static void limit_strangers(struct server *server) {
  unsigned stranger_count = 0;
  unsigned unchecked_count = 0;
  for (struct client *client = server->last; client != NULL; client = client->previous) {
    if (client->state != CLIENT_NEW || client->is_trusted) {
      continue;
    }
    bool is_excess =
        client->is_checked ? ++stranger_count > MAX_STRANGERS : ++unchecked_count > MAX_UNCHECKED;
    if (is_excess && !client_greet(client, false) && !client->is_trusted) {
      client_close(client, NULL);
    }
  }
}

static void welcome(struct server *server, struct client *client, bool is_open) {
  if (!is_open) {
    client_close(client, NULL);
    return;
  }
  client_check_peer(client);
  if (!client->is_trusted) {
    limit_strangers(server);
  }
  descriptor_room_make(server->first, client, server->hangups);
}

void server_note_request(struct server *server) {
  server->storm = (struct fork_storm){
      .since_ms = uv_now(server->batch_timer.loop),
      .process_count = server->catalog->writer->counts[RECORD_PROCESS],
  };
}

/* Brief processes come and go during the rest, and each is then read in one piece. */
static void rest_in_storm(struct server *server) {
  if (fork_storm_take_rest(&server->storm, uv_now(server->batch_timer.loop),
                           server->catalog->writer->counts[RECORD_PROCESS]) &&
      server_count_processes(server) <= MAX_RESTING_CLIENTS) {
    uv_sleep(FORK_STORM_REST_MS);
    (void)server_drain(server, false);
  }
}

static void on_connection(uv_stream_t *listener, int status) {
  struct server *server = listener->data;
  if (status != 0) {
    return;
  }
  struct client *client = add_client(server);
  if (client != NULL) {
    welcome(server, client,
            connection_accept(&client->connection, &server->listener, server->hangups));
  }
  rest_in_storm(server);
  greet_newcomers(server);
  server_schedule_batch(server);
  server->on_served(server);
}

static void accept_waiting(struct server *server) {
  for (unsigned count = 0; count < BACKLOG && !server->is_closed; count++) {
    run_pipe_t handle = pipe_server_accept(RUN_PIPE_LISTENER_DESCRIPTOR);
    if (handle == RUN_PIPE_FAILED) {
      return;
    }
    struct client *client = add_client(server);
    if (client == NULL) {
      run_pipe_close(handle);
      return;
    }
    welcome(server, client, connection_adopt(&client->connection, handle, server->hangups));
  }
}

static void read_batch(struct client *client) {
  size_t size = client->connection.is_listening ? 0 : client_read(client);
  if (client->state != CLIENT_RECORDING) {
    return;
  }
  connection_offer_spool(&client->connection);
  program_write(&client->session.process->program, size == 0);
  if (size == 0 || size >= FLOOD_BYTES) {
    connection_listen(&client->connection);
  }
}

static bool needs_batch(const struct client *client) {
  return is_stranger(client) || client->state == CLIENT_WAITING ||
         (client->state == CLIENT_RECORDING && !client->connection.is_listening);
}

/* Returns whether any had something. */
static bool read_spools(struct server *server, bool slows_down) {
  bool has_read = false;
  for (struct client *client = server->first; client != NULL; client = client->next) {
    struct connection *connection = &client->connection;
    if (slows_down && connection->spool != NULL) {
      connection->spool->wants_send = true;
    }
    if (connection_fetch_spooled(connection) > 0) {
      (void)client_read(client);
      has_read = true;
    }
  }
  return has_read;
}

static void on_batch(uv_timer_t *timer) {
  struct server *server = timer->data;
  struct profile_writer *writer = server->catalog->writer;
  uint64_t quiet_batch_ms = (uv_now(timer->loop) - server->news_ms) / QUIET_PER_BATCH;
  bool has_spooled = server->is_prompt && read_spools(server, quiet_batch_ms > server->batch_ms);
  /* Reading comes before greeting, since `child` records name the parents of waiting clients. */
  for (struct client *client = server->first; client != NULL; client = client->next) {
    read_batch(client);
    pausing_tell(&server->pausing, client);
  }
  bool is_needed = greet_all(server, false) || has_spooled;
  for (struct client *client = server->first; client != NULL; client = client->next) {
    is_needed = is_needed || needs_batch(client);
  }
  bool is_quiet = server->is_prompt && !is_needed && writer->pending_size == 0;
  if (writer->pending_size > 0 || server->is_prompt) {
    profile_writer_flush(writer);
  }
  if (is_needed) {
    server_schedule_batch(server);
  } else if (server->is_prompt) {
    uint64_t wait_ms = quiet_batch_ms > server->batch_ms ? quiet_batch_ms : server->batch_ms;
    (void)uv_timer_start(timer, on_batch, wait_ms < MAX_BATCH_MS ? wait_ms : MAX_BATCH_MS, 0);
  }
  if (!is_quiet) {
    server->on_served(server);
  }
}

bool server_start(struct server *server, uv_loop_t *loop, uint64_t rate_hz) {
  uint64_t ticks = server->is_prompt ? 1 : TICKS_PER_BATCH;
  uint64_t batch_ms = rate_hz > 0 ? ticks * MS_PER_S / rate_hz : MAX_BATCH_MS;
  server->batch_ms = batch_ms < MAX_BATCH_MS ? batch_ms : MAX_BATCH_MS;
  (void)uv_timer_init(loop, &server->batch_timer);
  (void)uv_pipe_init(loop, &server->listener, 0);
  server->batch_timer.data = server;
  server->listener.data = server;
  server->hangups = hangup_watch_open(loop, connection_on_hangup);
  return pipe_server_listen(&server->listener, BACKLOG, on_connection);
}

static bool read_all(struct server *server) {
  bool has_read = false;
  for (struct client *client = server->first; client != NULL; client = client->next) {
    has_read = client_catch_up(client) > 0 || has_read;
  }
  return has_read;
}

bool server_drain(struct server *server, bool is_urgent) {
  const uint32_t *counts = server->catalog->writer->counts;
  uint32_t process_count = counts[RECORD_PROCESS];
  accept_waiting(server);
  bool has_read = read_all(server);
  if (greet_all(server, is_urgent) || has_read || server->catalog->writer->pending_size > 0) {
    server_schedule_batch(server);
  }
  return has_read || counts[RECORD_PROCESS] != process_count;
}

void server_write(struct server *server) {
  for (struct client *client = server->first; client != NULL; client = client->next) {
    if (client->state == CLIENT_RECORDING) {
      program_write(&client->session.process->program, true);
    }
  }
}

bool server_has_processes(const struct server *server) {
  for (const struct client *client = server->first; client != NULL; client = client->next) {
    if (client->state == CLIENT_RECORDING &&
        !program_has_exited(&client->session.process->program)) {
      return true;
    }
  }
  return false;
}

unsigned server_count_processes(const struct server *server) {
  unsigned count = 0;
  for (const struct client *client = server->first; client != NULL; client = client->next) {
    count += client->state == CLIENT_RECORDING;
  }
  return count;
}

static bool has_sampler(const struct client *client) {
  return client->has_sampler_thread && client->state != CLIENT_CLOSED;
}

bool server_has_samplers(const struct server *server) {
  const struct client *client = server->first;
  while (client != NULL && !has_sampler(client)) {
    client = client->next;
  }
  return client != NULL;
}

bool server_dismiss_samplers(struct server *server) {
  for (struct client *client = server->first; client != NULL; client = client->next) {
    if (has_sampler(client)) {
      connection_shut(&client->connection);
    }
  }
  return server_has_samplers(server);
}

struct client *server_find(const struct server *server, enum client_state state) {
  struct client *client = server->first;
  while (client != NULL && client->state != state) {
    client = client->next;
  }
  return client;
}

void server_close_processes(struct server *server) {
  for (struct client *client = server->first; client != NULL; client = client->next) {
    if (client->state == CLIENT_WAITING || client->state == CLIENT_RECORDING) {
      client_close(client, NULL);
    }
  }
}

void server_close(struct server *server) {
  server->is_closed = true;
  pipe_server_close(&server->listener);
  uv_close((uv_handle_t *)&server->batch_timer, NULL);
  for (struct client *client = server->first; client != NULL; client = client->next) {
    if (client->state != CLIENT_ASKING && client->state != CLIENT_HELD) {
      client_close(client, NULL);
    }
    connection_unwatch(&client->connection);
  }
  hangup_watch_close(server->hangups);
  server->hangups = NULL;
}
