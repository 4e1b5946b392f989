#include "profiler/aggregator/run.h"

#include <stdio.h>

#include "profiler/aggregator/serving/finish_reply.h"
#include "profiler/aggregator/serving/program_request.h"
#include "profiler/aggregator/serving/server.h"
#include "profiler/aggregator/system/daemon.h"
#include "profiler/aggregator/system/root_console.h"
#include "profiler/report/analysis/known_code.h"
#include "profiler/system/clock.h"

enum {
  FIRST_PID = 1,
  PROBE_US = US_PER_S,
  /* Resource trackers and fork servers exit a few milliseconds after the root. */
  FLUSH_HOLD_US = 300 * US_PER_MS,
  FLUSH_POLL_MS = 4,
  /* A process closes its pipe just before it is gone, so polling starts fast and slows down. */
  FIRST_POLL_MS = 1,
  LAST_POLL_MS = 256,
  /* The signal that has killed the root may be about to end the others too. */
  SUMMARY_HOLD_US = 50 * US_PER_MS,
  CONSOLE_CHECK_US = 100 * US_PER_MS,
  /* When the duration is over, each process sends its last and hangs up, unless it is stopped. */
  LAST_RECORDS_US = 2 * US_PER_S,
};

struct run {
  const struct setup *setup;
  struct profile_writer writer;
  struct catalog catalog;
  struct process_source processes;
  struct memory_watch memory;
  struct wait_watch waits;
  struct server server;
  struct read_ahead *ahead;
  uv_timer_t probe_timer;
  /* Runs only while no process is connected, or a `flush` or a killed root's summary is held. */
  uv_timer_t poll_timer;
  uint64_t poll_ms;
  uv_timer_t scan_timer;
  uv_timer_t duration_timer;
  bool is_probe; /* The profile is made only if the root outlives PROBE_US. */
  /* The profile is finished. After a duration, the pipe stays open until the root ends: for its
   * summary, and so that a child whose environment was emptied starts no run of its own. */
  bool is_finished;
  bool has_ended;
  bool holds_console;
  uint64_t console_checked_us;
};

static uint64_t probe_left_us(const struct run *run) {
  uint64_t age_us = profile_writer_time(&run->writer, clock_monotonic_us());
  return age_us < PROBE_US ? PROBE_US - age_us : 0;
}

static void settle_probe(struct run *run, bool is_kept) {
  if (!run->is_probe) {
    return;
  }
  run->is_probe = false;
  if (is_kept) {
    profile_writer_create_file(&run->writer, run->setup->path, run->setup->header);
  } else {
    profile_writer_stop(&run->writer, 0);
  }
}

static void write_out(struct run *run) {
  if (!run->is_finished) {
    process_source_scan(&run->processes, true);
    process_source_find_stops(&run->processes);
    server_write(&run->server);
    memory_watch_write(&run->memory);
    profile_writer_flush(&run->writer);
  }
}

static void stop_serving(struct run *run) {
  run->is_finished = true;
  run->has_ended = true;
  server_close(&run->server);
  uv_close((uv_handle_t *)&run->probe_timer, NULL);
  uv_close((uv_handle_t *)&run->poll_timer, NULL);
  uv_close((uv_handle_t *)&run->scan_timer, NULL);
  uv_close((uv_handle_t *)&run->duration_timer, NULL);
}

static bool lives_on(struct run *run) {
  if (run->setup->leader_pid != 0) {
    return process_source_leader_lives(&run->processes);
  }
  if (run->is_finished) {
    return process_source_root_lives(&run->processes);
  }
  /* The last process may have named a child just before it ended. */
  do {
    if (process_source_run_lives(&run->processes) || server_has_processes(&run->server)) {
      return true;
    }
  } while (server_drain(&run->server, true));
  return false;
}

static void finish_profile(struct run *run) {
  if (run->is_finished) {
    return;
  }
  run->is_finished = true;
  settle_probe(run, false);
  server_close_processes(&run->server);
  memory_watch_stop(&run->memory);
  process_source_scan(&run->processes, true);
  profile_writer_end_run(&run->writer);
}

static void end(struct run *run) {
  if (!run->has_ended) {
    finish_profile(run);
    /* The pipe closes last, since a report that finds it closed reads the profile at once. */
    stop_serving(run);
  }
}

static void stop_recording(struct run *run) {
  if (run->is_finished) {
    return;
  }
  (void)server_drain(&run->server, true);
  settle_probe(run, process_source_root_lives(&run->processes));
  wait_watch_update(&run->waits, true);
  write_out(run);
  struct record_event event = {.kind = EVENT_DURATION_OVER, .time_us = run->setup->end_us};
  profile_writer_add_event(&run->writer, event);
  finish_profile(run);
  profile_writer_stop(&run->writer, 0);
  run->processes.admits_none = true;
  (void)uv_timer_stop(&run->scan_timer);
}

