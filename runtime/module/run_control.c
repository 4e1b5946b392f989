#include "runtime/module/run_control.h"

#include <stdatomic.h>

#include "profiler/system/clock.h"
#include "profiler/system/run_request.h"
#include "runtime/program_events.h"
#include "runtime/stream/run_link.h"

enum {
  REPLY_TIMEOUT_US = 5 * US_PER_S,
  /* A pause asks the aggregator for a flush at most this often. A flush makes the pause exact for
   * unprofiled processes too, but costs too much for a program that pauses in a loop. */
  FLUSH_PERIOD_US = 50 * US_PER_MS,
  PAUSE_BUFFER_BYTES = 64,
};

static _Atomic uint64_t flushed_us;

static struct record_bytes ask(const struct record *request, char *buffer, size_t capacity) {
  const struct run_settings *settings = runtime_settings();
  struct record_reply reply = {.text = record_text("")};
  run_pipe_t pipe = settings == NULL || run_link_is_stopped(settings)
                        ? RUN_PIPE_FAILED
                        : run_link_connect(settings, true);
  if (pipe >= 0) {
    (void)run_request(pipe, request, REPLY_TIMEOUT_US, buffer, capacity, &reply);
    run_pipe_close(pipe);
  }
  return reply.text;
}

/* Processes that rest take no samples, so they must be awake before recorded time begins. */
static void wake_run(void) {
  char buffer[PAUSE_BUFFER_BYTES];
  (void)ask(&(struct record){.type = RECORD_PAUSE}, buffer, sizeof(buffer));
}

void run_control_set_paused(bool is_paused) {
  char buffer[PAUSE_BUFFER_BYTES];
  if (!is_paused) {
    wake_run();
  }
  struct record request = {
      .type = RECORD_PAUSE,
      .pause = {.is_paused = is_paused,
                .wants_flush = clock_monotonic_us() - flushed_us >= FLUSH_PERIOD_US},
  };
  if (request.pause.wants_flush) {
    flushed_us = clock_monotonic_us();
    runtime_flush();
  }
  request.pause.time_us = runtime_draw_boundary(is_paused ? BOUNDARY_PAUSE : BOUNDARY_RESUME);
  (void)ask(&request, buffer, sizeof(buffer));
}

struct record_bytes run_control_mark(char buffer[RUN_CONTROL_BUFFER_BYTES]) {
  wake_run();
  struct record request = {
      .type = RECORD_MARK,
      .mark = {.time_us = runtime_draw_boundary(BOUNDARY_MARK), .is_edge = true}};
  runtime_flush();
  return ask(&request, buffer, RUN_CONTROL_BUFFER_BYTES);
}

void run_control_add_source(const struct record_given_source *source) {
  char buffer[RUN_CONTROL_BUFFER_BYTES];
  (void)ask(&(struct record){.type = RECORD_GIVEN_SOURCE, .given_source = *source}, buffer,
            sizeof(buffer));
}
