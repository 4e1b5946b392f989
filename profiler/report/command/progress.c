#include "profiler/report/command/progress.h"

#include <stdio.h>
#include <uv.h>

#include "profiler/report/report.h"

#define NS_PER_S UINT64_C(1000000000)
#define REDRAW_NS (NS_PER_S / 5)

static struct {
  bool is_started;
  uv_thread_t thread;
  uv_cond_t stopping;
  uv_mutex_t lock; /* Guards the other fields, and standard error. */
  bool must_stop;
  const char *step;
  uint64_t size_bytes;
  uint64_t done_bytes;
  int drawn_columns;
} progress;

/* Blanks work on every terminal, which an escape sequence does not. */
static void erase(void) {
  if (progress.drawn_columns > 0) {
    fprintf(stderr, "\r%*s\r", progress.drawn_columns, "");
    progress.drawn_columns = 0;
  }
}

static void draw(uint64_t elapsed_ns) {
  char share[sizeof(", 100%")] = "";
  if (progress.size_bytes > 0 && progress.done_bytes <= progress.size_bytes) {
    snprintf(share, sizeof(share), ", %.0f%%",
             100 * (double)progress.done_bytes / (double)progress.size_bytes);
  }
  int size = fprintf(stderr, "\r" REPORT_COMMAND_NAME ": %s%s (%u s)", progress.step, share,
                     (unsigned)(elapsed_ns / NS_PER_S));
  progress.drawn_columns = size - 1 > progress.drawn_columns ? size - 1 : progress.drawn_columns;
}

static void keep_drawing(void *unused) {
  (void)unused;
  uint64_t start_ns = uv_hrtime();
  uv_mutex_lock(&progress.lock);
  while (!progress.must_stop) {
    uint64_t elapsed_ns = uv_hrtime() - start_ns;
    if (elapsed_ns >= NS_PER_S) {
      draw(elapsed_ns);
    }
    uv_cond_timedwait(&progress.stopping, &progress.lock, REDRAW_NS);
  }
  erase();
  uv_mutex_unlock(&progress.lock);
}

/* Whatever fails, the report goes on without the line. */
void progress_start(void) {
  progress.step = "reading the profile";
  progress.must_stop = false;
  progress.is_started = uv_guess_handle(2) == UV_TTY && uv_mutex_init(&progress.lock) == 0 &&
                        uv_cond_init(&progress.stopping) == 0 &&
                        uv_thread_create(&progress.thread, keep_drawing, NULL) == 0;
}

void progress_stop(void) {
  if (!progress.is_started) {
    return;
  }
  uv_mutex_lock(&progress.lock);
  progress.must_stop = true;
  uv_cond_signal(&progress.stopping);
  uv_mutex_unlock(&progress.lock);
  uv_thread_join(&progress.thread);
  uv_cond_destroy(&progress.stopping);
  uv_mutex_destroy(&progress.lock);
  progress.is_started = false;
}

void progress_hold(void) {
  if (progress.is_started) {
    uv_mutex_lock(&progress.lock);
    erase();
  }
}

void progress_release(void) {
  if (progress.is_started) {
    uv_mutex_unlock(&progress.lock);
  }
}

void progress_begin_step(const char *step, uint64_t size_bytes) {
  progress_hold();
  progress.step = step;
  progress.size_bytes = size_bytes;
  progress.done_bytes = 0;
  progress_release();
}

void progress_advance(uint64_t size_bytes) {
  if (progress.is_started) {
    uv_mutex_lock(&progress.lock);
    progress.done_bytes += size_bytes;
    uv_mutex_unlock(&progress.lock);
  }
}
