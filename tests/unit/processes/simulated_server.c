#include "tests/unit/processes/simulated_server.h"

#include <stdlib.h>

#include "profiler/aggregator/processes/profiled.h"
#include "profiler/aggregator/serving/session.h"
#include "tests/unit/model/draft.h"
#include "tests/unit/processes/machine.h"

enum {
  BATCH_US = 500000,
  MAX_STALL_US = 3000000,
  HANG_US = 600000000,
};

enum stage {
  STAGE_NEW,
  STAGE_WAITING,
  STAGE_RECORDING,
  STAGE_CLOSED,
};

struct client {
  enum stage stage;
  struct session session;
  struct machine_connection *connection;
  size_t read_count;
};

struct server {
  struct profile_writer writer;
  struct catalog catalog;
  struct process_source processes;
  struct memory_watch memory;
  struct wait_watch waits;
  struct client clients[MACHINE_MAX_CONNECTIONS];
  uint64_t next_batch_us;
};

static void close_client(struct client *client) {
  if (client->stage == STAGE_RECORDING) {
    session_end(&client->session, machine.now_us);
    client->session.process->client = NULL;
    profiled_release(client->session.process);
    client->stage = STAGE_CLOSED;
  }
}

/* Returns whether there was any record. */
static bool read_client(struct client *client) {
  size_t earlier_count = client->read_count;
  while (client->stage == STAGE_RECORDING && client->read_count < client->connection->sent_count) {
    struct queued_record queued = client->connection->records[client->read_count++];
    if (queued.record.type == RECORD_SAMPLES) {
      queued.record.samples.values =
          (struct record_numbers){queued.values, COUNT_OF(queued.values)};
    }
    assert_true(session_take(&client->session, &queued.record));
  }
  if (client->stage == STAGE_RECORDING && client->connection->is_closed) {
    close_client(client);
  }
  return client->read_count != earlier_count;
}

/* Returns whether the client has now begun to record. */
static bool greet(struct server *server, size_t index, bool is_urgent) {
  struct client *client = &server->clients[index];
  client->connection = &machine.connections[index];
  if (client->stage > STAGE_WAITING || client->connection->sent_count == 0) {
    return false;
  }
  struct record_hello hello = client->connection->records[0].record.hello;
  if (client->stage == STAGE_NEW) {
    client->session = (struct session){
        .processes = &server->processes, .memory = &server->memory, .waits = &server->waits};
    assert_true(session_admit(&client->session, &hello, client->connection->process->pid));
    client->stage = STAGE_WAITING;
  }
  struct client *earlier = client->session.process->client;
  if (earlier != NULL && earlier != client) {
    if (earlier->stage == STAGE_WAITING) {
      return false;
    }
    (void)read_client(earlier);
    close_client(earlier);
  }
  client->session.process->client = client;
  if (session_start(&client->session, &hello, is_urgent) != SESSION_STARTED) {
    return false;
  }
  client->stage = STAGE_RECORDING;
  client->read_count = 1;
  (void)read_client(client);
  return true;
}

static bool greet_one(struct server *server, bool is_urgent) {
  for (size_t i = 0; i < machine.connection_count; i++) {
    if (greet(server, i, is_urgent)) {
      return true;
    }
  }
  return false;
}

static bool greet_all(struct server *server, bool is_urgent) {
  bool has_greeted = false;
  while (greet_one(server, false) || (is_urgent && greet_one(server, true))) {
    has_greeted = true;
  }
  return has_greeted;
}

static bool read_all(struct server *server, bool only_closed) {
  bool has_read = false;
  for (size_t i = 0; i < machine.connection_count; i++) {
    if (!only_closed || machine.connections[i].is_closed) {
      has_read |= read_client(&server->clients[i]);
    }
  }
  return has_read;
}

static bool drain(struct server *server, bool is_urgent) {
  bool has_read = read_all(server, false);
  return greet_all(server, is_urgent) || has_read;
}

