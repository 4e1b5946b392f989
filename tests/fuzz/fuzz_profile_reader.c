/* Whatever the reader accepts, every report can show: as valid UTF-8 without control characters,
 * and as text within the width. */
#include "profiler/format/checksum.h"
#include "profiler/format/hash.h"
#include "profiler/format/record_decoder.h"
#include "profiler/format/record_encoder.h"
#include "profiler/model/bytes.h"
#include "profiler/model/reading/joined_reader.h"
#include "profiler/report/findings/findings.h"
#include "profiler/report/live/live_view.h"
#include "profiler/report/prediction/predictor.h"
#include "profiler/report/text/glyph.h"
#include "tests/fuzz/fuzzer.h"

enum {
  MOST_COLUMNS = 120,
  FORMAT_CHOICES = 16, /* Those past the table are text. */
  CHECKPOINT_SIZE_BYTES = 64,
  MOST_WORKERS = 40,
  MOST_CORES = 8,
  MOST_SPAN_US = 2000000, /* The seeds last about so long. */
};

/* Without this, nearly every mutation would end at the next checkpoint. */
static struct buffer with_right_checksums(struct record_bytes input) {
  struct buffer repaired = {0};
  uint32_t checksum = CHECKSUM_START;
  struct decoded_record decoded;
  while (record_decode(input.data, input.size, &decoded) == RECORD_OK) {
    if (decoded.record.type == RECORD_CHECKPOINT) {
      char encoded[CHECKPOINT_SIZE_BYTES];
      decoded.record.checkpoint.checksum = checksum;
      size_t size = record_encode(&decoded.record, encoded, sizeof(encoded));
      buffer_add(&repaired, (struct record_bytes){encoded, size});
      checksum = CHECKSUM_START;
    } else {
      buffer_add(&repaired, bytes_first(input, decoded.size_bytes));
      checksum = checksum_add(checksum, input.data, decoded.size_bytes);
    }
    input = bytes_from(input, decoded.size_bytes);
  }
  buffer_add(&repaired, input);
  return repaired;
}

static ptrdiff_t read_memory(void *context, char *buffer, size_t capacity) {
  struct record_bytes *rest = context;
  size_t size = rest->size < capacity ? rest->size : capacity;
  memcpy(buffer, rest->data, size);
  *rest = bytes_from(*rest, size);
  return (ptrdiff_t)size;
}

static bool merge(struct profile *profile, struct record_bytes bytes) {
  return joined_read(profile, (struct profile_input){read_memory, &bytes}).error == PROFILE_OK;
}

static void check_lines(struct record_bytes text, size_t most_width) {
  while (text.size > 0) {
    struct record_bytes line = bytes_take_part(&text, "\n");
    require(glyph_measure(line, SIZE_MAX) <= most_width);
    while (line.size > 0) {
      uint32_t code_point;
      bytes_take_character(&line, &code_point);
      require(code_point != UTF8_INVALID && !glyph_is_control(code_point));
    }
  }
}

static const struct report_format *choose_format(uint64_t choice) {
  const struct report_format *format = report_format_at(hash_add(choice, 6) % FORMAT_CHOICES);
  return format != NULL ? format : report_format_at(0);
}

static void check_live_view(const struct profile *profile, const struct report_options *options) {
  struct analysis analysis;
  struct live_totals totals;
  struct buffer output = {0};
  require(analysis_build(&analysis, profile, options) && live_totals_build(&totals, &analysis));
  struct live_view view = {.analysis = &analysis,
                           .totals = &totals,
                           .earlier = &(struct live_totals){0},
                           .metric = options->metric,
                           .shows_lines = options->view == REPORT_VIEW_LINES,
                           .ranks_by_total = true,
                           .columns = options->columns,
                           .rows = options->columns};
  require(live_view_write(&view, &output));
  check_lines(buffer_bytes(&output), options->columns);
  buffer_free(&output);
  live_totals_free(&totals);
  analysis_free(&analysis);
}

