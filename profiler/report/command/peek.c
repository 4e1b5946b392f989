#include "profiler/report/command/peek.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/command/files.h"
#include "profiler/report/command/message.h"
#include "profiler/report/command/snapshot.h"
#include "profiler/report/hangs/hangs.h"
#include "profiler/system/clock.h"
#include "profiler/system/profile_file.h"
#include "profiler/system/run_request.h"

#define RECORDER_NAME "profpython"
#define VARIABLE_PREFIX "PROFPYTHON_"
/* The recorder ends by itself if this process is killed. */
#define DURATION_OPTION "--prof-duration=60"

enum {
  POLL_MS = 100,
  /* The waits of programs that are not Python are found a few polls later than the others. */
  WATCHED_US = HANG_LEAST_US + 250 * US_PER_MS,
  LONGEST_WAIT_US = 30 * US_PER_S,
  REPLY_TIMEOUT_US = 3 * US_PER_S,
  PATH_BYTES = 4096,
  OPTION_BYTES = PATH_BYTES + 32,
  STATUS_REFUSED = 2, /* The recorder has said why. */
};

static const int ending_signals[PEEK_SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGHUP};

/* A run answers a `mark` with its age, a space, and the path of its profile. Anybody can listen at
 * its address, so only a run of this user's is believed. */
static bool find_own_run(uint32_t pid, struct buffer *path) {
  struct process_info root;
  char address[RUN_PIPE_ADDRESS_SIZE];
  if (!process_info_read(pid, &root)) {
    return false;
  }
  run_pipe_address(&root, address);
  run_pipe_t pipe = run_pipe_connect(address, false);
  if (pipe < 0) {
    return false;
  }
  char text[OPTION_BYTES];
  struct record mark = {.type = RECORD_MARK, .mark.time_us = clock_monotonic_us()};
  struct record_reply reply;
  struct run_pipe_peer peer;
  if (run_pipe_peer(pipe, &peer) == RUN_PIPE_PEER_KNOWN && peer.user == run_pipe_own_user() &&
      run_request(pipe, &mark, REPLY_TIMEOUT_US, text, sizeof(text), &reply)) {
    (void)bytes_take_part(&reply.text, " ");
    buffer_add(path, reply.text);
  }
  run_pipe_close(pipe);
  uv_stat_t status;
  bool is_found = path->size > 0 && files_status(buffer_bytes(path).data, &status) == 0;
  path->size = is_found ? path->size : 0;
  return is_found;
}

static bool make_folder(struct peek *peek) {
  char parent[PATH_BYTES];
  size_t size = sizeof(parent);
  struct buffer pattern = {0};
  uv_fs_t request = {0};
  int error = uv_os_tmpdir(parent, &size);
  if (error == 0) {
    buffer_format(&pattern, "%s/" RECORDER_NAME "-XXXXXX", parent);
    error = uv_fs_mkdtemp(NULL, &request, buffer_bytes(&pattern).data, NULL);
    if (error == 0) {
      buffer_add_text(&peek->folder, request.path);
      buffer_format(&peek->path, "%s/stacks" PROFILE_EXTENSION, request.path);
    }
    uv_fs_req_cleanup(&request);
  }
  buffer_free(&pattern);
  if (error != 0) {
    message_print("cannot make a temporary folder: %s; name another with TMPDIR",
                  uv_strerror(error));
  }
  return error == 0;
}

/* Options for the user's own runs, such as PROFPYTHON_MEMORY, are not meant for this one. */
static void drop_variables(void) {
  uv_env_item_t *items = NULL;
  int count = 0;
  (void)uv_os_environ(&items, &count);
  for (int i = 0; i < count; i++) {
    if (bytes_start_with(record_text(items[i].name), VARIABLE_PREFIX)) {
      (void)uv_os_unsetenv(items[i].name);
    }
  }
  uv_os_free_environ(items, count);
}

/* It is installed beside this program. */
static void find_recorder(struct buffer *program) {
  char own[PATH_BYTES];
  size_t size = sizeof(own);
  if (uv_exepath(own, &size) == 0) {
    struct record_bytes path = {own, size};
    buffer_add(program, bytes_first(path, size - bytes_last_part(path, "/\\").size));
  }
  buffer_add_text(program, RECORDER_NAME);
}

static void on_recorder_exit(uv_process_t *process, int64_t status, int signal) {
  struct peek *peek = process->data;
  peek->is_recording = false;
  peek->is_refused = signal == 0 && status == STATUS_REFUSED;
}

