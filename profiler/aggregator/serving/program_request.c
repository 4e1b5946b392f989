#include "profiler/aggregator/serving/program_request.h"

#include <inttypes.h>
#include <stdio.h>

enum {
  ANSWER_SIZE = 16 * 1024
};

bool program_request_is_one(enum record_type type) {
  return type == RECORD_PAUSE || type == RECORD_MARK || type == RECORD_GIVEN_SOURCE;
}

static void add_pause(struct profile_writer *writer, const struct record_pause *pause) {
  struct record_event event = {.kind = pause->is_paused != 0 ? EVENT_PAUSED : EVENT_RESUMED,
                               .time_us = pause->time_us,
                               .value = pause->wants_flush != 0};
  profile_writer_add_event(writer, event);
}

static void add_source(struct catalog *catalog, const struct record_given_source *given) {
  struct source_claim claim = {.name = record_text(SOURCE_FUNCTION_MODULE)};
  struct catalog_code file =
      catalog_version(catalog, catalog_file(catalog, given->path, ""), claim);
  struct record record = {
      .type = RECORD_SOURCE,
      .source = {file.id, given->first_line, given->text},
  };
  if (record.source.file != 0 && given->first_line >= 1 && given->first_line <= INT32_MAX) {
    profile_writer_add(catalog->writer, &record);
  }
}

bool program_request_take(struct client *client, struct server *server) {
  const struct record *request = &client->request;
  client->state = CLIENT_HELD;
  if (request->type == RECORD_PAUSE) {
    if (request->pause.time_us != 0) {
      add_pause(client->session.processes->table.catalog->writer, &request->pause);
    }
    pausing_set(&server->pausing, server->first, request->pause.is_paused != 0,
                request->pause.time_us);
    return request->pause.wants_flush != 0;
  }
  /* A block is recorded even in a run that is paused. */
  if (request->type == RECORD_MARK && request->mark.is_edge != 0) {
    pausing_set(&server->pausing, server->first, false, request->mark.time_us);
  }
  if (request->type == RECORD_GIVEN_SOURCE) {
    add_source(client->session.processes->table.catalog, &request->given_source);
  }
  return request->type == RECORD_MARK;
}

void program_request_reply(struct client *client, const char *profile_path) {
  char answer[ANSWER_SIZE] = "";
  if (client->request.type == RECORD_MARK) {
    (void)snprintf(answer, sizeof(answer), "%" PRIu64 " %s",
                   profile_writer_time(client->session.processes->table.catalog->writer,
                                       client->request.mark.time_us),
                   profile_path);
  }
  client_close(client, &(struct record_reply){.text = record_text(answer)});
}
