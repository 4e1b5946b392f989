/* What the reader should know before trusting the numbers. */
#include <inttypes.h>

#include "profiler/model/loss.h"
#include "profiler/report/text/deaths.h"
#include "profiler/report/text/hosts.h"
#include "profiler/report/text/missed_pythons.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/views.h"
#include "profiler/system/clock.h"

/* Any start and exit leave some time that is not sampled, or is guessed. It is worth a warning only
 * if it reaches both of these. */
enum {
  NOTABLE_PERCENT = 5,
  NOTABLE_US = 50 * US_PER_MS,
};

enum {
  NOTABLE_LOST_DIVISOR = 100
};

static void warn_of_loss(const struct profile *profile, enum loss_cause cause,
                         struct screen *screen) {
  uint32_t count = 0;
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    count += loss_has_hit(profile, id, cause) ? 1 : 0;
  }
  struct buffer text = {0};
  buffer_format(&text, "The profile is incomplete: %s", loss_text(cause));
  if (count > 0) {
    buffer_format(&text, " (%" PRIu32 " %s)", count, count == 1 ? "process" : "processes");
  }
  buffer_add_text(&text, ".");
  screen_paragraph(screen, STYLE_WARNING, &text);
}

static void warn_of_losses(const struct profile *profile, struct screen *screen) {
  for (enum loss_cause cause = 0; cause < LOSS_CAUSE_COUNT; cause++) {
    if ((profile->losses & loss_set_of(cause)) != 0) {
      warn_of_loss(profile, cause, screen);
    }
  }
}

/* 0 while a root runs. An attached run is expected to stop before its processes do. */
static uint32_t count_outliving_processes(const struct analysis *analysis) {
  uint32_t count = 0;
  for (uint32_t id = 1; id <= analysis->profile->process_count; id++) {
    const struct process_role *role = &analysis->roles.processes[id];
    const struct profile_process *process = profile_process(analysis->profile, id);
    if (process->has_ended || role->is_helper ||
        analysis->profile->runs[process->run].is_attached) {
      continue;
    }
    if (role->is_main) {
      return 0;
    }
    count += process_is_chosen(id, analysis->options->process) ? 1 : 0;
  }
  return count;
}

static void warn_of_outliving_processes(const struct analysis *analysis, struct screen *screen) {
  uint32_t count = count_outliving_processes(analysis);
  if (count == 0) {
    return;
  }
  struct buffer text = {0};
  buffer_format(&text, "%" PRIu32 " %s ", count, count == 1 ? "process" : "processes");
  if (analysis->options->is_recording) {
    buffer_format(&text, "%s still running, and will be recorded to the end.",
                  count == 1 ? "is" : "are");
  } else {
    buffer_format(&text, "%s still running where the profile stops.", count == 1 ? "was" : "were");
  }
  screen_paragraph(screen, STYLE_WARNING, &text);
}

static void warn_of_duration(const struct profile *profile, struct screen *screen) {
  for (size_t i = 0; i < profile->run_count; i++) {
    if (profile->runs[i].was_limited) {
      screen_sentence(screen, STYLE_WARNING,
                      "Recording stopped at the end of --prof-duration, and the program ran on.");
      return;
    }
  }
}

static void warn_of_folding(const struct profile *profile, struct screen *screen) {
  if (profile->is_folded) {
    screen_sentence(screen, STYLE_WARNING,
                    "The totals are of the whole run, and the causes of waits of its latest part. "
                    "For findings, run " REPORT_COMMAND_NAME ".");
  }
}

bool view_warns_of_lost_samples(const struct analysis *analysis) {
  const struct sampling_totals *sampling = &analysis->totals.sampling;
  /* One torn stack is a large share of a short run's samples, and still means nothing. */
  return sampling->lost_samples > 1 &&
         sampling->lost_samples >=
             (sampling->cpu_samples + sampling->lost_samples + NOTABLE_LOST_DIVISOR - 1) /
                 NOTABLE_LOST_DIVISOR;
}

static bool is_notable(uint64_t part_us, uint64_t whole_us) {
  return part_us >= NOTABLE_US && part_us >= whole_us / 100 * NOTABLE_PERCENT;
}

static void warn_of_missing_samples(const struct analysis *analysis, struct screen *screen) {
  const struct overall_totals *totals = &analysis->totals;
  bool has_lost = view_warns_of_lost_samples(analysis);
  struct buffer text = {0};
  if (is_notable(totals->not_sampled_cpu_us, totals->time.cpu_us)) {
    phrase_share(&text, totals->not_sampled_cpu_us, totals->time.cpu_us);
    buffer_format(&text, " of the CPU time was not sampled.%s", has_lost ? " " : "");
  }
  if (has_lost) {
    phrase_lost_samples(&text, analysis);
  }
  if (text.size > 0 || text.has_failed) {
    screen_paragraph(screen, STYLE_WARNING, &text);
  }
}

/* False if the guessed share of this kind of time is not notable. */
static bool add_guessed_share(struct buffer *text, const struct analysis *analysis,
                              enum measure guessed, enum measure whole) {
  if (!is_notable(analysis->sums.of[guessed], analysis_whole(analysis, whole))) {
    return false;
  }
  buffer_add_text(text, text->size > 0 ? " and " : "Stacks are guesses for ");
  phrase_share(text, analysis->sums.of[guessed], analysis_whole(analysis, whole));
  buffer_format(text, " of the %s", phrase_measure(whole));
  return true;
}

static void warn_of_guesses(const struct analysis *analysis, struct screen *screen) {
  struct buffer text = {0};
  bool has_cpu = add_guessed_share(&text, analysis, MEASURE_GUESSED_CPU, MEASURE_CPU);
  if (add_guessed_share(&text, analysis, MEASURE_GUESSED_WALL, MEASURE_WALL) || has_cpu) {
    buffer_add_text(&text, ".");
    screen_paragraph(screen, STYLE_WARNING, &text);
  }
}

static void warn_of_empty_report(const struct analysis *analysis, struct screen *screen) {
  const struct overall_totals *totals = &analysis->totals;
  if (totals->paused_us > 0 && totals->time.wall_us == 0) {
    screen_sentence(screen, STYLE_WARNING,
                    "Recording was paused throughout: call profpython.resume().");
  } else if (analysis->measure == MEASURE_AWAIT && analysis->whole == 0) {
    screen_sentence(screen, STYLE_WARNING, "No task or greenlet was seen waiting.");
  }
}

void view_write_losses(const struct analysis *analysis, struct screen *screen) {
  warn_of_losses(analysis->profile, screen);
  hosts_warn_of_missing(analysis, screen);
}

void view_write_warnings_beside(const struct analysis *analysis, const struct hangs *hangs,
                                struct screen *screen) {
  warn_of_losses(analysis->profile, screen);
  deaths_warn(analysis, hangs_have_lost_worker(hangs), screen);
  warn_of_empty_report(analysis, screen);
  hosts_warn_of_missing(analysis, screen);
  missed_pythons_warn(analysis, screen);
  warn_of_duration(analysis->profile, screen);
  warn_of_outliving_processes(analysis, screen);
  warn_of_missing_samples(analysis, screen);
  warn_of_guesses(analysis, screen);
  warn_of_folding(analysis->profile, screen);
}

void view_write_warnings(const struct analysis *analysis, struct screen *screen) {
  view_write_warnings_beside(analysis, &(struct hangs){0}, screen);
}