static bool has_processes(const struct server *server) {
  for (size_t i = 0; i < machine.connection_count; i++) {
    if (server->clients[i].stage == STAGE_RECORDING &&
        !program_has_exited(&server->clients[i].session.process->program)) {
      return true;
    }
  }
  return false;
}

static bool lives_on(struct server *server) {
  do {
    if (process_source_run_lives(&server->processes) || has_processes(server)) {
      return true;
    }
  } while (drain(server, true));
  return false;
}

static void scan_if_due(struct server *server) {
  struct process_source *processes = &server->processes;
  if (processes->table.wants_scan) {
    (void)scan_schedule_hasten(&processes->schedule);
  }
  if (machine.now_us >= processes->schedule.next_scan_us) {
    process_source_scan(processes, false);
  }
}

static void answer_finish(struct server *server) {
  (void)drain(server, true);
  process_source_finish_root(&server->processes);
  close_client(server->processes.table.root->client);
  (void)lives_on(server);
  process_source_scan(&server->processes, true);
  for (size_t i = 0; i < machine.connection_count; i++) {
    machine.connections[i].was_silent_at_finish = server->clients[i].stage == STAGE_NEW;
  }
  machine_release_root();
}

/* One turn of the loop, whose callbacks come in any order. Returns whether the run goes on. */
static bool serve(struct server *server) {
  uint64_t begun_us = machine.now_us;
  uint64_t first = machine_random(3);
  for (uint64_t i = first; i < first + 3; i++) {
    if (i % 3 == 0) {
      (void)read_all(server, true);
    } else if (i % 3 == 1) {
      (void)greet_all(server, false);
    } else {
      scan_if_due(server);
    }
  }
  if (machine.now_us >= server->next_batch_us) {
    server->next_batch_us = machine.now_us + BATCH_US;
    (void)drain(server, false);
  }
  if (machine.processes[0].life == LIFE_FINISHING) {
    answer_finish(server);
  }
  if (!has_processes(server) && !lives_on(server)) {
    return false;
  }
  machine.served_us = begun_us;
  return true;
}

static void stall_now_and_then(uint64_t odds) {
  if (machine.rules.has_stalls && machine_random(odds) == 0) {
    for (uint64_t until_us = machine.now_us + machine_random(MAX_STALL_US);
         machine.now_us < until_us;) {
      machine_step();
    }
  }
}

static void read_profile(struct server *server, struct profile *profile) {
  struct draft draft = draft_begin("host", 0);
  draft_add_bytes(&draft, server->writer.pending, server->writer.pending_size);
  DRAFT_ADD(&draft, RECORD_RUN_END, .run_end = {machine.now_us - MACHINE_START_US});
  DRAFT_ADD(&draft, RECORD_CHECKPOINT, .checkpoint = {machine.now_us - MACHINE_START_US});
  assert_int_equal(draft_finish(&draft, profile), PROFILE_OK);
}

uint64_t simulated_server_run(struct profile *profile) {
  struct server *server = calloc(1, sizeof(*server));
  assert_non_null(server);
  profile_writer_init(&server->writer, PROFILE_WRITER_NO_FILE, record_text(""), MACHINE_START_US);
  catalog_init(&server->catalog, &server->writer);
  stall_now_and_then(4);
  assert_true(process_source_init(&server->processes, &server->catalog, machine.processes[0].pid,
                                  record_text("token")));
  do {
    assert_true(machine.now_us < MACHINE_START_US + HANG_US);
    machine_step();
    stall_now_and_then(500);
  } while (serve(server));
  uint64_t end_us = machine.now_us;
  for (size_t i = 0; i < machine.connection_count; i++) {
    close_client(&server->clients[i]);
  }
  process_source_scan(&server->processes, true);
  read_profile(server, profile);
  process_table_free(&server->processes.table);
  catalog_free(&server->catalog);
  profile_writer_stop(&server->writer, 0);
  free(server);
  return end_us;
}
