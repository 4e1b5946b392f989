/* Chrome's trace events, for Perfetto. A slice lasts as long as samples in a row have its frame.
 * Its `dur` is wall time, and its `tdur` CPU time. */
#include <inttypes.h>

#include "profiler/report/export/chrome_samples.h"
#include "profiler/report/export/chrome_tasks.h"
#include "profiler/report/export/chrome_waits.h"
#include "profiler/report/export/exports.h"
#include "profiler/report/export/time_parts.h"
#include "profiler/report/export/unique_ids.h"
#include "profiler/report/json_text.h"
#include "profiler/system/clock.h"

struct slice {
  uint32_t stack;
  bool is_label;
  struct time_spent start; /* On the thread's two clocks. */
  struct time_spent end;
  uint64_t own_us[MEASURE_GUESSED_WALL + 1]; /* By measure. */
};

struct chrome {
  struct export_source *source;
  struct buffer *output;
  struct unique_ids ids;
  struct time_parts parts;
  struct chrome_samples samples;
};

static void begin_event(struct chrome *writer, const char *phase, struct record_bytes name) {
  struct buffer *output = writer->output;
  buffer_drain(output);
  json_separate(output);
  buffer_add_text(output, "\n{\"ph\":\"");
  buffer_add_text(output, phase);
  buffer_add_text(output, "\",\"name\":");
  json_add_string(output, name);
  json_add_field(output, "pid", writer->ids.pid);
  json_add_field(output, "tid", writer->ids.tid);
}

static void add_name_event(struct chrome *writer, const char *event, struct record_bytes name) {
  begin_event(writer, "M", record_text(event));
  buffer_add_text(writer->output, ",\"args\":{\"name\":");
  json_add_string(writer->output, name);
  buffer_add_text(writer->output, "}}");
}

static void add_resident_memory(struct chrome *writer, uint32_t process) {
  const struct memory_series *series =
      &profile_process(writer->source->profile, process)->memory.resident;
  for (size_t i = 0; i < series->count; i++) {
    begin_event(writer, "C", record_text("resident"));
    json_add_field(writer->output, "ts", export_time_us(writer->source, series->points[i].unix_us));
    buffer_format(writer->output, ",\"args\":{\"bytes\":%" PRIu64 "}}", series->points[i].bytes);
  }
}

static void add_process_events(struct chrome *writer, uint32_t process) {
  add_name_event(writer, "process_name", export_process_name(writer->source, process));
  begin_event(writer, "M", record_text("process_sort_index"));
  buffer_format(writer->output, ",\"args\":{\"sort_index\":%" PRIu32 "}}", process);
  add_resident_memory(writer, process);
}

static void add_arguments(struct chrome *writer, const struct slice *slice,
                          const struct export_function *function) {
  struct buffer *output = writer->output;
  buffer_add_text(output, ",\"args\":{");
  if (function->path.size > 0) {
    buffer_add_text(output, "\"file\":");
    json_add_string(output, function->short_path);
    json_add_field(output, "line", function->line);
  }
  for (enum measure part = MEASURE_PYTHON; part <= MEASURE_GUESSED_WALL; part++) {
    if (slice->own_us[part] > 0) {
      json_separate(output);
      buffer_format(output, "\"%s_us\":%" PRIu64, measure_name(part), slice->own_us[part]);
    }
  }
  buffer_add_text(output, "}");
}

static void add_slice(struct chrome *writer, const struct slice *slice) {
  struct export_source *source = writer->source;
  struct buffer *output = writer->output;
  struct export_function function =
      export_function(source, export_frame(source, slice->stack).function);
  const char *category = function.is_native ? "native" : "python";
  begin_event(writer, "X",
              slice->is_label ? export_label_frame_name(source, slice->stack) : function.name);
  buffer_add_text(output, ",\"cat\":");
  json_add_string(output, record_text(slice->is_label ? "label" : category));
  json_add_field(output, "ts", slice->start.wall_us);
  json_add_field(output, "dur", slice->end.wall_us - slice->start.wall_us);
  json_add_field(output, "tts", slice->start.cpu_us);
  json_add_field(output, "tdur", slice->end.cpu_us - slice->start.cpu_us);
  add_arguments(writer, slice, &function);
  buffer_add_text(output, "}");
}