/* Leaves the question in the options only if the profile can answer it. */
static void ask_what_if(const struct profile *profile, uint64_t choice,
                        struct report_options *options) {
  struct what_if what_if = {.workers = (uint32_t)(hash_add(choice, 10) % MOST_WORKERS),
                            .cores = (uint32_t)(hash_add(choice, 11) % MOST_CORES)};
  if (profile->functions.count > 0) {
    uint32_t function = 1 + (uint32_t)(hash_add(choice, 12) % profile->functions.count);
    what_if.speedups[what_if.speedup_count++] = (struct speedup){
        profile_function_name(profile, function), hash_add(choice, 13) % 2 == 0 ? 100 : 0.01};
  }
  struct analysis analysis;
  struct predictor predictor;
  struct buffer reason = {0};
  struct prediction *answer = &options->prediction;
  require(analysis_build(&analysis, profile, options) && predictor_begin(&predictor, &analysis));
  if (predictor_can_answer(&predictor, &what_if, &reason)) {
    require(predictor_answer(&predictor, &what_if, answer));
    require(answer->low_us <= answer->elapsed_us && answer->elapsed_us <= answer->high_us);
    options->what_if = what_if;
  }
  buffer_free(&reason);
  predictor_free(&predictor);
  analysis_free(&analysis);
}

/* Few seeds have any one kind of finding, and the one report of each may not show it. */
static void check_findings(const struct profile *profile) {
  const struct report_options options = {0};
  struct analysis analysis;
  struct findings findings;
  require(analysis_build(&analysis, profile, &options) &&
          findings_find_for_report(&analysis, &findings));
  for (size_t i = 0; i < findings.count; i++) {
    require(findings.items[i].since_us <= findings.items[i].until_us);
  }
  findings_free(&findings);
  analysis_free(&analysis);
}

/* Each input gets one report, chosen by its hash, which keeps the fuzzer fast. */
static void check_report(const struct profile *profile, uint64_t choice) {
  struct report_options options = {
      .view = (enum report_view)(hash_add(choice, 1) % REPORT_VIEW_COUNT),
      .metric = (enum report_metric)(hash_add(choice, 2) % REPORT_METRIC_COUNT),
      .process = hash_add(choice, 3) % 4 == 0 ? profile->process_count : 0,
      .shows_all_frames = hash_add(choice, 4) % 4 == 0,
      .columns = (unsigned)(1 + hash_add(choice, 5) % MOST_COLUMNS),
  };
  if (hash_add(choice, 7) % FORMAT_CHOICES == 0) {
    check_live_view(profile, &options);
    return;
  }
  const struct report_format *format = choose_format(choice);
  options.base = format->compare != NULL && hash_add(choice, 8) % 8 == 0 ? profile : NULL;
  report_writer *write = options.base != NULL ? format->compare : format->write;
  if (format->shows_prediction && options.base == NULL && options.process == 0 &&
      hash_add(choice, 9) % 4 == 0) {
    ask_what_if(profile, choice, &options);
  }
  struct buffer output = {0};
  require(write(profile, &options, &output));
  if (!format->is_binary) {
    check_lines(buffer_bytes(&output), format == report_format_at(0) ? options.columns : SIZE_MAX);
  }
  buffer_free(&output);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct record_bytes input = {(const char *)data, size};
  uint64_t choice = hash_bytes(0, data, size);
  struct buffer repaired = with_right_checksums(input);
  struct profile profile = {.keeps_samples = choose_format(choice)->needs_samples};
  if (hash_add(choice, 14) % 8 == 0) {
    profile.selection.from_us = hash_add(choice, 15) % MOST_SPAN_US;
    profile.selection.until_us =
        profile.selection.from_us + 1 + hash_add(choice, 16) % MOST_SPAN_US;
  }
  bool merges_original = choice % 8 == 0;
  if (merge(&profile, buffer_bytes(&repaired)) && (!merges_original || merge(&profile, input))) {
    check_findings(&profile);
    check_report(&profile, choice);
  }
  profile_free(&profile);
  buffer_free(&repaired);
  return 0;
}
