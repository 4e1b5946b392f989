#include "profiler/report/html/html_report.h"

#include <limits.h>
#include <math.h>

#include "profiler/model/bytes.h"
#include "profiler/report/analysis/cores.h"
#include "profiler/report/analysis/program.h"
#include "profiler/report/diff/matching.h"
#include "profiler/report/findings/findings.h"
#include "profiler/report/html/page.h"
#include "profiler/report/html/profile_data.h"
#include "profiler/report/json_text.h"
#include "profiler/report/text/hang_story.h"
#include "profiler/report/text/summary.h"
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
static void write_warnings(const struct analysis *analysis, const struct hangs *hangs,
                           struct buffer *output) {
  struct buffer text = {0};
  struct screen screen = {.output = &text, .columns = SHRT_MAX};
  if (analysis->profile->is_cut_off) {
    buffer_add_text(&text, "The profile stops before the end of its run.\n");
  }
  view_write_warnings_beside(analysis, hangs, &screen);
  data_add_built_string(output, "warnings", &text);
}

static void write_run(const struct profile_data *data, struct buffer *output) {
  const struct profile *profile = data->analysis.profile;
  double cores = 0;
  output->has_failed |= !cores_count(profile, NULL, &cores);
  data_add_string(output, "program", name_program(profile));
  data_add_number(output, "startUnixUs", data->origin_unix_us);
  data_add_number(output, "profilerCpuUs", data->analysis.totals.sampling.profiler_cpu_us);
  data_add_number(output, "millicores", isinf(cores) ? 0 : (uint64_t)(cores * MILLICORES_PER_CORE));
}

static struct record_bytes text_or_empty(const char *text) {
  return record_text(text != NULL ? text : "");
}

static void write_selection(const struct profile_data *data, struct buffer *output) {
  const struct profile_selection *selection = &data->analysis.profile->selection;
  data_add_key(output, "selection");
  buffer_add_text(output, "{");
  data_add_number(output, "process", data->chosen_process);
  data_add_string(output, "label", text_or_empty(selection->label));
  data_add_string(output, "thread", text_or_empty(selection->thread));
  data_add_string(output, "focus", text_or_empty(selection->focus));
  data_add_flag(output, "hasSpan", profile_selection_has_span(selection));
  buffer_add_text(output, "}");
}

/* Its cost, time and processes. */
static void write_extent(const struct finding *finding, struct buffer *output) {
  data_add_number(output, "costUs", finding->cost_us);
  data_add_number(output, "sinceUs", finding->since_us);
  data_add_number(output, "untilUs", finding->until_us);
  struct buffer processes = {0};
  for (size_t i = 0; i < finding->process_count; i++) {
    buffer_add_varint(&processes, finding->processes[i]);
  }
  data_add_packed(output, "processes", &processes);
}

static void write_finding(const struct finding *finding, struct buffer *output) {
  data_begin_item(output);
  data_add_string(output, "title", record_text(finding_kind_title(finding->kind)));
  data_add_string(output, "text", buffer_bytes(&finding->text));
  data_add_number(output, "function", finding->function);
  data_add_number(output, "line", finding->line);
  write_extent(finding, output);
  buffer_add_text(output, "}");
}

static void write_sentence(const struct profile *profile, const struct story_sentence *sentence,
                           struct buffer *output) {
  data_begin_item(output);
  data_add_string(output, "text", buffer_bytes(&sentence->text));
  data_add_key(output, "frames");
  buffer_add_text(output, "[");
  for (size_t i = HANG_MAX_FRAMES; i-- > 0;) {
    if (sentence->place.frames[i] != 0) {
      const struct profile_stack *frame = profile_stack(profile, sentence->place.frames[i]);
      data_begin_item(output);
      data_add_number(output, "function", frame->function);
      data_add_number(output, "line", frame->line);
      buffer_add_text(output, "}");
    }
  }
  buffer_add_text(output, "]}");
}

static void write_hangs(const struct analysis *analysis, const struct hangs *hangs,
                        struct buffer *output) {
  data_add_key(output, "hangs");
  buffer_add_text(output, "[");
  for (size_t i = 0; i < hangs->count; i++) {
    struct finding finding = hang_as_finding(analysis->profile, &hangs->items[i]);
    struct hang_story story;
    output->has_failed |= !hang_story_tell(analysis, &hangs->items[i], &story);
    data_begin_item(output);
    data_add_string(output, "title", buffer_bytes(&story.title));
    write_extent(&finding, output);
    data_add_key(output, "sentences");
    buffer_add_text(output, "[");
    for (size_t j = 0; j < story.count; j++) {
      write_sentence(analysis->profile, &story.sentences[j], output);
    }
    buffer_add_text(output, "]}");
    hang_story_free(&story);
  }
  buffer_add_text(output, "]");
}

static void write_findings(const struct findings *findings, struct buffer *output) {
  data_add_key(output, "findings");
  buffer_add_text(output, "[");
  for (size_t i = 0; i < findings->count; i++) {
    write_finding(&findings->items[i], output);
  }
  buffer_add_text(output, "]");
}

static void write_library_calls(struct library_calls calls, struct buffer *output) {
  data_add_key(output, "libraryCalls");
  buffer_add_text(output, "[");
  for (size_t i = 0; i < calls.count; i++) {
    data_begin_item(output);
    data_add_number(output, "function", calls.items[i].function);
    data_add_number(output, "amount", calls.items[i].amount);
    data_add_number(output, "caller", calls.items[i].caller);
    buffer_add_text(output, "}");
  }
  buffer_add_text(output, "]");
}

/* What the text summary concludes under the same options. The page does not derive it again. */
static void write_verdicts(const struct profile *profile, const struct report_options *options,
                           struct buffer *output) {
  struct analysis analysis;
  struct summary summary = {0};
  if (analysis_build(&analysis, profile, options) && summary_gather(&summary, &analysis)) {
    write_warnings(&analysis, &summary.findings.hangs, output);
    write_hangs(&analysis, &summary.findings.hangs, output);
    write_findings(&summary.findings, output);
    stack_data_write(&analysis, output);
    write_library_calls(library_calls_best(summary.calls, summary.calls.count), output);
    wait_data_write_lines(&analysis, output);
    data_add_flag(output, "hasContention", summary.has_contention);
  } else {
    output->has_failed = true;
  }
  summary_free(&summary);
  analysis_free(&analysis);
}

static void write_base(const struct profile *current, const struct report_options *options,
                       struct buffer *output) {
  const struct profile *base = options->base;
  struct profile_data data;
  struct function_matching matching = {0};
  if (profile_data_open(&data, base, options, false) &&
      function_matching_build(&matching, base, current)) {
    struct buffer partners = {0};
    for (uint32_t id = 1; id <= base->functions.count; id++) {
      buffer_add_varint(&partners, matching.current_of_base[id]);
    }
    buffer_add_varint(&partners, current->functions.count + 1); /* That for compiled tasks. */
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
  write_selection(data, output);
  write_verdicts(profile, options, output);
  prediction_data_write(data, output);
  data_add_key(output, "current");
  profile_data_write(data, output);
  if (options->base != NULL) {
    write_base(profile, options, output);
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
  bool is_open = profile_data_open(&data, profile, options, profile->keeps_samples);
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
