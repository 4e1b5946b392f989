#include "profiler/aggregator/serving/finish_reply.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "profiler/aggregator/system/root_console.h"
#include "profiler/files/files.h"
#include "profiler/model/loss.h"
#include "profiler/report/exit_summary.h"

enum {
  WARNING_SIZE = 1024,
  MAX_COLUMNS = 4096,
};

#define SHOWN_PATH "%.768s"

struct finish_reply {
  uv_thread_t thread;
  bool has_thread;
  uv_async_t rendered;
  struct client *client; /* NULL if the reply goes to the root's console. */
  uv_file file;
  struct read_ahead *ahead;
  struct exit_summary_options options;
  char *summary;
  char warning[WARNING_SIZE];
};

static bool is_in_place(const struct setup *setup, const struct profile_writer *writer) {
  uv_stat_t written;
  uv_stat_t named;
  if (!files_fstat_regular(writer->file, &written)) {
    return true;
  }
  /* Windows does not always know the device of an open file. */
  return files_stat_regular(setup->path, &named) &&
         (named.st_dev == written.st_dev || written.st_dev == 0) &&
         named.st_ino == written.st_ino && written.st_size == writer->file_size_bytes;
}

static enum loss_cause first_cause(loss_set losses) {
  enum loss_cause cause = 0;
  while ((losses & loss_set_of(cause)) == 0) {
    cause++;
  }
  return cause;
}

/* A summary names the causes that the profile holds, so the warning then leaves them out. */
static void find_warning(const struct setup *setup, const struct profile_writer *writer,
                         bool has_summary, char warning[WARNING_SIZE]) {
  const char *path = setup->shown_path[0] != '\0' ? setup->shown_path : setup->path;
  warning[0] = '\0';
  if (writer->error != 0 && writer->file == PROFILE_WRITER_NO_FILE) {
    (void)snprintf(warning, WARNING_SIZE, "cannot create the profile " SHOWN_PATH ": %s", path,
                   uv_strerror(writer->error));
  } else if (writer->error != 0 && !(has_summary && writer->has_named_error)) {
    (void)snprintf(warning, WARNING_SIZE, "the profile " SHOWN_PATH " is incomplete: %s", path,
                   uv_strerror(writer->error));
  } else if (writer->error == 0 && !is_in_place(setup, writer)) {
    (void)snprintf(warning, WARNING_SIZE,
                   "the profile " SHOWN_PATH " was deleted or replaced while the program ran",
                   path);
  } else if (writer->losses != 0 && !writer->is_stopped && !has_summary) {
    (void)snprintf(warning, WARNING_SIZE, "the profile " SHOWN_PATH " is incomplete: %s", path,
                   loss_text(first_cause(writer->losses)));
  } else if (setup->project.error[0] != '\0') {
    (void)snprintf(warning, WARNING_SIZE, "settings were left out: " SHOWN_PATH,
                   setup->project.error);
  }
  for (char *at = warning; *at != '\0'; at++) {
    if (iscntrl((unsigned char)*at)) {
      *at = '?';
    }
  }
}

static void deliver(struct client *client, const char *summary, const char *warning) {
  if (client != NULL) {
    client_close(client, &(struct record_reply){record_text(summary), record_text(warning)});
    return;
  }
  root_console_write(summary);
  if (warning[0] != '\0') {
    root_console_write("profpython: ");
    root_console_write(warning);
    root_console_write("\n");
  }
  root_console_close();
}

static void send_reply(struct finish_reply *pending) {
  deliver(pending->client, pending->summary != NULL ? pending->summary : "", pending->warning);
  free(pending->summary);
  free(pending);
}

static void on_closed(uv_handle_t *rendered) {
  send_reply(rendered->data);
}

static void on_rendered(uv_async_t *rendered) {
  struct finish_reply *pending = rendered->data;
  if (pending->has_thread) {
    (void)uv_thread_join(&pending->thread);
  }
  uv_close((uv_handle_t *)rendered, on_closed);
}

static void render(void *context) {
  struct finish_reply *pending = context;
  pending->summary =
      exit_summary_render(read_ahead_end(pending->ahead), pending->file, &pending->options);
  (void)uv_async_send(&pending->rendered);
}

static void start_reply(uv_loop_t *loop, struct client *client, const struct setup *setup,
                        const struct profile_writer *writer, struct read_ahead **ahead,
                        bool is_serving) {
  struct finish_reply *pending = malloc(sizeof(*pending));
  if (pending == NULL) {
    deliver(client, "", "no memory is left for the summary");
    return;
  }
  const struct record_finish *finish = client != NULL ? &client->request.finish : &setup->console;
  *pending = (struct finish_reply){
      .client = client,
      .file = writer->file,
      .options = {.shown_path = setup->shown_path,
                  .columns =
                      finish->columns < MAX_COLUMNS ? (unsigned)finish->columns : MAX_COLUMNS,
                  .wants_color = finish->wants_color != 0},
  };
  bool has_summary = finish->wants_summary != 0 && files_fstat_regular(writer->file, NULL);
  find_warning(setup, writer, has_summary, pending->warning);
  if (!has_summary || uv_async_init(loop, &pending->rendered, on_rendered) != 0) {
    send_reply(pending);
    return;
  }
  pending->rendered.data = pending;
  pending->ahead = *ahead;
  *ahead = NULL;
  /* Not libuv's pool, which aborts where a limit leaves no room for its four threads. */
  pending->has_thread = is_serving && uv_thread_create(&pending->thread, render, pending) == 0;
  if (!pending->has_thread) {
    render(pending);
  }
}

void finish_reply_send(struct client *client, const struct setup *setup,
                       const struct profile_writer *writer, struct read_ahead **ahead,
                       bool is_serving) {
  start_reply(client->connection.pipe.loop, client, setup, writer, ahead, is_serving);
}

void finish_reply_print(uv_loop_t *loop, const struct setup *setup,
                        const struct profile_writer *writer, struct read_ahead **ahead,
                        bool is_serving) {
  start_reply(loop, NULL, setup, writer, ahead, is_serving);
}
