#include "profiler/report/json_report.h"

#include <inttypes.h>

#include "profiler/model/loss.h"
#include "profiler/report/findings/findings.h"
#include "profiler/report/json/fields.h"
#include "profiler/report/json/lists.h"
#include "profiler/report/text/hang_story.h"

enum {
  JSON_REPORT_VERSION = 1
};

static void add_totals(struct buffer *output, const struct analysis *analysis) {
  const struct overall_totals *totals = &analysis->totals;
  json_seconds_field(output, "elapsed_s", totals->elapsed_us);
  json_seconds_field(output, "cpu_s", totals->time.cpu_us);
  for (enum measure measure = MEASURE_GUESSED_CPU; measure <= MEASURE_GUESSED_WALL; measure++) {
    if (measure_is_recorded(analysis->profile, measure)) {
      json_amount_field(output, "", measure,
                        totals_of_measure(analysis->profile, analysis->options->process, measure));
    }
  }
  json_seconds_field(output, "profiler_cpu_s", totals->sampling.profiler_cpu_us);
  json_number_field(output, "lost_samples", totals->sampling.lost_samples);
  if (totals->profiled_cpu_us > 0) {
    buffer_format(
        output, ", \"rate_hz\": %.1f",
        without_tie(totals_rate_hz(totals->sampling.cpu_samples, totals->profiled_cpu_us)));
  }
  if (totals->paused_us > 0) {
    json_seconds_field(output, "paused_s", totals->paused_us);
  }
  if (totals->peak_resident_bytes > 0) {
    json_number_field(output, "peak_resident_bytes", totals->peak_resident_bytes);
  }
}

static void add_missing(struct buffer *output, const struct profile *profile) {
  if (profile->missing_count == 0) {
    return;
  }
  json_begin_list(output, "missing");
  for (size_t i = 0; i < profile->missing_count; i++) {
    json_begin_item(output, "host");
    json_add_string(output, profile_text(profile, profile->missing[i].host));
    json_string_field(output, "reason", profile_text(profile, profile->missing[i].reason));
    buffer_add_text(output, "}");
  }
  buffer_add_text(output, "]");
}

static void add_loss(struct buffer *output, const struct profile *profile, enum loss_cause cause) {
  json_begin_item(output, "cause");
  json_add_string(output, record_text(loss_name(cause)));
  json_string_field(output, "text", record_text(loss_text(cause)));
  buffer_add_text(output, ", \"process_ids\": [");
  const char *separator = "";
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    if (loss_has_hit(profile, id, cause)) {
      buffer_format(output, "%s%" PRIu32, separator, id);
      separator = ", ";
    }
  }
  buffer_add_text(output, "]}");
}

static void add_losses(struct buffer *output, const struct profile *profile) {
  if (profile->losses == 0) {
    return;
  }
  json_begin_list(output, "losses");
  for (enum loss_cause cause = 0; cause < LOSS_CAUSE_COUNT; cause++) {
    if ((profile->losses & loss_set_of(cause)) != 0) {
      add_loss(output, profile, cause);
    }
  }
  buffer_add_text(output, "]");
}

static void add_finding(struct buffer *output, const struct profile *profile, const char *kind,
                        const struct finding *finding) {
  json_begin_item(output, "kind");
  json_add_string(output, record_text(kind));
  json_string_field(output, "text", buffer_bytes(&finding->text));
  json_seconds_field(output, "seconds", finding->cost_us);
  if (finding->function != 0) {
    json_place_fields(output, profile, finding->function, finding->line);
  } else {
    buffer_add_text(output, ", \"file\": null, \"line\": null");
  }
  json_seconds_field(output, "since_s", finding->since_us);
  json_seconds_field(output, "until_s", finding->until_us);
  buffer_add_text(output, ", \"process_ids\": [");
  for (size_t i = 0; i < finding->process_count; i++) {
    json_separate(output);
    json_add_number(output, finding->processes[i]);
  }
  buffer_add_text(output, "]}");
}

static void add_hang(struct buffer *output, const struct analysis *analysis,
                     const struct hang *hang) {
  const struct profile *profile = analysis->profile;
  struct finding finding = hang_as_finding(profile, hang);
  hang_story_add_paragraph(&finding.text, analysis, hang);
  add_finding(output, profile, hang_kind_name(hang), &finding);
  output->has_failed |= finding.text.has_failed;
  buffer_free(&finding.text);
}

static bool add_findings(struct buffer *output, const struct analysis *analysis) {
  struct findings findings;
  bool is_done = findings_find_for_report(analysis, &findings);
  json_begin_list(output, "findings");
  for (size_t i = 0; i < findings.hangs.count; i++) {
    add_hang(output, analysis, &findings.hangs.items[i]);
  }
  for (size_t i = 0; i < findings.count; i++) {
    const struct finding *finding = &findings.items[i];
    add_finding(output, analysis->profile, finding_kind_name(finding->kind), finding);
  }
  buffer_add_text(output, "]");
  findings_free(&findings);
  return is_done;
}

static bool add_report(struct buffer *output, const struct analysis *analysis) {
  const struct profile *profile = analysis->profile;
  buffer_format(output, "{\"version\": %d", JSON_REPORT_VERSION);
  json_flag_field(output, "complete", profile_is_complete(profile));
  if (profile_is_attached(profile)) {
    json_flag_field(output, "attached", true);
  }
  add_totals(output, analysis);
  add_missing(output, profile);
  add_losses(output, profile);
  json_add_processes(output, analysis);
  json_add_threads(output, analysis);
  bool is_done = json_add_code(output, analysis, TOTALS_BY_FUNCTION) &&
                 json_add_code(output, analysis, TOTALS_BY_LINE) &&
                 json_add_labels(output, analysis) && json_add_tasks(output, analysis) &&
                 add_findings(output, analysis) && json_add_critical_path(output, analysis);
  json_add_prediction(output, analysis);
  buffer_add_text(output, "}\n");
  return is_done;
}

bool json_report_write(const struct profile *profile, const struct report_options *options,
                       struct buffer *output) {
  struct analysis analysis;
  bool is_done = analysis_build(&analysis, profile, options) && add_report(output, &analysis);
  analysis_free(&analysis);
  return is_done && !output->has_failed;
}
