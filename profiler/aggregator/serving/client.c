#include "profiler/aggregator/serving/client.h"

#include <errno.h>

#include "profiler/aggregator/processes/profiled.h"
#include "profiler/aggregator/serving/program_request.h"
#include "profiler/system/clock.h"
#include "profiler/system/run_pipe.h"

enum {
  TOKEN_WAIT_US = 5 * US_PER_S,
  /* More than a pipe holds, so one read empties it, yet a peer that never stops cannot keep the
   * others from being served. */
  MAX_READ_BYTES = 2 * RECORD_MAX_SIZE_BYTES,
};

void client_check_peer(struct client *client) {
  if (client->is_checked || client->connection.peer_status == RUN_PIPE_PEER_SILENT) {
    return;
  }
  client->is_checked = true;
  client->peer = client->connection.peer;
  client->is_trusted = client->connection.peer_status == RUN_PIPE_PEER_KNOWN &&
                       (client->peer.user == run_pipe_own_user() ||
                        process_source_includes(client->session.processes, client->peer.pid));
  client->deadline_us = clock_monotonic_us() + TOKEN_WAIT_US;
}

/* The time that this takes does not reveal where the two differ. */
static bool is_same_secret(struct record_bytes first, struct record_bytes second) {
  if (first.size != second.size) {
    return false;
  }
  unsigned difference = 0;
  for (size_t i = 0; i < first.size; i++) {
    difference |= (unsigned char)(first.data[i] ^ second.data[i]);
  }
  return difference == 0;
}

static bool admit_process(struct client *client, const struct record_hello *hello) {
  bool is_watched = hello->is_watched != 0;
  uint32_t pid = client->peer.has_gone || is_watched ? (uint32_t)hello->pid : client->peer.pid;
  /* Only the token allows a process to speak for another. */
  if (!((client->is_trusted && !is_watched) ||
        is_same_secret(hello->token, client->session.processes->token)) ||
      !session_admit(&client->session, hello, pid)) {
    return false;
  }
  client->is_trusted = true;
  client->has_sampler_thread = hello->has_given_up_thread == 0 && hello->is_supervisor == 0;
  if (hello->has_given_up_thread != 0) {
    profile_writer_add_loss(client->session.processes->table.catalog->writer, LOSS_THREAD_LIMIT, 0);
  }
  client->state = CLIENT_WAITING;
  return true;
}

static bool admit_request(struct client *client, const struct record *record) {
  if (!client->is_trusted || (record->type != RECORD_ASK && record->type != RECORD_FINISH &&
                              record->type != RECORD_FLUSH && record->type != RECORD_INTERPRETER &&
                              record->type != RECORD_MAKE_ROOM && record->type != RECORD_COUNT &&
                              !program_request_is_one(record->type))) {
    return false;
  }
  client->request = *record;
  client->state = CLIENT_ASKING;
  connection_pause(&client->connection);
  return true;
}

static void read_first_record(struct client *client) {
  client_check_peer(client);
  struct decoded_record decoded;
  enum record_status status = connection_peek(&client->connection, &decoded);
  if (status == RECORD_INCOMPLETE) {
    bool is_late =
        client->is_checked && !client->is_trusted && clock_monotonic_us() >= client->deadline_us;
    if (client->connection.has_ended || is_late) {
      client_close(client, NULL);
    }
    return;
  }
  const struct record *record = &decoded.record;
  if (status != RECORD_OK || !(record->type == RECORD_HELLO ? admit_process(client, &record->hello)
                                                            : admit_request(client, record))) {
    client_close(client, NULL);
  }
}

/* A pid has one connection at a time. False while an earlier one has yet to be greeted. */
static bool take_over_process(struct client *client) {
  struct tracked_process *process = client->session.process;
  struct client *earlier = process->client;
  if (earlier != NULL && earlier != client) {
    if (earlier->state == CLIENT_WAITING) {
      return false;
    }
    (void)client_read(earlier);
    client_close(earlier, NULL);
  }
  process->client = client;
  return true;
}

/* A function that is pickled for a worker loses its file. Readers find that again only among the
 * files that come earlier in the profile, so the one that has the main script must be read first.
 */
static void catch_up_with_starter(const struct client *client) {
  const struct process_table *table = &client->session.processes->table;
  const struct tracked_process *starter = process_table_find_parent(table, client->session.process);
  if (starter == NULL || starter->client == NULL) {
    starter = table->root;
  }
  if (starter != NULL && starter->client != NULL && starter->client != client &&
      starter->client->state == CLIENT_RECORDING) {
    (void)client_catch_up(starter->client);
  }
}

