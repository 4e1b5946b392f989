#include "profiler/report/command/browser.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/command/files.h"
#include "profiler/report/command/message.h"

#define PATH_PLACEHOLDER "%s"

enum {
  MOST_WORDS = 16,
  FAILURE_WAIT_MS = 1500, /* A command that still runs by then is the browser itself. */
  ACCESS_WRITE = 2,
  FOLDER_SIZE_BYTES = 4096,
};

static bool can_write_beside(const char *path) {
  struct record_bytes folder = record_text(path);
  folder.size -= bytes_last_part(folder, BYTES_PATH_SEPARATORS).size;
  struct buffer name = {0};
  buffer_add(&name, folder);
  buffer_add_text(&name, ".");
  uv_stat_t status;
  uv_fs_t request = {0};
  bool can_write = files_status(path, &status) == 0 && files_is_regular(&status) &&
                   uv_fs_access(NULL, &request, buffer_bytes(&name).data, ACCESS_WRITE, NULL) == 0;
  uv_fs_req_cleanup(&request);
  buffer_free(&name);
  return can_write;
}

/* In a new folder that only this user can read. */
static int add_temporary_path(struct buffer *path) {
  char folder[FOLDER_SIZE_BYTES];
  size_t size = sizeof(folder);
  int error = uv_os_tmpdir(folder, &size);
  if (error != 0) {
    return error;
  }
  buffer_format(path, "%s/profpython-XXXXXX", folder);
  uv_fs_t request;
  error = uv_fs_mkdtemp(NULL, &request, buffer_bytes(path).data, NULL);
  if (error == 0) {
    path->size = 0;
    buffer_format(path, "%s/report.html", request.path);
  }
  uv_fs_req_cleanup(&request);
  return error;
}

bool browser_choose_path(const char *profile_path, struct buffer *path) {
  int error = 0;
  if (can_write_beside(profile_path)) {
    buffer_format(path, "%s.html", profile_path);
  } else {
    error = add_temporary_path(path);
  }
  if (error != 0 || path->has_failed) {
    message_print("cannot make a file for the report: %s; name one with -o",
                  uv_strerror(error != 0 ? error : UV_ENOMEM));
    return false;
  }
  return true;
}

/* Cuts the command at its blanks, unless all of it names a file. The path takes the place of the
 * placeholder, or comes last. */
static void split_command(char *command, char *path, char *words[MOST_WORDS + 2]) {
  uv_stat_t status;
  const char *blanks = files_status(command, &status) == 0 ? "" : " ";
  size_t count = 0;
  bool has_path = false;
  for (char *word = strtok(command, blanks); word != NULL && count < MOST_WORDS;
       word = strtok(NULL, blanks)) {
    bool is_path = count > 0 && strstr(word, PATH_PLACEHOLDER) != NULL;
    words[count++] = is_path ? path : word;
    has_path |= is_path;
  }
  words[count] = has_path || count == 0 ? NULL : path;
  words[count + 1] = NULL;
}

static void note_exit(uv_process_t *process, int64_t status, int signal) {
  *(bool *)process->data = status == 0 && signal == 0;
  uv_stop(process->loop);
}

static void stop_waiting(uv_timer_t *timer) {
  uv_stop(timer->loop);
}

/* False if it could not start, or soon failed. */
static bool launch(char **words) {
  uv_loop_t loop;
  if (words[0] == NULL || uv_loop_init(&loop) != 0) {
    return false;
  }
  uv_process_options_t options = {
      .file = words[0], .args = words, .flags = UV_PROCESS_DETACHED, .exit_cb = note_exit};
  uv_process_t process;
  uv_timer_t timer;
  uv_timer_init(&loop, &timer);
  bool is_well = uv_spawn(&loop, &process, &options) == 0;
  if (is_well) {
    process.data = &is_well;
    uv_timer_start(&timer, stop_waiting, FAILURE_WAIT_MS, 0);
    uv_run(&loop, UV_RUN_DEFAULT);
  }
  uv_close((uv_handle_t *)&process, NULL);
  uv_close((uv_handle_t *)&timer, NULL);
  uv_run(&loop, UV_RUN_DEFAULT);
  uv_loop_close(&loop);
  return is_well;
}

static bool run_command(const char *command, char *path) {
  struct buffer copy = {0};
  buffer_add_text(&copy, command != NULL ? command : "");
  char *words[MOST_WORDS + 2] = {NULL};
  if (copy.size > 0) {
    split_command(copy.data, path, words);
  }
  bool is_well = launch(words);
  buffer_free(&copy);
  return is_well;
}

void browser_open(const char *path) {
  uv_fs_t request; /* A full path cannot be taken for an option, or for an address. */
  if (uv_fs_realpath(NULL, &request, path, NULL) == 0 &&
      (run_command(getenv("BROWSER"), request.ptr) || run_command(SYSTEM_OPENER, request.ptr))) {
    message_print("opened %s", path);
  } else {
    message_print("warning: no browser could be started; the report is %s", path);
  }
  uv_fs_req_cleanup(&request);
}
