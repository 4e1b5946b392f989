/* pprof's profile.proto, in gzip. Every recorded measure is a sample type. Processes, threads and
 * labels are tags. */
#include <inttypes.h>
#include <stdio.h>

#include "profiler/model/totals.h"
#include "profiler/report/export/binary.h"
#include "profiler/report/export/exports.h"
#include "profiler/report/export/gzip.h"
#include "profiler/report/export/tally.h"
#include "profiler/report/export/time_parts.h"
#include "profiler/report/export/track.h"

/* The numbers of the fields, by message. */
enum {
  FIELD_PROFILE_SAMPLE_TYPE = 1,
  FIELD_PROFILE_SAMPLE = 2,
  FIELD_PROFILE_MAPPING = 3,
  FIELD_PROFILE_LOCATION = 4,
  FIELD_PROFILE_FUNCTION = 5,
  FIELD_PROFILE_STRING = 6,
  FIELD_PROFILE_TIME_NS = 9,
  FIELD_PROFILE_DURATION_NS = 10,
  FIELD_PROFILE_PERIOD_TYPE = 11,
  FIELD_PROFILE_PERIOD = 12,
  FIELD_PROFILE_DEFAULT_SAMPLE_TYPE = 14,
  FIELD_VALUE_TYPE = 1,
  FIELD_VALUE_UNIT = 2,
  FIELD_SAMPLE_LOCATIONS = 1,
  FIELD_SAMPLE_VALUES = 2,
  FIELD_SAMPLE_LABEL = 3,
  FIELD_LABEL_KEY = 1,
  FIELD_LABEL_TEXT = 2,
  FIELD_ID = 1,
  FIELD_MAPPING_FILE = 5,
  FIELD_MAPPING_HAS_FUNCTIONS = 7,
  FIELD_MAPPING_HAS_FILES = 8,
  FIELD_MAPPING_HAS_LINES = 9,
  FIELD_LOCATION_MAPPING = 2,
  FIELD_LOCATION_LINE = 4,
  FIELD_LINE_FUNCTION = 1,
  FIELD_LINE_NUMBER = 2,
  FIELD_FUNCTION_NAME = 2,
  FIELD_FUNCTION_FILE = 4,
  FIELD_FUNCTION_FIRST_LINE = 5,
};

enum {
  ONLY_MAPPING = 1,
  NANOSECONDS_PER_MICROSECOND = 1000,
  NUMBER_SIZE_BYTES = 16,
};

struct pprof {
  struct export_source *source;
  enum measure types[MEASURE_COUNT];
  size_t type_count;
  struct intern_table strings;
  struct intern_table locations; /* Of a function and a line. */
  struct time_parts parts;
  struct buffer profile;
  struct buffer message; /* These two are empty between uses. */
  struct buffer part;
  struct buffer tags; /* Those of the track. */
};

static uint32_t intern(struct pprof *writer, struct intern_table *table, const void *key,
                       size_t size) {
  uint32_t id = intern_table_add(table, key, size);
  writer->profile.has_failed |= id == 0;
  return id;
}

/* String 0 is the empty one. */
static uint32_t string_of(struct pprof *writer, struct record_bytes text) {
  return text.size > 0 ? intern(writer, &writer->strings, text.data, text.size) : 0;
}

static void add_to_profile(struct pprof *writer, unsigned field) {
  protobuf_move(&writer->profile, field, &writer->message);
  buffer_drain(&writer->profile);
}

static void add_value_type(struct pprof *writer, unsigned field, enum measure measure) {
  const char *unit = measure_is_in_bytes(measure) ? "bytes" : "microseconds";
  protobuf_add_number(&writer->message, FIELD_VALUE_TYPE,
                      string_of(writer, record_text(measure_name(measure))));
  protobuf_add_number(&writer->message, FIELD_VALUE_UNIT, string_of(writer, record_text(unit)));
  add_to_profile(writer, field);
}

