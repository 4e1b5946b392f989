#include "tests/unit/findings/plot.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t microseconds(double seconds) {
  return (uint64_t)(seconds * (double)SECOND + 0.5);
}

static uint64_t add_thread(struct plot *plot, uint64_t process, double start) {
  uint64_t thread = DRAFT_ADD(&plot->draft, RECORD_THREAD,
                              .thread = {.owner = process, .start_us = microseconds(start)});
  assert_true(thread < PLOT_MAX_THREADS);
  plot->owners[thread] = process;
  plot->ends_us[thread] = microseconds(start);
  return thread;
}

static uint64_t add_process(struct plot *plot, enum process_origin origin, const char *script,
                            double start) {
  char argv[64];
  size_t size = (size_t)snprintf(argv, sizeof(argv), "python%c%s", '\0', script) + 1;
  uint64_t parent = origin != PROCESS_ORIGIN_ROOT ? PLOT_MAIN : 0;
  uint64_t pid = 1001 + plot->draft.counts[RECORD_PROCESS];
  return DRAFT_ADD(&plot->draft, RECORD_PROCESS,
                   .process = {parent, pid, microseconds(start), origin, {argv, size}});
}

struct plot plot_begin(unsigned core_count) {
  struct plot plot = {
      .draft = draft_begin("host", 1000 * SECOND), .core_count = core_count, .slowdown = 1};
  add_thread(&plot, add_process(&plot, PROCESS_ORIGIN_ROOT, "app.py", 0), 0);
  return plot;
}

uint64_t plot_worker(struct plot *plot, double start) {
  uint64_t process = add_process(plot, PROCESS_ORIGIN_FORK, "app.py", start);
  uint64_t site = draft_stack(&plot->draft, 0, STARTING_POOL);
  draft_start_site(&plot->draft, process, draft_plain_context(&plot->draft, site));
  return add_thread(plot, process, start);
}

uint64_t plot_script(struct plot *plot, double start) {
  return plot_named_script(plot, "app.py", start);
}

uint64_t plot_named_script(struct plot *plot, const char *script, double start) {
  return add_thread(plot, add_process(plot, PROCESS_ORIGIN_SPAWN, script, start), start);
}

uint64_t plot_thread(struct plot *plot, uint64_t sibling, double start) {
  return add_thread(plot, plot->owners[sibling], start);
}

void plot_add(struct plot *plot, uint64_t thread, const char *frames, enum activity activity,
              double seconds) {
  struct record_context context = {.stack = draft_stack(&plot->draft, 0, frames),
                                   .activity = activity};
  bool is_running = activity < ACTIVITY_BLOCKED;
  uint64_t wall_us = microseconds(is_running ? seconds * plot->slowdown : seconds);
  draft_sample_in(&plot->draft, thread, draft_context(&plot->draft, context),
                  is_running ? microseconds(seconds) : 0, wall_us);
  plot->ends_us[thread] += wall_us;
}

void plot_run(struct plot *plot, uint64_t thread, const char *frames, double seconds) {
  plot_add(plot, thread, frames, ACTIVITY_PYTHON, seconds);
}

void plot_wait(struct plot *plot, uint64_t thread, const char *frames, double seconds) {
  plot_add(plot, thread, frames, ACTIVITY_BLOCKED, seconds);
}

void plot_task(struct plot *plot, uint64_t thread, const char *frames, enum activity activity,
               double seconds, double submitted) {
  struct draft *draft = &plot->draft;
  uint64_t site = draft_plain_context(draft, draft_stack(draft, 0, MAPPING));
  uint64_t job = draft->counts[RECORD_SUBMISSION] + 1;
  uint64_t start_us = plot->ends_us[thread];
  plot_add(plot, thread, frames, activity, seconds);
  DRAFT_ADD(draft, RECORD_WORKER, .worker = {thread, 1});
  DRAFT_ADD(draft, RECORD_SUBMISSION,
            .submission = {PLOT_MAIN, site, 1, job, 1, microseconds(submitted)});
  DRAFT_ADD(draft, RECORD_TASK,
            .task = {thread, draft->counts[RECORD_FUNCTION], job, start_us,
                     plot->ends_us[thread] - start_us, 0, 1, TASK_HAS_ENDED});
}