static void release_console(struct run *run) {
  if (run->holds_console) {
    run->holds_console = false;
    root_console_close();
  }
}

/* Its connection has closed without a word. It may yet connect again. */
static bool has_root_vanished(const struct run *run) {
  const struct program *program = &run->processes.table.root->program;
  if (run->is_finished && !program->has_ended) {
    return true; /* At the end of the duration. */
  }
  return program->has_ended && program->ending == PROCESS_ENDING_VANISHED &&
         program->kind != PROCESS_KIND_UNPROFILED && !run->processes.table.root->is_sending;
}

static bool is_root_gone(struct run *run) {
  const struct tracked_process *root = run->processes.table.root;
  if (root->connection_count > 0 || process_source_root_lives(&run->processes)) {
    return false;
  }
  if (!run->has_ended) {
    (void)server_drain(&run->server, true); /* Its connection may not even be accepted yet. */
  }
  return root->connection_count == 0;
}

/* Prints the summary of a root that was killed, and lets go of the console when the root has. */
static void tend_console(struct run *run) {
  const struct tracked_process *root = run->processes.table.root;
  uint64_t now_us = clock_monotonic_us();
  if (!run->holds_console) {
    return;
  }
  if (!is_root_gone(run)) {
    bool is_due = now_us - run->console_checked_us >= CONSOLE_CHECK_US;
    run->console_checked_us = is_due ? now_us : run->console_checked_us;
    if (is_due && root_console_is_given_up(root->pid)) {
      release_console(run);
    }
  } else if (!has_root_vanished(run)) {
    release_console(run);
  } else if (run->has_ended || now_us >= root->ended_us + SUMMARY_HOLD_US) {
    run->holds_console = false;
    write_out(run);
    finish_reply_print(run->poll_timer.loop, run->setup, &run->writer, &run->ahead,
                       !run->has_ended);
  }
}

/* Helpers exit just after the root. If a container or a job ends with the root, they and the
 * aggregator are killed first. */
static void note_if_work_has_ended(struct run *run) {
  if (!run->is_finished && process_source_all_run(&run->processes, known_command_is_helper)) {
    struct record_event event = {.kind = EVENT_WORK_ENDED, .time_us = clock_monotonic_us()};
    profile_writer_add_event(&run->writer, event);
    profile_writer_flush(&run->writer);
  }
}

static void answer_ask(struct run *run, struct client *client) {
  (void)server_drain(&run->server, false);
  const char *ticket = process_source_find_ticket(&run->processes, client->peer.pid);
  client_close(client, &(struct record_reply){.text = record_text(ticket != NULL ? ticket : "")});
}

static void answer_decline(struct run *run, struct client *client) {
  client->state = CLIENT_HELD;
  (void)server_drain(&run->server, true);
  bool is_leader = run->setup->leader_pid != 0 && client->peer.pid == run->setup->leader_pid;
  uint32_t pid = is_leader ? (uint32_t)client->request.interpreter.process : client->peer.pid;
  process_source_take_decline(&run->processes, pid, client->request.interpreter);
  client_close(client, &(struct record_reply){0});
}

/* The watchers have sent their last, and the program may run on. */
static void answer_leader(struct run *run, struct client *client) {
  client->state = CLIENT_HELD;
  (void)server_drain(&run->server, true);
  if (clock_has_reached(run->setup->end_us)) {
    stop_recording(run);
  } else {
    wait_watch_update(&run->waits, true);
  }
  write_out(run);
  end(run);
  finish_reply_send(client, run->setup, &run->writer, &run->ahead, false);
}

static void answer_finish(struct run *run, struct client *client) {
  struct tracked_process *root = run->processes.table.root;
  if (run->setup->leader_pid != 0 && client->peer.pid == run->setup->leader_pid) {
    answer_leader(run, client);
    return;
  }
  if (client->peer.pid != root->pid || run->processes.table.root_has_finished) {
    client_close(client, NULL);
    return;
  }
  client->state = CLIENT_HELD;
  (void)server_drain(&run->server, true);
  if (clock_has_reached(run->setup->end_us)) {
    stop_recording(run);
  }
  process_source_finish_root(&run->processes);
  release_console(run);
  if (root->client != NULL) {
    client_close(root->client, NULL);
  }
  settle_probe(run, probe_left_us(run) == 0);
  /* When the first process of a container exits, the kernel kills all the others. */
  if (root->pid == FIRST_PID || !lives_on(run)) {
    end(run);
  }
  write_out(run);
  note_if_work_has_ended(run);
  finish_reply_send(client, run->setup, &run->writer, &run->ahead, !run->has_ended);
}