/* The metric comes last, which makes it the default even for readers that ignore that field. */
static void add_sample_types(struct pprof *writer) {
  const struct export_source *source = writer->source;
  for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
    if (measure != source->measure && measure_is_recorded(source->profile, measure)) {
      writer->types[writer->type_count++] = measure;
    }
  }
  writer->types[writer->type_count++] = source->measure;
  for (size_t i = 0; i < writer->type_count; i++) {
    add_value_type(writer, FIELD_PROFILE_SAMPLE_TYPE, writer->types[i]);
  }
  protobuf_add_number(&writer->profile, FIELD_PROFILE_DEFAULT_SAMPLE_TYPE,
                      string_of(writer, record_text(measure_name(source->measure))));
}

static void add_tag(struct pprof *writer, struct buffer *sample, const char *key,
                    struct record_bytes text) {
  if (text.size > 0) {
    protobuf_add_number(&writer->part, FIELD_LABEL_KEY, string_of(writer, record_text(key)));
    protobuf_add_number(&writer->part, FIELD_LABEL_TEXT, string_of(writer, text));
    protobuf_move(sample, FIELD_SAMPLE_LABEL, &writer->part);
  }
}

static void tag_track(struct pprof *writer, const struct export_track *track) {
  struct export_source *source = writer->source;
  const struct profile_process *process = profile_process(source->profile, track->process);
  char pid[NUMBER_SIZE_BYTES];
  snprintf(pid, sizeof(pid), "%" PRIu32, process->pid);
  struct buffer *tags = &writer->tags;
  tags->size = 0;
  add_tag(writer, tags, "process", export_process_name(source, track->process));
  add_tag(writer, tags, "pid", record_text(process->kind != PROCESS_KIND_UNSEEN ? pid : ""));
  add_tag(writer, tags, "role",
          roles_name(&source->roles, source->roles.processes[track->process].role));
  add_tag(writer, tags, "host",
          profile_text(source->profile, source->profile->runs[process->run].host));
  if (track->thread != 0) {
    add_tag(writer, tags, "thread", export_thread_name(source, track->thread));
  }
}

static void add_sample(struct pprof *writer, struct tally_key key, const uint64_t *amounts) {
  for (uint32_t stack = key.second; stack != 0;) {
    struct profile_stack frame = export_frame(writer->source, stack);
    struct tally_key location = {frame.function, frame.line};
    buffer_add_varint(&writer->part,
                      intern(writer, &writer->locations, &location, sizeof(location)));
    stack = frame.parent;
  }
  protobuf_move(&writer->message, FIELD_SAMPLE_LOCATIONS, &writer->part);
  for (size_t i = 0; i < writer->type_count; i++) {
    buffer_add_varint(&writer->part, amounts[writer->types[i]]);
  }
  protobuf_move(&writer->message, FIELD_SAMPLE_VALUES, &writer->part);
  buffer_add(&writer->message, buffer_bytes(&writer->tags));
  add_tag(writer, &writer->message, "label", export_label_name(writer->source, key.first));
  add_to_profile(writer, FIELD_PROFILE_SAMPLE);
}

/* One pass over a thread gives all the measures that threads have. */
static bool add_up(struct pprof *writer, struct export_track track, struct tally *tally) {
  const struct export_source *source = writer->source;
  struct export_sample sample;
  while (export_next_sample(source, &track, &sample)) {
    uint64_t *sums = tally_find(tally, (struct tally_key){sample.item.label, sample.item.stack});
    if (sums == NULL) {
      return false;
    }
    sums[track.measure] += sample.amount;
    sums[MEASURE_WALL] += sample.item.time.wall_us;
    if (track.thread != 0 &&
        !time_parts_add(&writer->parts, source, track.process, sample.item, sums)) {
      return false;
    }
  }
  return true;
}

static void add_tracks(struct pprof *writer, enum measure measure) {
  struct export_track track = {.measure = measure};
  while (!writer->profile.has_failed && export_next_track(writer->source, &track)) {
    struct tally tally = {.width = MEASURE_COUNT};
    writer->profile.has_failed = !add_up(writer, track, &tally);
    tag_track(writer, &track);
    for (uint32_t row = 1; row <= tally.keys.count; row++) {
      add_sample(writer, tally_key_at(&tally, row), tally_amounts_at(&tally, row));
    }
    tally_free(&tally);
  }
}

