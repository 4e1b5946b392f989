/* speedscope's own format: one sampled profile for each track, in time order, with a frame for each
 * function. */
#include <stdlib.h>

#include "profiler/report/export/exports.h"
#include "profiler/report/export/track.h"
#include "profiler/report/json_text.h"

#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

struct speedscope {
  struct export_source *source;
  struct buffer *output;
  struct buffer frames;
  uint32_t *frame_numbers; /* From 1, by function. */
  uint32_t frame_count;
};

static void describe_frame(struct speedscope *writer, uint32_t stack, bool is_label) {
  struct export_source *source = writer->source;
  struct export_function function = export_function(source, export_frame(source, stack).function);
  struct buffer *frames = &writer->frames;
  buffer_add_text(frames, frames->size > 0 ? ",\n{\"name\":" : "\n{\"name\":");
  json_add_string(frames, is_label ? export_label_frame_name(source, stack) : function.name);
  if (function.path.size > 0) {
    buffer_add_text(frames, ",\"file\":");
    json_add_string(frames, function.path);
  }
  if (function.line != 0) {
    buffer_add_text(frames, ",\"line\":");
    json_add_number(frames, function.line);
  }
  buffer_add_text(frames, "}");
}

static void add_stack(struct speedscope *writer, const struct export_sample *sample) {
  struct export_path path = export_path(writer->source, sample->item.label, sample->item.stack);
  json_separate(writer->output);
  buffer_add_text(writer->output, "[");
  for (size_t i = 0; i < path.count; i++) {
    uint32_t *number =
        &writer->frame_numbers[export_frame(writer->source, path.stacks[i]).function];
    if (*number == 0) {
      *number = ++writer->frame_count;
      describe_frame(writer, path.stacks[i], i < path.label_count);
    }
    buffer_add_text(writer->output, i > 0 ? "," : "");
    json_add_number(writer->output, *number - 1);
  }
  buffer_add_text(writer->output, "]");
}

static void add_weight(struct speedscope *writer, const struct export_sample *sample) {
  json_separate(writer->output);
  json_add_number(writer->output, sample->amount);
}

/* Samples that follow each other in one stack become one. */
static void add_samples(struct speedscope *writer, struct export_track track,
                        void (*add)(struct speedscope *, const struct export_sample *)) {
  struct export_sample held = {0};
  struct export_sample next;
  while (export_next_sample(writer->source, &track, &next)) {
    if (next.item.stack == held.item.stack && next.item.label == held.item.label) {
      held.amount += next.amount;
    } else if (next.amount > 0) {
      if (held.amount > 0) {
        add(writer, &held);
      }
      buffer_drain(writer->output);
      held = next;
    }
  }
  if (held.amount > 0) {
    add(writer, &held);
  }
}

static void add_track_name(struct speedscope *writer, const struct export_track *track) {
  struct buffer name = {0};
  buffer_add(&name, export_process_name(writer->source, track->process));
  if (track->thread != 0) {
    buffer_add_text(&name, ", ");
    buffer_add(&name, export_thread_name(writer->source, track->thread));
  }
  json_add_string(writer->output, buffer_bytes(&name));
  writer->output->has_failed |= name.has_failed;
  buffer_free(&name);
}

static void add_profile(struct speedscope *writer, const struct export_track *track,
                        uint64_t amount) {
  struct buffer *output = writer->output;
  json_separate(output);
  buffer_add_text(output, "\n{\"type\":\"sampled\",\"name\":");
  add_track_name(writer, track);
  buffer_format(output, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":",
                measure_is_in_bytes(track->measure) ? "bytes" : "microseconds");
  json_add_number(output, amount);
  buffer_add_text(output, ",\"samples\":[");
  add_samples(writer, *track, add_stack);
  buffer_add_text(output, "],\"weights\":[");
  add_samples(writer, *track, add_weight);
  buffer_add_text(output, "]}");
}

/* Returns the index of the largest. */
static size_t add_profiles(struct speedscope *writer) {
  struct export_track track = {.measure = writer->source->measure};
  uint64_t most = 0;
  size_t largest = 0;
  size_t count = 0;
  while (export_next_track(writer->source, &track)) {
    uint64_t amount = export_track_amount(writer->source, track);
    if (amount > most) {
      most = amount;
      largest = count;
    }
    if (amount > 0) {
      add_profile(writer, &track, amount);
      count++;
    }
  }
  return largest;
}

static bool write_file(struct export_source *source, struct buffer *output) {
  struct speedscope writer = {
      .source = source,
      .output = output,
      .frame_numbers = calloc((size_t)source->function_count + 1, sizeof(*writer.frame_numbers)),
  };
  if (writer.frame_numbers == NULL) {
    return false;
  }
  buffer_add_text(output, "{\"$schema\":\"" SCHEMA "\","
                          "\"exporter\":\"profpython@" PROFPYTHON_VERSION "\",\"name\":");
  json_add_string(output, export_title(source));
  buffer_add_text(output, ",\"profiles\":[");
  size_t largest = add_profiles(&writer);
  buffer_add_text(output, "],\n\"activeProfileIndex\":");
  json_add_number(output, largest);
  buffer_add_text(output, ",\"shared\":{\"frames\":[");
  buffer_add(output, buffer_bytes(&writer.frames));
  buffer_add_text(output, "]}}\n");
  bool is_done = !writer.frames.has_failed;
  buffer_free(&writer.frames);
  free(writer.frame_numbers);
  return is_done;
}

bool speedscope_write(const struct profile *profile, const struct report_options *options,
                      struct buffer *output) {
  return export_run(profile, options, output, write_file);
}
