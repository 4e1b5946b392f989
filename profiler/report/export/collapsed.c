/* Collapsed stacks, as flamegraph.pl and inferno read them: "process;thread;frame;frame amount". */
#include <inttypes.h>

#include "profiler/report/export/exports.h"
#include "profiler/report/export/tally.h"
#include "profiler/report/export/track.h"
#include "profiler/report/text/glyph.h"

/* The format has no way to escape its separator. */
static void add_name(struct buffer *output, struct record_bytes name) {
  size_t start = output->size;
  glyph_add_all(output, name);
  for (size_t i = start; i < output->size; i++) {
    if (output->data[i] == ';') {
      output->data[i] = ',';
    }
  }
}

static void add_frame(const struct export_source *source, struct buffer *output, uint32_t stack) {
  struct profile_stack frame = export_frame(source, stack);
  struct export_function function = export_function(source, frame.function);
  add_name(output, function.name);
  if (function.short_path.size == 0) {
    return;
  }
  buffer_add_text(output, " (");
  add_name(output, function.short_path);
  if (frame.line != 0) {
    buffer_format(output, ":%" PRIu32, frame.line);
  }
  buffer_add_text(output, ")");
}

static void add_line(struct export_source *source, struct buffer *output,
                     const struct export_track *track, struct tally_key key, uint64_t amount) {
  add_name(output, export_process_name(source, track->process));
  if (track->thread != 0) {
    buffer_add_text(output, ";");
    add_name(output, export_thread_name(source, track->thread));
  }
  struct export_path path = export_path(source, key.first, key.second);
  for (size_t i = 0; i < path.count; i++) {
    buffer_add_text(output, ";");
    if (i < path.label_count) {
      add_name(output, export_label_frame_name(source, path.stacks[i]));
    } else {
      add_frame(source, output, path.stacks[i]);
    }
  }
  buffer_format(output, " %" PRIu64 "\n", amount);
  buffer_drain(output);
}

static bool add_up(const struct export_source *source, struct export_track track,
                   struct tally *tally) {
  struct export_sample sample;
  while (export_next_sample(source, &track, &sample)) {
    if (sample.amount == 0) {
      continue;
    }
    uint64_t *sum = tally_find(tally, (struct tally_key){sample.item.label, sample.item.stack});
    if (sum == NULL) {
      return false;
    }
    *sum += sample.amount;
  }
  return true;
}

static bool write_tracks(struct export_source *source, struct buffer *output) {
  struct export_track track = {.measure = source->measure};
  bool is_done = true;
  while (is_done && export_next_track(source, &track)) {
    struct tally tally = {.width = 1};
    is_done = add_up(source, track, &tally);
    for (uint32_t row = 1; is_done && row <= tally.keys.count; row++) {
      add_line(source, output, &track, tally_key_at(&tally, row), *tally_amounts_at(&tally, row));
    }
    tally_free(&tally);
  }
  return is_done;
}

bool collapsed_write(const struct profile *profile, const struct report_options *options,
                     struct buffer *output) {
  return export_run(profile, options, output, write_tracks);
}