void plot_wait_for(struct plot *plot, uint64_t thread, const char *frames, double seconds,
                   enum target_kind kind, uint64_t other, double held) {
  struct draft *draft = &plot->draft;
  uint64_t began_us = plot->ends_us[thread];
  uint64_t context = draft_plain_context(draft, draft_stack(draft, 0, frames));
  uint64_t target = DRAFT_ADD(draft, RECORD_WAIT_TARGET, .wait_target.kind = kind);
  plot_wait(plot, thread, frames, seconds);
  uint64_t ended_us = plot->ends_us[thread];
  DRAFT_ADD(draft, RECORD_WAIT,
            .wait = {thread, context, target, kind, began_us, ended_us, .outcome = WAIT_SATISFIED});
  DRAFT_ADD(draft, RECORD_RELEASE,
            .release = {other, 0, kind, ended_us, held > 0 ? ended_us - microseconds(held) : 0});
}

static void end_processes(struct plot *plot) {
  unsigned char mask[8] = {0};
  for (unsigned core = 0; core < plot->core_count; core++) {
    mask[core / 8] |= (unsigned char)(1U << (core % 8));
  }
  uint64_t ends_us[PLOT_MAX_THREADS] = {0};
  for (uint64_t thread = 1; thread <= plot->draft.counts[RECORD_THREAD]; thread++) {
    DRAFT_ADD(&plot->draft, RECORD_THREAD_END, .thread_end = {thread});
    uint64_t *end_us = &ends_us[plot->owners[thread]];
    *end_us = plot->ends_us[thread] > *end_us ? plot->ends_us[thread] : *end_us;
    ends_us[0] = *end_us > ends_us[0] ? *end_us : ends_us[0];
  }
  for (uint64_t process = 1; process <= plot->draft.counts[RECORD_PROCESS]; process++) {
    DRAFT_ADD(&plot->draft, RECORD_CORES,
              .cores = {process, {(const char *)mask, sizeof(mask)}, plot->quota_millicores});
    DRAFT_ADD(&plot->draft, RECORD_PROCESS_END,
              .process_end = {process, ends_us[process], PROCESS_ENDING_EXIT});
  }
  DRAFT_ADD(&plot->draft, RECORD_RUN_END, .run_end = {ends_us[0]});
  DRAFT_ADD(&plot->draft, RECORD_CHECKPOINT, .checkpoint = {.time_us = ends_us[0]});
}

struct profile plot_read(struct plot *plot) {
  struct profile profile = {0};
  end_processes(plot);
  assert_int_equal(draft_finish(&plot->draft, &profile), PROFILE_OK);
  return profile;
}

struct findings plot_finish(struct plot *plot) {
  struct profile profile = plot_read(plot);
  struct findings findings;
  assert_true(findings_find(&profile, &findings));
  for (size_t i = 0; i < findings.count; i++) {
    const struct profile_function *function =
        profile_function(&profile, findings.items[i].function);
    assert_string_equal(profile_path(&profile, function->file).data, DRAFT_FOLDER "/app.py");
  }
  profile_free(&profile);
  return findings;
}

void assert_no_finding(struct plot *plot) {
  struct findings findings = plot_finish(plot);
  assert_string_equal(findings.count > 0 ? findings.items[0].text.data : "", "");
}

void assert_finding(struct plot *plot, enum finding_kind kind, double seconds, uint32_t line,
                    const char *words) {
  struct findings findings = plot_finish(plot);
  assert_int_equal(findings.count, 1);
  const struct finding *finding = &findings.items[0];
  assert_string_equal(finding_kind_name(finding->kind), finding_kind_name(kind));
  assert_in_range(finding->cost_us, microseconds(seconds * 0.97), microseconds(seconds * 1.03));
  assert_int_equal(finding->line, line);
  if (strstr(finding->text.data, words) == NULL) {
    fail_msg("\"%s\" is not in: %s", words, finding->text.data);
  }
  findings_free(&findings);
}