static bool start_recorder(struct peek *peek, uint32_t pid) {
  struct buffer program = {0};
  char attach[OPTION_BYTES];
  char output[OPTION_BYTES];
  char quiet[] = "--prof-quiet";
  char duration[] = DURATION_OPTION;
  find_recorder(&program);
  drop_variables();
  (void)snprintf(attach, sizeof(attach), "--prof-attach=%" PRIu32, pid);
  (void)snprintf(output, sizeof(output), "--prof-output=%s", buffer_bytes(&peek->path).data);
  char *arguments[] = {program.data, attach, output, quiet, duration, NULL};
  uv_stdio_container_t streams[] = {
      {.flags = UV_IGNORE}, {.flags = UV_IGNORE}, {.flags = UV_INHERIT_FD, .data.fd = 2}};
  uv_process_options_t options = {.file = buffer_bytes(&program).data,
                                  .args = arguments,
                                  .stdio = streams,
                                  .stdio_count = sizeof(streams) / sizeof(*streams),
                                  .exit_cb = on_recorder_exit};
  int error = uv_spawn(&peek->loop, &peek->recorder, &options);
  peek->recorder.data = peek;
  peek->is_recording = error == 0;
  if (error != 0) {
    message_print("cannot start %s: %s", options.file, uv_strerror(error));
  }
  buffer_free(&program);
  return error == 0;
}

static void on_signal(uv_signal_t *handle, int number) {
  ((struct peek *)handle->data)->interrupting_signal = number;
}

static void on_timer(uv_timer_t *timer) {
  (void)timer;
}

static bool start_loop(struct peek *peek) {
  int error = uv_loop_init(&peek->loop);
  if (error != 0) {
    message_print("cannot start " RECORDER_NAME ": %s", uv_strerror(error));
    return false;
  }
  peek->has_loop = true;
  (void)uv_timer_init(&peek->loop, &peek->timer);
  for (size_t i = 0; i < PEEK_SIGNAL_COUNT; i++) {
    peek->signals[i].data = peek;
    if (uv_signal_init(&peek->loop, &peek->signals[i]) == 0) {
      (void)uv_signal_start(&peek->signals[i], on_signal, ending_signals[i]);
    }
  }
  return true;
}

static void pause_briefly(struct peek *peek) {
  uv_update_time(&peek->loop);
  (void)uv_timer_start(&peek->timer, on_timer, POLL_MS, 0);
  (void)uv_run(&peek->loop, UV_RUN_ONCE);
}

/* Whether each Python has been watched for long enough. A job may start new processes all the time,
 * so only those count that the first reading has found. */
static bool is_ready(const char *path, uint32_t *first_count) {
  struct profile profile = {0};
  bool is_running = false;
  uint64_t latest_unix_us = 0;
  if (snapshot_read_file(&profile, path, &is_running) && *first_count == 0) {
    *first_count = profile.process_count;
  }
  for (uint32_t id = 1; id <= profile.process_count; id++) {
    const struct profile_process *process = profile_process(&profile, id);
    uint64_t start_unix_us = process->kind == PROCESS_KIND_PROFILED && process->first_thread != 0
                                 ? profile_thread(&profile, process->first_thread)->start_unix_us
                                 : 0;
    if ((id <= *first_count || latest_unix_us == 0) && start_unix_us > latest_unix_us) {
      latest_unix_us = start_unix_us;
    }
  }
  bool has_lasted =
      latest_unix_us != 0 && profile.runs[0].end_unix_us >= latest_unix_us + WATCHED_US;
  profile_free(&profile);
  return has_lasted;
}

bool peek_begin(struct peek *peek, uint32_t pid) {
  if (find_own_run(pid, &peek->path)) {
    return true;
  }
  if (!start_loop(peek) || !make_folder(peek) || !start_recorder(peek, pid)) {
    return false;
  }
  uint64_t deadline_us = clock_monotonic_us() + LONGEST_WAIT_US;
  uint32_t first_count = 0;
  do {
    pause_briefly(peek);
  } while (peek->is_recording && peek->interrupting_signal == 0 &&
           clock_monotonic_us() < deadline_us &&
           !is_ready(buffer_bytes(&peek->path).data, &first_count));
  return !peek->is_refused && peek->interrupting_signal == 0;
}

static void close_handle(uv_handle_t *handle, void *unused) {
  (void)unused;
  uv_close(handle, NULL);
}

/* False while the folder is not empty. Windows keeps a deleted file until the aggregator has closed
 * it. */
static bool remove_folder(const struct peek *peek) {
  uv_fs_t request;
  (void)uv_fs_unlink(NULL, &request, buffer_bytes(&peek->path).data, NULL);
  uv_fs_req_cleanup(&request);
  int error = uv_fs_rmdir(NULL, &request, buffer_bytes(&peek->folder).data, NULL);
  uv_fs_req_cleanup(&request);
  return error != UV_ENOTEMPTY;
}

void peek_end(struct peek *peek) {
  if (peek->is_recording) {
    (void)uv_process_kill(&peek->recorder, SIGTERM);
  }
  while (peek->is_recording) {
    pause_briefly(peek);
  }
  uint64_t deadline_us = clock_monotonic_us() + LONGEST_WAIT_US;
  while (peek->folder.size > 0 && !remove_folder(peek) && clock_monotonic_us() < deadline_us) {
    pause_briefly(peek);
  }
  if (peek->has_loop) {
    uv_walk(&peek->loop, close_handle, NULL);
    (void)uv_run(&peek->loop, UV_RUN_DEFAULT);
    (void)uv_loop_close(&peek->loop);
  }
  buffer_free(&peek->path);
  buffer_free(&peek->folder);
  if (peek->interrupting_signal != 0) {
    (void)raise(peek->interrupting_signal);
  }
}
