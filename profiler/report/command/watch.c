#include "profiler/report/command/watch.h"

#include <signal.h>

#include "profiler/model/bytes.h"
#include "profiler/report/command/display.h"
#include "profiler/report/command/progress.h"
#include "profiler/report/command/snapshot.h"
#include "profiler/report/live/live_view.h"
#include "profiler/report/text/screen.h"

enum {
  REFRESH_MS = 1000,
  PAUSE_PER_READING = 4, /* So that a large profile takes at most a fifth of a core from its job. */
  KEPT_TOTALS = 2,       /* The "now" column covers this many refreshes. */
  NS_PER_MS = 1000000,
  KEY_INTERRUPT = 3,
};

static const int watched_signals[] = {SIGWINCH, SIGINT, SIGTERM, SIGHUP};

enum {
  SIGNAL_COUNT = sizeof(watched_signals) / sizeof(watched_signals[0])
};

struct watch {
  const struct command_options *options;
  uv_loop_t loop;
  uv_timer_t timer;
  uv_signal_t signals[SIGNAL_COUNT];
  struct display display;
  struct live_view view;
  struct snapshot *shown;
  struct live_totals earlier[KEPT_TOTALS]; /* The oldest first. */
  bool is_frozen;
  bool is_ending;
  bool has_user_left;
  /* Snapshots are taken on another thread, so that keys are answered at once. */
  uv_work_t work;
  struct snapshot_source source;
  struct snapshot *next;
  uint64_t reading_ms;
};

static void close_handle(uv_handle_t *handle, void *unused) {
  (void)unused;
  uv_close(handle, NULL);
}

static void end(struct watch *watch, bool has_user_left) {
  if (!watch->is_ending) {
    watch->is_ending = true;
    watch->has_user_left = has_user_left;
    display_restore(&watch->display);
    uv_walk(&watch->loop, close_handle, NULL);
  }
}

static void add_footer(const struct watch *watch, struct buffer *footer) {
  struct buffer text = {0};
  if (watch->view.shows_stacks) {
    buffer_add_text(&text, "q quit   t back   j down   k up");
  } else {
    buffer_format(&text, "q quit   t stacks   l %s   s sort by %s   m metric",
                  watch->view.shows_lines ? "functions" : "lines",
                  watch->view.ranks_by_total ? "now" : "total");
  }
  buffer_format(&text, "   space %s", watch->is_frozen ? "go on" : "freeze");
  struct screen screen = {.output = footer,
                          .columns = watch->view.columns,
                          .has_color = watch->options->report.wants_color};
  screen_write(&screen, watch->is_frozen ? STYLE_WARNING : STYLE_FAINT, buffer_bytes(&text).data);
  buffer_free(&text);
}

static void draw(struct watch *watch) {
  if (watch->is_ending) {
    return;
  }
  struct display_size size =
      display_measure(&watch->display, report_columns(&watch->options->report));
  struct live_view *view = &watch->view;
  view->analysis = &watch->shown->analysis;
  view->totals = &watch->shown->totals;
  view->earlier = &watch->earlier[0];
  while (view->earlier->elapsed_us == 0 && view->earlier < &watch->earlier[KEPT_TOTALS - 1]) {
    view->earlier++;
  }
  view->columns = size.columns;
  view->rows = size.rows - 1;
  view->can_scroll = watch->display.is_full_screen;
  struct buffer frame = {0};
  struct buffer footer = {0};
  if (watch->display.has_keys) {
    add_footer(watch, &footer);
  }
  if (!live_view_write(view, &frame)) {
    end(watch, false);
  } else if (!display_show(&watch->display, buffer_bytes(&frame), buffer_bytes(&footer))) {
    end(watch, true);
  }
  buffer_free(&frame);
  buffer_free(&footer);
}

static enum report_metric next_metric(const struct profile *profile, enum report_metric metric) {
  do {
    metric = (enum report_metric)((metric + 1) % REPORT_METRIC_COUNT);
  } while (!measure_is_recorded(profile, report_metric_measure(metric)));
  return metric;
}

