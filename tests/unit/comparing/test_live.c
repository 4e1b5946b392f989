#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/live/live_view.h"
#include "profiler/report/text/glyph.h"
#include "tests/unit/report/rendering.h"

struct reading {
  struct profile profile;
  struct analysis analysis;
  struct live_totals totals;
};

static void read_first(const struct draft *draft, size_t size, struct reading *reading) {
  static const struct report_options options;
  *reading = (struct reading){0};
  assert_int_equal(draft_read_first(draft, size, SIZE_MAX, &reading->profile).error, PROFILE_OK);
  assert_true(analysis_build(&reading->analysis, &reading->profile, &options));
  assert_true(live_totals_build(&reading->totals, &reading->analysis));
}

static void free_reading(struct reading *reading) {
  live_totals_free(&reading->totals);
  analysis_free(&reading->analysis);
  profile_free(&reading->profile);
}

/* Returns the size of the profile at that time. */
static size_t reach(struct draft *draft, uint64_t time_us) {
  DRAFT_ADD(draft, RECORD_CHECKPOINT, .checkpoint = {.time_us = time_us});
  return draft->size;
}

/* The frame that follows one which had seen `earlier_size` bytes. Valid until the next call. */
static const char *show(const struct draft *draft, size_t earlier_size, struct live_view view) {
  static struct buffer text;
  struct reading earlier;
  struct reading now;
  read_first(draft, earlier_size, &earlier);
  read_first(draft, draft->size, &now);
  view.analysis = &now.analysis;
  view.totals = &now.totals;
  view.earlier = &earlier.totals;
  view.columns = view.columns > 0 ? view.columns : 120;
  view.rows = view.rows > 0 ? view.rows : 40;
  buffer_free(&text);
  assert_true(live_view_write(&view, &text));
  free_reading(&earlier);
  free_reading(&now);
  return text.data;
}

/* For 10 s a pool's worker loads. For 2 s more it trains at half speed, and another is idle. */
static struct draft two_phases(size_t *first_size) {
  struct draft draft = draft_begin("host", 0);
  uint64_t root = draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  uint64_t busy = draft_process(&draft, root, PROCESS_ORIGIN_FORK, "python|app.py");
  uint64_t idle = draft_process(&draft, root, PROCESS_ORIGIN_FORK, "python|app.py");
  add_time(&draft, root, APP("main:30"), 0, SECOND);
  add_time(&draft, idle, FORK POOL_WORKER, 0, SECOND);
  add_time(&draft, busy, FORK POOL_WORKER APP("load:3"), 10 * SECOND, 10 * SECOND);
  *first_size = reach(&draft, 10 * SECOND);
  add_time(&draft, busy, FORK POOL_WORKER APP("train:8"), SECOND, 2 * SECOND);
  reach(&draft, 12 * SECOND);
  return draft;
}

static void now_is_what_came_since_the_earlier_reading(void **state) {
  (void)state;
  size_t first_size;
  struct draft draft = two_phases(&first_size);
  const char *text = show(&draft, first_size, (struct live_view){0});
  assert_line(text, "0.5 cores busy now*12.00 s wall*11.00 s CPU");
  assert_line(text, "50%*11.00 s*pool worker*train*app.py:8");
  assert_line(text, "0%*pool worker*idle");
  assert_line(text, "0%*main*main*app.py:30");
  assert_true(assert_line(text, "50%* 1.00 s*train") < assert_line(text, "0%*10.00 s*load"));

  text = show(&draft, first_size, (struct live_view){.ranks_by_total = true});
  assert_true(assert_line(text, "50%* 1.00 s*train") > assert_line(text, "0%*10.00 s*load"));
  free(draft.data);
}

static void wall_time_leaves_out_idle_workers(void **state) {
  (void)state;
  size_t first_size;
  struct draft draft = two_phases(&first_size);
  const char *text = show(&draft, first_size, (struct live_view){.metric = REPORT_METRIC_WALL});
  assert_line(text, "100%*12.00 s*main*app.py");
  assert_line(text, "100%*2.00 s*train");
  assert_lacks(text, "pool.py");
  free(draft.data);
}

static void process_that_has_ended_shows_only_among_totals(void **state) {
  (void)state;
  size_t first_size;
  struct draft draft = two_phases(&first_size);
  DRAFT_ADD(&draft, RECORD_PROCESS_END, .process_end = {2, 12 * SECOND, PROCESS_ENDING_EXIT});
  assert_lacks(show(&draft, first_size, (struct live_view){0}), "ended");
  assert_line(show(&draft, first_size, (struct live_view){.ranks_by_total = true}),
              "11.00 s*pool worker*ended");
  free(draft.data);
}

static void crowd_fits_any_screen(void **state) {
  (void)state;
  size_t first_size;
  struct draft draft = two_phases(&first_size);
  for (unsigned i = 0; i < 50; i++) {
    uint64_t worker = draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, "python|\033[2J計算.py");
    add_time(&draft, worker, APP("計算計算計算計算\033[2J:1"), SECOND, SECOND);
  }
  for (unsigned columns = 30; columns < 100; columns += 7) {
    const char *text = show(&draft, first_size, (struct live_view){.columns = columns, .rows = 20});
    assert_lacks(text, "\033");
    size_t count = 0;
    for (struct record_bytes rest = record_text(text); rest.size > 0; count++) {
      assert_true(glyph_measure(bytes_take_part(&rest, "\n"), SIZE_MAX) <= columns);
    }
    assert_int_equal(count, 20);
  }
  assert_line(show(&draft, first_size, (struct live_view){.rows = 20}), "Processes, 10 of 53");
  free(draft.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(now_is_what_came_since_the_earlier_reading),
      cmocka_unit_test(wall_time_leaves_out_idle_workers),
      cmocka_unit_test(process_that_has_ended_shows_only_among_totals),
      cmocka_unit_test(crowd_fits_any_screen),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
