/* The Firefox Profiler's processed format, in a version that it upgrades by itself. A sample's
 * weight is the metric, and its category what the thread was doing. Labels are markers. */
#include <inttypes.h>

#include "profiler/report/export/exports.h"
#include "profiler/report/export/firefox_tables.h"
#include "profiler/report/export/time_parts.h"
#include "profiler/report/export/unique_ids.h"
#include "profiler/report/json_text.h"

#define GECKO_VERSION "27"
#define PROCESSED_VERSION "47"

enum {
  MS_DECIMALS = 3,
  MOST_PIECES = 500, /* Of one long sample. */
};

static const struct {
  const char *name;
  const char *color;
} categories[FIREFOX_CATEGORY_COUNT] = {
    [FIREFOX_OTHER] = {"Other", "grey"},
    [FIREFOX_PYTHON] = {"Python", "yellow"},
    [FIREFOX_NATIVE] = {"Native", "blue"},
    [FIREFOX_SYSTEM] = {"System", "green"},
    [FIREFOX_GC] = {"Garbage collection", "orange"},
    [FIREFOX_GIL_WAIT] = {"Waiting for the GIL", "red"},
    [FIREFOX_CORE_WAIT] = {"Waiting for a core", "purple"},
    [FIREFOX_BLOCKED] = {"Blocked", "transparent"},
    [FIREFOX_AWAIT] = {"Await", "lightblue"},
    [FIREFOX_UNKNOWN] = {"Unknown CPU time", "brown"},
};

/* The format lists a thread's samples column by column, so each column is one pass over them. */
enum column {
  NO_COLUMN, /* The first pass only counts, and fills the tables. */
  SAMPLE_STACK,
  SAMPLE_TIME,
  SAMPLE_WEIGHT,
  SAMPLE_CPU,
  MARKER_NAME,
  MARKER_START,
  MARKER_END,
};

struct thread_writer {
  struct export_source *source;
  struct export_track track;
  struct buffer *output;
  struct firefox_tables tables;
  enum column column; /* That of this pass. */
  size_t sample_count;
  size_t marker_count;
  uint32_t label; /* That of the last sample. */
  uint64_t label_start_us;
  uint64_t now_us;
  uint64_t piece_us;
};

/* A stretch of time with one stack and one category. */
struct stretch {
  uint32_t stack;
  enum measure kind;
  uint64_t length_us;
  uint64_t cpu_us;
  uint64_t weight;
};

static enum firefox_category category_of(enum measure measure) {
  static const enum firefox_category parts[] = {
      [MEASURE_PYTHON] = FIREFOX_PYTHON,     [MEASURE_NATIVE] = FIREFOX_NATIVE,
      [MEASURE_SYSTEM] = FIREFOX_SYSTEM,     [MEASURE_GC] = FIREFOX_GC,
      [MEASURE_GIL_WAIT] = FIREFOX_GIL_WAIT, [MEASURE_CORE_WAIT] = FIREFOX_CORE_WAIT,
      [MEASURE_BLOCKED] = FIREFOX_BLOCKED,   [MEASURE_AWAIT] = FIREFOX_AWAIT,
      [MEASURE_UNKNOWN] = FIREFOX_UNKNOWN,   [MEASURE_STOPPED] = FIREFOX_BLOCKED,
  };
  return measure >= MEASURE_PYTHON && measure <= MEASURE_AWAIT ? parts[measure]
                                                               : FIREFOX_CATEGORY_OF_CODE;
}

static void add_cell(struct thread_writer *writer, enum column column, uint64_t value,
                     unsigned decimals) {
  if (column == writer->column) {
    buffer_drain(writer->output);
    json_separate(writer->output);
    json_add_decimal(writer->output, value, decimals);
  }
}

/* When several threads are selected, the viewer counts samples and ignores their weights. */
static void add_stack_cell(struct thread_writer *writer, struct stretch stretch) {
  if (writer->column != NO_COLUMN && writer->column != SAMPLE_STACK) {
    return;
  }
  if (stretch.weight > 0) {
    add_cell(writer, SAMPLE_STACK,
             firefox_tables_add_stack(&writer->tables, stretch.stack, category_of(stretch.kind)),
             0);
  } else if (writer->column == SAMPLE_STACK) {
    buffer_drain(writer->output);
    json_separate(writer->output);
    buffer_add_text(writer->output, "null");
  }
}

/* The viewer treats a sample as a point in time, so a long stretch becomes several. */
static void add_stretch(struct thread_writer *writer, struct stretch stretch) {
  if (stretch.length_us == 0 && stretch.cpu_us == 0 && stretch.weight == 0) {
    return;
  }
  const struct export_source *source = writer->source;
  uint64_t count = stretch.length_us / (source->interval_us + writer->piece_us) + 1;
  for (count = count < MOST_PIECES ? count : MOST_PIECES; count > 0; count--) {
    struct stretch piece = {.stack = stretch.stack,
                            .kind = stretch.kind,
                            .length_us = stretch.length_us / count,
                            .cpu_us = stretch.cpu_us / count,
                            .weight = stretch.weight / count};
    stretch.length_us -= piece.length_us;
    stretch.cpu_us -= piece.cpu_us;
    stretch.weight -= piece.weight;
    writer->now_us += piece.length_us;
    add_stack_cell(writer, piece);
    writer->sample_count++;
    add_cell(writer, SAMPLE_TIME, writer->now_us, MS_DECIMALS);
    add_cell(writer, SAMPLE_CPU, piece.cpu_us, 0);
    add_cell(writer, SAMPLE_WEIGHT, piece.weight,
             measure_is_in_bytes(source->measure) ? 0 : MS_DECIMALS);
  }
}