static void on_key(void *context, char key) {
  struct watch *watch = context;
  switch (key) {
    case 'q':
    case KEY_INTERRUPT:
      end(watch, true);
      break;
    case 't':
      watch->view.shows_stacks = !watch->view.shows_stacks;
      watch->view.skipped_rows = 0;
      break;
    case 'j':
      watch->view.skipped_rows += watch->view.rows / 2;
      break;
    case 'k':
      watch->view.skipped_rows -= watch->view.skipped_rows > watch->view.rows / 2
                                      ? watch->view.rows / 2
                                      : watch->view.skipped_rows;
      break;
    case 'l':
      watch->view.shows_lines = !watch->view.shows_lines;
      break;
    case 's':
      watch->view.ranks_by_total = !watch->view.ranks_by_total;
      break;
    case 'm':
      watch->view.metric = next_metric(&watch->shown->profile, watch->view.metric);
      break;
    case ' ':
      watch->is_frozen = !watch->is_frozen;
      break;
    default:
      break;
  }
  draw(watch);
}

static void on_signal(uv_signal_t *handle, int number) {
  struct watch *watch = handle->loop->data;
  if (number != SIGWINCH) {
    end(watch, true);
  } else if (watch->display.is_full_screen) {
    draw(watch);
  }
}

static void take_next(uv_work_t *work) {
  struct watch *watch = work->data;
  uint64_t start_ns = uv_hrtime();
  watch->next = snapshot_take(&watch->source);
  watch->reading_ms = (uv_hrtime() - start_ns) / NS_PER_MS;
}

static void show_next(struct watch *watch) {
  if (watch->shown != NULL) {
    live_totals_free(&watch->earlier[0]);
    memmove(watch->earlier, watch->earlier + 1, sizeof(watch->earlier) - sizeof(*watch->earlier));
    watch->earlier[KEPT_TOTALS - 1] = watch->shown->totals;
    watch->shown->totals = (struct live_totals){0};
  }
  snapshot_free(watch->shown);
  watch->shown = watch->next;
  watch->next = NULL;
  draw(watch);
}

static void on_timer(uv_timer_t *timer);

static void on_taken(uv_work_t *work, int status) {
  (void)status;
  struct watch *watch = work->data;
  if (watch->next == NULL) {
    end(watch, false);
  } else if (!watch->is_frozen) {
    show_next(watch);
  }
  snapshot_free(watch->next);
  uint64_t pause_ms = watch->reading_ms * PAUSE_PER_READING;
  if (!watch->is_ending) {
    uv_timer_start(&watch->timer, on_timer, pause_ms > REFRESH_MS ? pause_ms : REFRESH_MS, 0);
  }
}

static void on_timer(uv_timer_t *timer) {
  struct watch *watch = timer->loop->data;
  if (watch->is_frozen) {
    uv_timer_start(timer, on_timer, REFRESH_MS, 0);
  } else if (uv_queue_work(&watch->loop, &watch->work, take_next, on_taken) != 0) {
    end(watch, false);
  }
}

static void run_loop(struct watch *watch) {
  watch->loop.data = watch;
  uv_timer_init(&watch->loop, &watch->timer);
  for (size_t i = 0; i < SIGNAL_COUNT; i++) {
    if (uv_signal_init(&watch->loop, &watch->signals[i]) == 0) {
      uv_signal_start(&watch->signals[i], on_signal, watched_signals[i]);
    }
  }
  display_open(&watch->display, &watch->loop);
  on_taken(&watch->work, 0);
  uv_run(&watch->loop, UV_RUN_DEFAULT);
  uv_loop_close(&watch->loop);
}

bool watch_run(const struct input_files *files, const struct command_options *options) {
  struct watch watch = {
      .source = {.files = files, .options = options},
      .options = options,
      .display = {.on_key = on_key, .context = &watch},
      .view = {.metric = options->report.metric,
               .shows_stacks = options->report.view == REPORT_VIEW_STACKS,
               .shows_lines = options->report.view == REPORT_VIEW_LINES},
      .work.data = &watch,
  };
  progress_start();
  take_next(&watch.work);
  progress_stop();
  watch.reading_ms = 0; /* Only the first reading has a long run's past to read. */
  if (watch.next == NULL || uv_loop_init(&watch.loop) != 0) {
    snapshot_free(watch.next);
    snapshot_source_free(&watch.source);
    return true;
  }
  run_loop(&watch);
  snapshot_free(watch.shown);
  snapshot_source_free(&watch.source);
  for (size_t i = 0; i < KEPT_TOTALS; i++) {
    live_totals_free(&watch.earlier[i]);
  }
  return !watch.has_user_left;
}