/* Finds the end and the own time of the slice that a sample begins at this depth. */
static bool measure_slice(struct chrome *writer, const struct export_track *track, size_t index,
                          size_t depth, struct slice *slice) {
  const struct chrome_samples *samples = &writer->samples;
  slice->end = slice->start;
  do {
    const struct chrome_sample *sample = &samples->items[index];
    slice->end.wall_us = sample->end_us;
    slice->end.cpu_us += sample->item.time.cpu_us;
    if (track->thread != 0 && sample->frame_count == depth + 1 &&
        !time_parts_add(&writer->parts, writer->source, track->process, sample->item,
                        slice->own_us)) {
      return false;
    }
  } while (++index < samples->count && samples->items[index].shared_count > depth);
  return true;
}

/* Each slice comes before those inside it, as readers need. */
static bool add_slices(struct chrome *writer, const struct export_track *track) {
  uint64_t cpu_us = 0;
  for (size_t i = 0; i < writer->samples.count && !writer->output->has_failed; i++) {
    const struct chrome_sample *sample = &writer->samples.items[i];
    struct export_path path = export_path(writer->source, sample->item.label, sample->item.stack);
    for (size_t depth = sample->shared_count; depth < path.count; depth++) {
      struct slice slice = {.stack = path.stacks[depth],
                            .is_label = depth < path.label_count,
                            .start = {.cpu_us = cpu_us, .wall_us = sample->start_us}};
      if (!measure_slice(writer, track, i, depth, &slice)) {
        return false;
      }
      add_slice(writer, &slice);
    }
    cpu_us += sample->item.time.cpu_us;
  }
  return !writer->output->has_failed;
}

static void describe_window(const struct chrome *writer, struct buffer *text) {
  buffer_format(text, "sorted by stack within each %.9g s",
                (double)writer->samples.window_us / (double)US_PER_S);
}

/* Whoever is handed the file must see, too, that its order is not that of time. */
static void name_track(struct chrome *writer, uint32_t thread) {
  struct buffer name = {0};
  buffer_add(&name, export_thread_name(writer->source, thread));
  if (writer->samples.window_us > 0 && thread != 0) {
    buffer_add_text(&name, ", ");
    describe_window(writer, &name);
  }
  add_name_event(writer, "thread_name", buffer_bytes(&name));
  writer->output->has_failed |= name.has_failed;
  buffer_free(&name);
}

static void warn_of_window(const struct chrome *writer, struct buffer *warning) {
  if (warning != NULL && writer->samples.window_us > 0) {
    buffer_add_text(warning, "too many slices for a viewer, so samples are ");
    describe_window(writer, warning);
    buffer_add_text(warning, "; --since, --until and --process show more of their order");
  }
}

static bool add_track(struct chrome *writer, struct export_track track) {
  if (!unique_ids_assign(&writer->ids, writer->source->profile, &track)) {
    return false;
  }
  if (writer->ids.is_new_process) {
    add_process_events(writer, track.process);
  }
  name_track(writer, track.thread);
  return chrome_samples_load(&writer->samples, track) && add_slices(writer, &track);
}

static bool write_file(struct export_source *source, struct buffer *output) {
  struct chrome writer = {.source = source, .output = output, .samples.source = source};
  struct export_track track = {.measure = MEASURE_WALL};
  bool is_done = chrome_samples_choose_window(&writer.samples);
  warn_of_window(&writer, source->warning);
  buffer_add_text(output, "{\"traceEvents\":[");
  while (is_done && export_next_track(source, &track)) {
    is_done = add_track(&writer, track);
  }
  is_done = is_done && chrome_add_waits(source, &writer.ids, output) &&
            chrome_add_tasks(source, &writer.ids, output);
  buffer_add_text(output, "],\n\"displayTimeUnit\":\"ms\",\"otherData\":{\"command\":");
  json_add_string(output, export_title(source));
  buffer_add_text(output, "}}\n");
  unique_ids_free(&writer.ids);
  time_parts_free(&writer.parts);
  chrome_samples_free(&writer.samples);
  return is_done;
}

bool chrome_write(const struct profile *profile, const struct report_options *options,
                  struct buffer *output) {
  return export_run(profile, options, output, write_file);
}