static void change_label(struct thread_writer *writer, uint32_t label, uint64_t start_us) {
  if (label == writer->label) {
    return;
  }
  if (writer->label != 0) {
    struct record_bytes name = export_label_name(writer->source, writer->label);
    writer->marker_count++;
    add_cell(writer, MARKER_NAME, firefox_tables_add_string(&writer->tables, name), 0);
    add_cell(writer, MARKER_START, writer->label_start_us, MS_DECIMALS);
    add_cell(writer, MARKER_END, writer->now_us, MS_DECIMALS);
  }
  writer->label = label;
  writer->label_start_us = start_us;
}

static void add_thread_sample(struct thread_writer *writer, const struct export_sample *sample) {
  struct stack_time item = sample->item;
  bool weighs_cpu = writer->source->measure == MEASURE_CPU;
  uint64_t running_us = item.time.cpu_us < item.time.wall_us ? item.time.cpu_us : item.time.wall_us;
  uint64_t waiting_us = item.time.wall_us - running_us;
  change_label(writer, item.label, sample->start_us);
  writer->now_us = sample->start_us;
  add_stretch(writer,
              (struct stretch){item.stack, export_running_measure(writer->source, item), running_us,
                               item.time.cpu_us, weighs_cpu ? item.time.cpu_us : running_us});
  add_stretch(writer, (struct stretch){item.stack, measure_of_waiting(item.activity), waiting_us, 0,
                                       weighs_cpu ? 0 : waiting_us});
}

/* A sample that belongs to no thread has no place in time. Unprofiled CPU time is spread evenly. */
static void add_process_sample(struct thread_writer *writer, const struct export_track *track,
                               const struct export_sample *sample) {
  uint64_t life_us = track->end_us > track->start_us ? track->end_us - track->start_us : 0;
  writer->now_us = track->start_us;
  add_stretch(writer, (struct stretch){sample->item.stack, track->measure,
                                       measure_is_of_threads(track->measure) ? life_us : 0,
                                       sample->item.time.cpu_us, sample->amount});
}

static void pass_over_samples(struct thread_writer *writer, enum column column) {
  writer->column = column;
  writer->sample_count = 0;
  writer->marker_count = 0;
  struct export_track track = writer->track;
  struct export_sample sample;
  while (export_next_sample(writer->source, &track, &sample)) {
    if (track.thread != 0) {
      add_thread_sample(writer, &sample);
    } else {
      add_process_sample(writer, &track, &sample);
    }
  }
  change_label(writer, 0, 0);
}

static void add_column(struct thread_writer *writer, struct buffer *output, const char *name,
                       enum column column) {
  buffer_format(output, ",\"%s\":[", name);
  if (column < MARKER_NAME || writer->marker_count > 0) {
    pass_over_samples(writer, column);
  }
  buffer_add_text(output, "]");
}

static void add_samples_and_markers(struct thread_writer *writer, struct buffer *output) {
  buffer_format(output, ",\n\"samples\":{\"weightType\":\"%s\"",
                measure_is_in_bytes(writer->source->measure) ? "bytes" : "tracing-ms");
  json_add_field(output, "length", writer->sample_count);
  add_column(writer, output, "stack", SAMPLE_STACK);
  add_column(writer, output, "time", SAMPLE_TIME);
  add_column(writer, output, "weight", SAMPLE_WEIGHT);
  add_column(writer, output, "threadCPUDelta", SAMPLE_CPU);
  buffer_add_text(output, "},\n\"markers\":{");
  json_add_field(output, "length", writer->marker_count);
  add_column(writer, output, "name", MARKER_NAME);
  add_column(writer, output, "startTime", MARKER_START);
  add_column(writer, output, "endTime", MARKER_END);
  firefox_add_constant_column(output, "phase", "1", writer->marker_count); /* An interval. */
  firefox_add_constant_column(output, "category", "0", writer->marker_count);
  firefox_add_constant_column(output, "data", "null", writer->marker_count);
  buffer_add_text(output, "}");
}

static void add_time_field(struct buffer *output, const char *name, uint64_t time_us) {
  buffer_format(output, ",\"%s\":", name);
  json_add_decimal(output, time_us, MS_DECIMALS);
}