/* The mapping says that all names are resolved, so that pprof looks for no executable. */
static void add_mapping(struct pprof *writer) {
  struct buffer *message = &writer->message;
  protobuf_add_number(message, FIELD_ID, ONLY_MAPPING);
  protobuf_add_number(message, FIELD_MAPPING_FILE, string_of(writer, record_text("profpython")));
  protobuf_add_number(message, FIELD_MAPPING_HAS_FUNCTIONS, 1);
  protobuf_add_number(message, FIELD_MAPPING_HAS_FILES, 1);
  protobuf_add_number(message, FIELD_MAPPING_HAS_LINES, 1);
  add_to_profile(writer, FIELD_PROFILE_MAPPING);
}

static void add_locations(struct pprof *writer) {
  for (uint32_t id = 1; id <= writer->locations.count; id++) {
    const struct tally_key *location = intern_table_key(&writer->locations, id, NULL);
    protobuf_add_number(&writer->message, FIELD_ID, id);
    protobuf_add_number(&writer->message, FIELD_LOCATION_MAPPING, ONLY_MAPPING);
    protobuf_add_number(&writer->part, FIELD_LINE_FUNCTION, location->first);
    protobuf_add_number(&writer->part, FIELD_LINE_NUMBER, location->second);
    protobuf_move(&writer->message, FIELD_LOCATION_LINE, &writer->part);
    add_to_profile(writer, FIELD_PROFILE_LOCATION);
  }
}

/* With a system name, pprof would take "<module>" for a C++ template, and drop it. */
static void add_functions(struct pprof *writer) {
  for (uint32_t id = 1; id <= writer->source->function_count; id++) {
    struct export_function function = export_function(writer->source, id);
    protobuf_add_number(&writer->message, FIELD_ID, id);
    protobuf_add_number(&writer->message, FIELD_FUNCTION_NAME, string_of(writer, function.name));
    protobuf_add_number(&writer->message, FIELD_FUNCTION_FILE, string_of(writer, function.path));
    protobuf_add_number(&writer->message, FIELD_FUNCTION_FIRST_LINE, function.line);
    add_to_profile(writer, FIELD_PROFILE_FUNCTION);
  }
}

static void add_times(struct pprof *writer) {
  const struct export_source *source = writer->source;
  uint64_t elapsed_us = totals_overall(source->profile, source->chosen_process).elapsed_us;
  protobuf_add_number(&writer->profile, FIELD_PROFILE_TIME_NS,
                      source->start_unix_us * NANOSECONDS_PER_MICROSECOND);
  protobuf_add_number(&writer->profile, FIELD_PROFILE_DURATION_NS,
                      elapsed_us * NANOSECONDS_PER_MICROSECOND);
  add_value_type(writer, FIELD_PROFILE_PERIOD_TYPE, MEASURE_CPU);
  protobuf_add_number(&writer->profile, FIELD_PROFILE_PERIOD, source->interval_us);
}

static void add_strings(struct pprof *writer) {
  protobuf_add_bytes(&writer->profile, FIELD_PROFILE_STRING, record_text(""));
  for (uint32_t id = 1; id <= writer->strings.count; id++) {
    struct record_bytes text;
    text.data = intern_table_key(&writer->strings, id, &text.size);
    binary_add_safe_text(&writer->message, text);
    add_to_profile(writer, FIELD_PROFILE_STRING);
  }
}

static bool write_file(struct export_source *source, struct buffer *output) {
  struct gzip gzip;
  if (!gzip_begin(&gzip, output)) {
    return false;
  }
  struct pprof writer = {.source = source, .profile.sink = &gzip.sink};
  add_sample_types(&writer);
  for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
    if (measure == MEASURE_CPU || !measure_is_of_threads(measure)) {
      add_tracks(&writer, measure);
    }
  }
  add_mapping(&writer);
  add_locations(&writer);
  add_functions(&writer);
  add_times(&writer);
  add_strings(&writer);
  gzip_end(&gzip, buffer_bytes(&writer.profile));
  bool is_done = !writer.profile.has_failed && !writer.tags.has_failed;
  buffer_free(&writer.profile);
  buffer_free(&writer.message);
  buffer_free(&writer.part);
  buffer_free(&writer.tags);
  time_parts_free(&writer.parts);
  intern_table_free(&writer.strings);
  intern_table_free(&writer.locations);
  return is_done;
}

bool pprof_write(const struct profile *profile, const struct report_options *options,
                 struct buffer *output) {
  return export_run(profile, options, output, write_file);
}