static void hold_flush(struct run *run, struct client *client) {
  if (client->request.flush.started_unix_us != run->setup->started_unix_us) {
    client_close(client, NULL);
    return;
  }
  client->state = CLIENT_HELD;
  (void)server_drain(&run->server, true);
  bool root_lives = process_source_root_lives(&run->processes);
  client->deadline_us = clock_monotonic_us() + (root_lives ? 0 : FLUSH_HOLD_US);
  if (clock_has_reached(run->setup->end_us)) {
    client->deadline_us = UINT64_MAX; /* The profile is about to be finished. */
  }
}

static void answer_make_room(struct run *run, struct client *client) {
  (void)server_drain(&run->server, false);
  profile_writer_add_loss(&run->writer, LOSS_THREAD_LIMIT, 0);
  bool is_any_left = server_dismiss_samplers(&run->server);
  client_close(client, &(struct record_reply){.text = record_text(is_any_left ? "wait" : "")});
}

static void answer_count(struct run *run, struct client *client) {
  char text[sizeof("4294967295")];
  client->state = CLIENT_HELD;
  (void)server_drain(&run->server, true);
  (void)snprintf(text, sizeof(text), "%u", server_count_processes(&run->server));
  client_close(client, &(struct record_reply){.text = record_text(text)});
}

static void answer_program(struct run *run, struct client *client) {
  if (client->request.type == RECORD_MARK) {
    settle_probe(run, true); /* The program is about to read the profile. */
  }
  if (program_request_take(client, &run->server)) {
    (void)server_drain(&run->server, false);
    write_out(run);
  }
  program_request_reply(client, run->setup->path);
}

static void take_request(struct run *run, struct client *client) {
  server_note_request(&run->server);
  switch (client->request.type) {
    case RECORD_ASK:
      answer_ask(run, client);
      break;
    case RECORD_INTERPRETER:
      answer_decline(run, client);
      break;
    case RECORD_FINISH:
      answer_finish(run, client);
      break;
    case RECORD_FLUSH:
      hold_flush(run, client);
      break;
    case RECORD_MAKE_ROOM:
      answer_make_room(run, client);
      break;
    case RECORD_COUNT:
      answer_count(run, client);
      break;
    default:
      answer_program(run, client);
      break;
  }
}

/* Returns whether any is still held. */
static bool answer_flushes(struct run *run) {
  bool is_any_held = false;
  for (struct client *client = run->server.first; client != NULL; client = client->next) {
    if (client->state != CLIENT_HELD || client->request.type != RECORD_FLUSH) {
      continue;
    }
    if (run->is_finished || clock_monotonic_us() >= client->deadline_us) {
      if (!run->is_finished) {
        wait_watch_update(&run->waits, true);
      }
      write_out(run);
      client_close(client, &(struct record_reply){0});
    } else {
      is_any_held = true;
    }
  }
  return is_any_held;
}

static void on_poll(uv_timer_t *timer);

static void schedule_poll(struct run *run, bool is_flush_held) {
  if (run->has_ended) {
    return;
  }
  if (is_flush_held || !server_has_processes(&run->server) ||
      (run->holds_console && has_root_vanished(run))) {
    (void)uv_timer_start(&run->poll_timer, on_poll, is_flush_held ? FLUSH_POLL_MS : run->poll_ms,
                         0);
  } else {
    (void)uv_timer_stop(&run->poll_timer);
  }
}

static void on_scan(uv_timer_t *timer);
static void update(struct run *run);

static void schedule_scan(struct run *run) {
  uint64_t now_us = clock_monotonic_us();
  uint64_t due_us = run->processes.schedule.next_scan_us;
  uint64_t wait_ms = due_us > now_us ? (due_us - now_us) / US_PER_MS : 0;
  (void)uv_timer_start(&run->scan_timer, on_scan, wait_ms, 0);
}

static void look_at_waits(struct run *run) {
  size_t pending_size = run->writer.pending_size;
  wait_watch_update(&run->waits, false);
  if (run->writer.pending_size != pending_size) {
    server_schedule_batch(&run->server);
  }
}

static void on_scan(uv_timer_t *timer) {
  struct run *run = timer->data;
  size_t pending_size = run->writer.pending_size;
  process_source_scan(&run->processes, false);
  if (run->writer.pending_size != pending_size) {
    server_schedule_batch(&run->server);
    memory_watch_hasten(&run->memory);
  }
  look_at_waits(run);
  schedule_scan(run);
  if (run->setup->wants_summary && !run->processes.table.root_has_finished) {
    read_ahead_update(&run->ahead, &run->writer);
  }
  if (run->holds_console) {
    update(run);
  }
}