static void describe_thread(struct export_source *source, struct buffer *output,
                            const struct export_track *track, const struct unique_ids *ids) {
  const struct profile_process *process = profile_process(source->profile, track->process);
  buffer_add_text(output, "\"name\":");
  json_add_string(output, ids->is_new_process ? export_process_name(source, track->process)
                                              : export_thread_name(source, track->thread));
  buffer_add_text(output, ",\"processName\":");
  json_add_string(output, export_process_name(source, track->process));
  buffer_format(output,
                ",\"processType\":\"default\",\"isMainThread\":%s,\"pid\":\"%" PRIu32
                "\",\"tid\":%" PRIu32 ",\"pausedRanges\":[]",
                ids->is_new_process ? "true" : "false", ids->pid, ids->tid);
  add_time_field(output, "processStartupTime", export_time_us(source, process->start_unix_us));
  add_time_field(output, "processShutdownTime", export_time_us(source, process->end_unix_us));
  add_time_field(output, "registerTime", track->start_us);
  add_time_field(output, "unregisterTime", track->end_us);
}

static void add_thread(struct export_source *source, struct buffer *output,
                       struct export_track track, const struct unique_ids *ids) {
  struct thread_writer writer = {
      .source = source,
      .track = track,
      .output = output,
      .tables.source = source,
      .piece_us = source->elapsed_us / MOST_PIECES,
  };
  pass_over_samples(&writer, NO_COLUMN);
  json_separate(output);
  buffer_add_text(output, "\n{");
  describe_thread(source, output, &track, ids);
  add_samples_and_markers(&writer, output);
  firefox_tables_finish(&writer.tables, output);
  buffer_add_text(output, "}");
}

/* The viewer wants each point as the change from the one before, and takes the first for zero. */
static void add_memory_counter(const struct export_source *source, struct buffer *output,
                               const struct unique_ids *ids, size_t thread_index) {
  const struct memory_series *series =
      &profile_process(source->profile, ids->process)->memory.resident;
  if (!ids->is_new_process || series->count == 0) {
    return;
  }
  json_separate(output);
  buffer_format(
      output,
      "\n{\"name\":\"resident\",\"category\":\"Memory\",\"description\":\"Resident memory\","
      "\"pid\":\"%" PRIu32 "\",\"mainThreadIndex\":%zu,"
      "\"sampleGroups\":[{\"id\":0,\"samples\":{\"length\":%zu,\"time\":[",
      ids->pid, thread_index, series->count + 1);
  json_add_decimal(output, export_time_us(source, series->points[0].unix_us), MS_DECIMALS);
  for (size_t i = 0; i < series->count; i++) {
    buffer_drain(output);
    json_separate(output);
    json_add_decimal(output, export_time_us(source, series->points[i].unix_us), MS_DECIMALS);
  }
  buffer_add_text(output, "],\"count\":[0");
  for (size_t i = 0; i < series->count; i++) {
    double before = i > 0 ? (double)series->points[i - 1].bytes : 0;
    buffer_drain(output);
    json_separate(output);
    buffer_format(output, "%.0f", (double)series->points[i].bytes - before);
  }
  buffer_add_text(output, "]}}]}");
}

static void add_meta(struct export_source *source, struct buffer *output) {
  buffer_add_text(output, "\"meta\":{\"version\":" GECKO_VERSION
                          ",\"preprocessedProfileVersion\":" PROCESSED_VERSION ",\"product\":");
  json_add_string(output, export_title(source));
  add_time_field(output, "interval", source->interval_us);
  add_time_field(output, "startTime", source->start_unix_us);
  buffer_add_text(output,
                  ",\"processType\":0,\"stackwalk\":0,\"symbolicated\":true,"
                  "\"symbolicationNotSupported\":true,\"sourceCodeIsNotOnSearchfox\":true,"
                  "\"markerSchema\":[],\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\","
                  "\"threadCPUDelta\":\"\\u00b5s\"},\n\"categories\":[");
  for (size_t i = 0; i < FIREFOX_CATEGORY_COUNT; i++) {
    json_separate(output);
    buffer_format(output, "{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}",
                  categories[i].name, categories[i].color);
  }
  buffer_add_text(output, "]}");
}

/* Each track is a thread, and may have a counter. Both passes give it the same ids. */
static bool add_tracks(struct export_source *source, struct buffer *output, bool as_counters) {
  struct export_track track = {.measure = source->measure};
  struct unique_ids ids = {0};
  bool is_done = true;
  for (size_t index = 0; is_done && export_next_track(source, &track); index++) {
    is_done = unique_ids_assign(&ids, source->profile, &track) && !output->has_failed;
    if (as_counters) {
      add_memory_counter(source, output, &ids, index);
    } else {
      add_thread(source, output, track, &ids);
    }
  }
  unique_ids_free(&ids);
  return is_done;
}

static bool write_file(struct export_source *source, struct buffer *output) {
  buffer_add_text(output, "{");
  add_meta(source, output);
  buffer_add_text(output, ",\n\"libs\":[],\"pages\":[],\"threads\":[");
  bool is_done = add_tracks(source, output, false);
  buffer_add_text(output, "],\n\"counters\":[");
  is_done = is_done && add_tracks(source, output, true);
  buffer_add_text(output, "]}\n");
  return is_done;
}

bool firefox_write(const struct profile *profile, const struct report_options *options,
                   struct buffer *output) {
  return export_run(profile, options, output, write_file);
}
