/* Chrome's trace events, for Perfetto. A slice lasts as long as samples in a row have its frame.
 * Its `dur` is wall time, and its `tdur` CPU time. */
#include <inttypes.h>
#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/report/export/chrome_tasks.h"
#include "profiler/report/export/chrome_waits.h"
#include "profiler/report/export/exports.h"
#include "profiler/report/export/time_parts.h"
#include "profiler/report/export/unique_ids.h"
#include "profiler/report/json_text.h"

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
  struct time_spent now;
  struct slice *slices; /* Of one thread. Each comes before those inside it, as readers need. */
  size_t slice_count;
  size_t slice_capacity;
  size_t *open; /* Outermost first. */
  size_t open_count;
  size_t open_capacity;
};

static void begin_event(struct chrome *writer, const char *phase, struct record_bytes name) {
  struct buffer *output = writer->output;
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

static void close_slices(struct chrome *writer, size_t kept_count) {
  while (writer->open_count > kept_count) {
    writer->slices[writer->open[--writer->open_count]].end = writer->now;
  }
}

static size_t count_shared_frames(const struct chrome *writer, struct export_path path) {
  size_t count = 0;
  while (count < path.count && count < writer->open_count &&
         export_frame(writer->source, path.stacks[count]).function ==
             export_frame(writer->source, writer->slices[writer->open[count]].stack).function) {
    count++;
  }
  return count;
}

static bool enter_path(struct chrome *writer, struct export_path path) {
  if (!array_reserve(&writer->open, &writer->open_capacity, path.count, sizeof(*writer->open)) ||
      !array_reserve(&writer->slices, &writer->slice_capacity, writer->slice_count + path.count,
                     sizeof(*writer->slices))) {
    return false;
  }
  close_slices(writer, count_shared_frames(writer, path));
  for (size_t i = writer->open_count; i < path.count; i++) {
    writer->open[writer->open_count++] = writer->slice_count;
    writer->slices[writer->slice_count++] = (struct slice){
        .stack = path.stacks[i], .is_label = i < path.label_count, .start = writer->now};
  }
  return true;
}

/* A viewer could not tell which slice encloses one that has no length. So a sample that has only
 * CPU time borrows a microsecond from the next one. */
static bool add_sample(struct chrome *writer, const struct export_track *track,
                       const struct export_sample *sample) {
  uint64_t end_us = track->thread != 0 ? track->position_us : track->end_us;
  if (sample->start_us > writer->now.wall_us) {
    close_slices(writer, 0);
    writer->now.wall_us = sample->start_us;
  }
  if (!enter_path(writer, export_path(writer->source, sample->item.label, sample->item.stack))) {
    return false;
  }
  writer->now.wall_us = end_us > writer->now.wall_us ? end_us : writer->now.wall_us + 1;
  writer->now.cpu_us += sample->item.time.cpu_us;
  struct slice *innermost = &writer->slices[writer->open[writer->open_count - 1]];
  return track->thread == 0 || time_parts_add(&writer->parts, writer->source, track->process,
                                              sample->item, innermost->own_us);
}

static bool add_track(struct chrome *writer, struct export_track track) {
  if (!unique_ids_assign(&writer->ids, writer->source->profile, &track)) {
    return false;
  }
  if (writer->ids.is_new_process) {
    add_process_events(writer, track.process);
  }
  add_name_event(writer, "thread_name", export_thread_name(writer->source, track.thread));
  writer->now = (struct time_spent){0};
  writer->slice_count = 0;
  struct export_sample sample;
  while (export_next_sample(writer->source, &track, &sample)) {
    if (!add_sample(writer, &track, &sample)) {
      return false;
    }
  }
  close_slices(writer, 0);
  for (size_t i = 0; i < writer->slice_count; i++) {
    add_slice(writer, &writer->slices[i]);
  }
  return true;
}

static bool write_file(struct export_source *source, struct buffer *output) {
  struct chrome writer = {.source = source, .output = output};
  struct export_track track = {.measure = MEASURE_WALL};
  bool is_done = true;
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
  free(writer.slices);
  free(writer.open);
  return is_done;
}

bool chrome_write(const struct profile *profile, const struct report_options *options,
                  struct buffer *output) {
  return export_run(profile, options, output, write_file);
}
