#include "profiler/report/html/html_report.h"

#include <limits.h>

#include "profiler/model/bytes.h"
#include "profiler/report/analysis/program.h"
#include "profiler/report/diff/matching.h"
#include "profiler/report/findings/findings.h"
#include "profiler/report/html/page.h"
#include "profiler/report/html/profile_data.h"
#include "profiler/report/json_text.h"
#include "profiler/report/text/views.h"

enum {
  MILLICORES_PER_CORE = 1000
};

static struct record_bytes name_program(const struct profile *profile) {
  if (profile->process_count == 0) {
    return record_text("");
  }
  const struct profile_process *root = profile_process(profile, 1);
  return root->kind == PROCESS_KIND_PROFILED
             ? program_name(program_find(profile_text(profile, root->argv)))
             : program_name_unprofiled(profile, root);
}

/* The text views' warnings, one on each line. */
static void write_warnings(const struct analysis *analysis, struct buffer *output) {
  struct buffer text = {0};
  struct screen screen = {.output = &text, .columns = SHRT_MAX};
  if (analysis->profile->is_cut_off) {
    buffer_add_text(&text, "The profile stops before the end of its run.\n");
  }
  view_write_warnings(analysis, &screen);
  data_add_built_string(output, "warnings", &text);
}

static void write_run(const struct profile_data *data, struct buffer *output) {
  const struct profile *profile = data->analysis.profile;
  const struct overall_totals *totals = &data->analysis.totals;
  struct memory_point peak = memory_resident_peak(profile);
  data_add_string(output, "program", name_program(profile));
  data_add_number(output, "startUnixUs", data->start_unix_us);
  data_add_number(output, "pausedUs", totals->paused_us);
  data_add_number(output, "profilerCpuUs", totals->sampling.profiler_cpu_us);
  data_add_number(output, "peakBytes", peak.bytes);
  data_add_number(output, "peakTimeUs", profile_data_time_us(data, peak.unix_us));
  write_warnings(&data->analysis, output);
}

static void write_findings(const struct profile *profile, struct buffer *output) {
  struct findings findings = {0};
  if (!findings_find(profile, &findings)) {
    output->has_failed = true;
  }
  data_add_number(output, "millicores", (uint64_t)(findings.cores * MILLICORES_PER_CORE));
  data_add_key(output, "findings");
  buffer_add_text(output, "[");
  for (size_t i = 0; i < findings.count; i++) {
    const struct finding *finding = &findings.items[i];
    data_begin_item(output);
    data_add_string(output, "title", record_text(finding_kind_title(finding->kind)));
    data_add_string(output, "text", buffer_bytes(&finding->text));
    data_add_number(output, "costUs", finding->cost_us);
    data_add_number(output, "function", finding->function);
    data_add_number(output, "line", finding->line);
    buffer_add_text(output, "}");
  }
  buffer_add_text(output, "]");
  findings_free(&findings);
}

static void write_source(const struct profile *profile, struct buffer *output) {
  struct buffer places = {0};
  data_add_key(output, "sourceTexts");
  buffer_add_text(output, "[");
  for (uint32_t id = 1; id <= profile->source_keys.count; id++) {
    const struct profile_source_key *key = intern_table_key(&profile->source_keys, id, NULL);
    buffer_add_varint(&places, key->file);
    buffer_add_varint(&places, key->line);
    json_separate(output);
    json_add_string(output, profile_source_line(profile, key->file, key->line));
  }
  buffer_add_text(output, "]");
  data_add_packed(output, "sourcePlaces", &places);
}

static void write_base(const struct profile *base, const struct profile *current,
                       struct buffer *output) {
  struct profile_data data;
  struct function_matching matching = {0};
  if (profile_data_open(&data, base, PROFILE_ALL_PROCESSES, false) &&
      function_matching_build(&matching, base, current)) {
    struct buffer partners = {0};
    for (uint32_t id = 1; id <= base->functions.count; id++) {
      buffer_add_varint(&partners, matching.current_of_base[id]);
    }
    data_add_packed(output, "matches", &partners);
    data_add_key(output, "base");
    profile_data_write(&data, output);
  } else {
    output->has_failed = true;
  }
  function_matching_free(&matching);
  profile_data_free(&data);
}

static void write_payload(const struct profile_data *data, const struct report_options *options,
                          struct buffer *output) {
  const struct profile *profile = data->analysis.profile;
  buffer_add_text(output, "{");
  data_add_string(output, "metric", record_text(report_metric_name(options->metric)));
  data_add_flag(output, "showsAllFrames", options->shows_all_frames);
  write_run(data, output);
  write_findings(profile, output);
  write_source(profile, output);
  data_add_key(output, "current");
  profile_data_write(data, output);
  if (options->base != NULL) {
    write_base(options->base, profile, output);
  }
  buffer_add_text(output, "}");
}

/* In JSON a "<" can only be in a string. Without any, nothing can end the script element. */
static void add_inside_script(struct buffer *output, struct record_bytes json) {
  for (size_t at; (at = bytes_find(json, "<")) != BYTES_NOT_FOUND;) {
    buffer_add(output, bytes_first(json, at));
    buffer_add_text(output, "\\u003c");
    json = bytes_from(json, at + 1);
  }
  buffer_add(output, json);
}

bool html_report_write(const struct profile *profile, const struct report_options *options,
                       struct buffer *output) {
  struct profile_data data;
  struct buffer payload = {0};
  bool is_open = profile_data_open(&data, profile, options->process, profile->keeps_samples);
  if (is_open) {
    write_payload(&data, options, &payload);
  }
  profile_data_free(&data);

  struct record_bytes page = html_page();
  size_t mark = bytes_find(page, HTML_PAGE_PAYLOAD_MARK);
  buffer_add(output, bytes_first(page, mark));
  add_inside_script(output, buffer_bytes(&payload));
  buffer_add(output, bytes_from(page, mark + strlen(HTML_PAGE_PAYLOAD_MARK)));
  bool is_done = is_open && !payload.has_failed && !output->has_failed;
  buffer_free(&payload);
  return is_done;
}