static void start_session(struct client *client, bool is_urgent) {
  struct decoded_record decoded;
  if (!take_over_process(client) || connection_peek(&client->connection, &decoded) != RECORD_OK) {
    return;
  }
  bool must_start =
      is_urgent || connection_unread_bytes(&client->connection) > RECORD_MAX_SIZE_BYTES;
  switch (session_start(&client->session, &decoded.record.hello, must_start)) {
    case SESSION_STARTED:
      connection_consume(&client->connection, &decoded);
      client->state = CLIENT_RECORDING;
      client->connection.is_roots =
          client->session.process == client->session.processes->table.root;
      /* Many forks are brief, so a fork gets its spool only with the next batch. */
      if (decoded.record.hello.origin != PROCESS_ORIGIN_FORK) {
        connection_offer_spool(&client->connection);
        catch_up_with_starter(client);
      }
      break;
    case SESSION_LACKS_PARENT:
      break;
    case SESSION_FAILED:
      client_close(client, NULL);
      break;
  }
}

static bool is_ungreeted(const struct client *client) {
  return client->state == CLIENT_NEW || client->state == CLIENT_WAITING;
}

bool client_greet(struct client *client, bool is_urgent) {
  if (!is_ungreeted(client)) {
    return false;
  }
  while (connection_unread_bytes(&client->connection) <= RECORD_MAX_SIZE_BYTES &&
         connection_fetch(&client->connection) > 0) {
  }
  if (client->state == CLIENT_NEW) {
    read_first_record(client);
  }
  if (client->state == CLIENT_WAITING) {
    connection_pause(&client->connection);
    start_session(client, is_urgent);
  }
  (void)client_read(client);
  return !is_ungreeted(client);
}

/* False at the first record that is nonsense, or for which an allocation fails and sets errno. */
static bool take_records(struct client *client) {
  struct decoded_record decoded;
  for (;;) {
    enum record_status status = connection_peek(&client->connection, &decoded);
    if (status != RECORD_OK) {
      return status == RECORD_INCOMPLETE;
    }
    if (!session_take(&client->session, &decoded.record)) {
      return false;
    }
    connection_consume(&client->connection, &decoded);
  }
}

size_t client_read(struct client *client) {
  if (client->state != CLIENT_RECORDING) {
    return 0;
  }
  size_t total_size = 0;
  size_t size = 0;
  bool makes_sense = true;
  do {
    size = connection_fetch(&client->connection);
    total_size += size;
    errno = 0;
    makes_sense = take_records(client);
  } while (makes_sense && size > 0 && total_size < MAX_READ_BYTES);
  if (!makes_sense) {
    session_add_loss(&client->session, errno == ENOMEM ? LOSS_OUT_OF_MEMORY : LOSS_BAD_RECORD);
  } else if (client->connection.lacks_memory) {
    session_add_loss(&client->session, LOSS_OUT_OF_MEMORY);
  } else if (connection_is_cut_short(&client->connection)) {
    session_add_loss(&client->session, LOSS_PIPE_FULL);
  }
  if (!makes_sense || client->connection.has_ended) {
    client_close(client, NULL);
  }
  return total_size;
}

size_t client_catch_up(struct client *client) {
  size_t size = client_read(client);
  size += connection_fetch_spooled(&client->connection);
  /* Also finds what the process has sent, and so taken out of the spool, between those two. */
  return size + client_read(client);
}

static void find_fatal_signal(void *context) {
  const struct client *client = context;
  struct tracked_process *process = client->session.process;
  process->fatal_signal = memory_view_fatal_signal(process->pid, client->connection.handle);
}

static void end_session(struct client *client) {
  struct tracked_process *process = client->session.process;
  session_end(&client->session, client->connection.open_us);
  if (process->program.has_ended && process->program.ending == PROCESS_ENDING_VANISHED &&
      process->fatal_signal == 0 && !process->program.is_watched) {
    pipe_shelf_call(client->connection.shelf, find_fatal_signal, client);
  }
  memory_watch_end_session(client->session.memory, process);
}

void client_close(struct client *client, const struct record_reply *reply) {
  if (client->state == CLIENT_CLOSED) {
    return;
  }
  if (client->state == CLIENT_RECORDING) {
    end_session(client);
  }
  struct tracked_process *process = client->session.process;
  if (process != NULL) {
    profiled_release(process);
    process->client = process->client != client ? process->client : NULL;
  }
  client->state = CLIENT_CLOSED;
  struct record record = {.type = RECORD_REPLY};
  if (reply != NULL) {
    record.reply = *reply;
  }
  connection_close(&client->connection, reply != NULL ? &record : NULL);
}