static void update(struct run *run) {
  /* All three steps drain the pipes, which may bring further requests. */
  do {
    for (struct client *client = server_find(&run->server, CLIENT_ASKING); client != NULL;
         client = server_find(&run->server, CLIENT_ASKING)) {
      take_request(run, client);
    }
    if (!run->has_ended && !server_has_processes(&run->server) && !lives_on(run)) {
      end(run);
    }
    tend_console(run);
  } while (server_find(&run->server, CLIENT_ASKING) != NULL);
  schedule_poll(run, answer_flushes(run));
  if (!run->is_finished && run->processes.table.wants_scan &&
      scan_schedule_hasten(&run->processes.schedule)) {
    schedule_scan(run);
  }
}

static void on_served(struct server *server) {
  struct run *run = server->owner;
  run->poll_ms = FIRST_POLL_MS;
  if (!run->is_finished) {
    memory_watch_hasten(&run->memory);
  }
  update(run);
  if (!run->is_finished) {
    look_at_waits(run);
  }
}

static void on_poll(uv_timer_t *timer) {
  struct run *run = timer->data;
  run->poll_ms = run->poll_ms < LAST_POLL_MS ? run->poll_ms * 2 : LAST_POLL_MS;
  (void)server_drain(&run->server, false);
  update(run);
}

static void on_probe_time(uv_timer_t *timer) {
  struct run *run = timer->data;
  (void)server_drain(&run->server, false);
  server_write(&run->server);
  settle_probe(run, process_source_root_lives(&run->processes));
  update(run);
}

static void on_duration(uv_timer_t *timer) {
  struct run *run = timer->data;
  uint64_t end_us = run->setup->end_us;
  (void)server_drain(&run->server, true);
  bool expects_more =
      server_has_samplers(&run->server) || run->processes.table.root->program.id == 0;
  if (clock_has_reached(expects_more ? end_us + LAST_RECORDS_US : end_us)) {
    (void)uv_timer_stop(timer);
    stop_recording(run);
  }
  update(run);
}

static bool start(struct run *run, uv_loop_t *loop) {
  (void)uv_timer_init(loop, &run->probe_timer);
  (void)uv_timer_init(loop, &run->poll_timer);
  (void)uv_timer_init(loop, &run->scan_timer);
  (void)uv_timer_init(loop, &run->duration_timer);
  run->duration_timer.data = run;
  run->processes.end_us = run->setup->end_us;
  if (run->setup->leader_pid != 0) {
    process_source_attach(&run->processes, run->setup->leader_pid);
  }
  wait_watch_start(&run->waits, &run->processes);
  run->scan_timer.data = run;
  run->probe_timer.data = run;
  run->poll_timer.data = run;
  run->server = (struct server){.processes = &run->processes,
                                .memory = &run->memory,
                                .waits = &run->waits,
                                .catalog = &run->catalog,
                                .is_prompt = daemon_ends_with_container(run->setup->root_pid),
                                .owner = run,
                                .on_served = on_served};
  pausing_set(&run->server.pausing, NULL, run->setup->is_paused, 0);
  if (!server_start(&run->server, loop, run->setup->rate_hz)) {
    stop_serving(run);
    return false;
  }
  if (run->is_probe) {
    (void)uv_timer_start(&run->probe_timer, on_probe_time, probe_left_us(run) / US_PER_MS + 1, 0);
  }
  if (run->setup->end_us != 0) {
    uint64_t now_us = clock_monotonic_us();
    uint64_t left_us = run->setup->end_us > now_us ? run->setup->end_us - now_us : 0;
    (void)uv_timer_start(&run->duration_timer, on_duration, left_us / US_PER_MS + 1, FLUSH_POLL_MS);
  }
  schedule_poll(run, false);
  memory_watch_start(&run->memory, &run->processes.table, loop);
  schedule_scan(run);
  return true;
}

bool run_serve(const struct setup *setup) {
  uv_loop_t loop;
  if (uv_loop_init(&loop) != 0) {
    return false;
  }
  struct run run = {.setup = setup,
                    .poll_ms = LAST_POLL_MS,
                    .is_probe = setup->is_probe,
                    .holds_console = setup->console.wants_summary != 0 && root_console_open()};
  profile_writer_init(&run.writer,
                      setup->is_probe ? PROFILE_WRITER_NO_FILE : RUN_PROFILE_DESCRIPTOR,
                      setup->header, setup->start_us);
  catalog_init(&run.catalog, &run.writer);
  catalog_set_project(&run.catalog, setup->project.folder, &setup->project.ownership);
  bool has_begun =
      process_source_init(&run.processes, &run.catalog, setup->root_pid, setup->token) &&
      start(&run, &loop);
  (void)uv_run(&loop, UV_RUN_DEFAULT);

  exit_summary_free_head(read_ahead_end(run.ahead));
  wait_watch_free(&run.waits);
  process_table_free(&run.processes.table);
  catalog_free(&run.catalog);
  profile_writer_stop(&run.writer, 0);
  (void)uv_loop_close(&loop);
  return has_begun;
}
