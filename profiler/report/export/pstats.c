/* What cProfile saves, in Python's marshal format:
 *
 *   {(file, line, name): (calls, calls, own seconds, total seconds, {caller: the same four})}
 *
 * A sampler counts no calls, so each count is the number of samples that the time stands for. */
#include <stdlib.h>

#include "profiler/report/export/binary.h"
#include "profiler/report/export/exports.h"
#include "profiler/report/export/tally.h"
#include "profiler/report/export/track.h"
#include "profiler/system/clock.h"

#define MARSHAL_DICT "{"
#define MARSHAL_DICT_END "0"
#define MARSHAL_TUPLE "("
#define MARSHAL_INT "i"
#define MARSHAL_FLOAT "g"
#define MARSHAL_STRING "u"
#define BUILT_IN_FILE "~"
#define EMPTY_ENTRY_NAME "[no samples]"

/* The amounts of a row. */
enum {
  OWN_US,
  TOTAL_US,
  LAST_STACK, /* The last stack that counted for the total, so that recursion counts once. */
  NEXT_ROW,   /* Of the same callee. */
  ROW_WIDTH,
};

struct pstats {
  struct export_source *source;
  /* Keys as they are written. Functions whose keys would be equal must be one entry. */
  struct intern_table entries;
  uint32_t *entries_by_function;
  struct tally calls; /* By callee and caller. With caller 0, the callee's own sums. */
};

static void add_int(struct buffer *output, const char *type, uint64_t value) {
  buffer_add_text(output, type);
  binary_add_little_endian(output, value < INT32_MAX ? value : INT32_MAX, sizeof(int32_t));
}

static void add_seconds(struct buffer *output, uint64_t time_us) {
  double seconds = (double)time_us / US_PER_S;
  uint64_t bits;
  memcpy(&bits, &seconds, sizeof(bits));
  buffer_add_text(output, MARSHAL_FLOAT);
  binary_add_little_endian(output, bits, sizeof(bits));
}

static void add_string(struct buffer *output, struct record_bytes text) {
  struct buffer safe = {0};
  binary_add_safe_text(&safe, text);
  add_int(output, MARSHAL_STRING, safe.size);
  buffer_add(output, buffer_bytes(&safe));
  output->has_failed |= safe.has_failed;
  buffer_free(&safe);
}

/* 0 if memory ran out. */
static uint32_t find_entry(struct pstats *writer, uint32_t stack) {
  uint32_t id = export_frame(writer->source, stack).function;
  if (writer->entries_by_function[id] == 0) {
    struct export_function function = export_function(writer->source, id);
    struct buffer key = {0};
    add_int(&key, MARSHAL_TUPLE, 3);
    add_string(&key, function.path.size > 0 ? function.path : record_text(BUILT_IN_FILE));
    add_int(&key, MARSHAL_INT, function.line);
    add_string(&key, function.name);
    if (!key.has_failed) {
      writer->entries_by_function[id] = intern_table_add(&writer->entries, key.data, key.size);
    }
    buffer_free(&key);
  }
  return writer->entries_by_function[id];
}

static bool charge(struct pstats *writer, struct tally_key call, uint32_t stack, bool is_innermost,
                   uint64_t time_us) {
  uint64_t *row = call.first != 0 ? tally_find(&writer->calls, call) : NULL;
  if (row == NULL) {
    return false;
  }
  row[OWN_US] += is_innermost ? time_us : 0;
  row[TOTAL_US] += row[LAST_STACK] != stack ? time_us : 0;
  row[LAST_STACK] = stack;
  return true;
}

static bool charge_stack(struct pstats *writer, uint32_t stack, uint64_t time_us) {
  struct export_path path = export_path(writer->source, 0, stack);
  uint32_t caller = 0;
  for (size_t i = 0; i < path.count; i++) {
    uint32_t callee = find_entry(writer, path.stacks[i]);
    bool is_innermost = i + 1 == path.count;
    if (!charge(writer, (struct tally_key){callee, 0}, stack, is_innermost, time_us) ||
        (caller != 0 &&
         !charge(writer, (struct tally_key){callee, caller}, stack, is_innermost, time_us))) {
      return false;
    }
    caller = callee;
  }
  return true;
}

static bool add_up(struct pstats *writer) {
  const struct export_source *source = writer->source;
  uint64_t *times_us = calloc((size_t)source->stack_count + 1, sizeof(*times_us));
  bool is_done = times_us != NULL;
  struct export_track track = {.measure = source->measure};
  while (is_done && export_next_track(source, &track)) {
    struct export_sample sample;
    while (export_next_sample(source, &track, &sample)) {
      times_us[sample.item.stack] += sample.amount;
    }
  }
  for (uint32_t stack = 1; is_done && stack <= source->stack_count; stack++) {
    is_done = times_us[stack] == 0 || charge_stack(writer, stack, times_us[stack]);
  }
  free(times_us);
  return is_done;
}

/* Chains the rows of each entry's callers to its own, which always came first. */
static void link_callers(struct tally *calls) {
  for (uint32_t row = 1; row <= calls->keys.count; row++) {
    struct tally_key call = tally_key_at(calls, row);
    if (call.second != 0) {
      struct tally_key callee = {call.first, 0};
      uint64_t *own =
          tally_amounts_at(calls, intern_table_find(&calls->keys, &callee, sizeof(callee)));
      tally_amounts_at(calls, row)[NEXT_ROW] = own[NEXT_ROW];
      own[NEXT_ROW] = row;
    }
  }
}

/* A key, and a tuple of `size` that begins with the row's four numbers. */
static void add_item(const struct pstats *writer, struct buffer *output, uint32_t entry,
                     const uint64_t *row, unsigned size) {
  struct record_bytes key;
  key.data = intern_table_key(&writer->entries, entry, &key.size);
  buffer_add(output, key);
  uint64_t interval_us = writer->source->interval_us;
  uint64_t sample_count = (row[TOTAL_US] + interval_us - 1) / interval_us;
  add_int(output, MARSHAL_TUPLE, size);
  add_int(output, MARSHAL_INT, sample_count);
  add_int(output, MARSHAL_INT, sample_count);
  add_seconds(output, row[OWN_US]);
  add_seconds(output, row[TOTAL_US]);
}

static void add_entry(const struct pstats *writer, struct buffer *output, uint32_t own_row) {
  const struct tally *calls = &writer->calls;
  const uint64_t *amounts = tally_amounts_at(calls, own_row);
  add_item(writer, output, tally_key_at(calls, own_row).first, amounts, 5);
  buffer_add_text(output, MARSHAL_DICT);
  while (amounts[NEXT_ROW] != 0) {
    uint32_t row = (uint32_t)amounts[NEXT_ROW];
    amounts = tally_amounts_at(calls, row);
    add_item(writer, output, tally_key_at(calls, row).second, amounts, 4);
  }
  buffer_add_text(output, MARSHAL_DICT_END);
}

/* `pstats.Stats` refuses a file that has no entry. */
static void add_empty_entry(struct buffer *output) {
  add_int(output, MARSHAL_TUPLE, 3);
  add_string(output, record_text(BUILT_IN_FILE));
  add_int(output, MARSHAL_INT, 0);
  add_string(output, record_text(EMPTY_ENTRY_NAME));
  add_int(output, MARSHAL_TUPLE, 5);
  add_int(output, MARSHAL_INT, 0);
  add_int(output, MARSHAL_INT, 0);
  add_seconds(output, 0);
  add_seconds(output, 0);
  buffer_add_text(output, MARSHAL_DICT MARSHAL_DICT_END);
}

static bool write_file(struct export_source *source, struct buffer *output) {
  struct pstats writer = {
      .source = source,
      .entries_by_function = calloc((size_t)source->function_count + 1, sizeof(uint32_t)),
      .calls.width = ROW_WIDTH,
  };
  bool is_done = writer.entries_by_function != NULL && add_up(&writer);
  if (is_done) {
    link_callers(&writer.calls);
    buffer_add_text(output, MARSHAL_DICT);
    if (writer.calls.keys.count == 0) {
      add_empty_entry(output);
    }
    for (uint32_t row = 1; row <= writer.calls.keys.count; row++) {
      if (tally_key_at(&writer.calls, row).second == 0) {
        add_entry(&writer, output, row);
        buffer_drain(output);
      }
    }
    buffer_add_text(output, MARSHAL_DICT_END);
  }
  tally_free(&writer.calls);
  intern_table_free(&writer.entries);
  free(writer.entries_by_function);
  return is_done;
}

bool pstats_write(const struct profile *profile, const struct report_options *options,
                  struct buffer *output) {
  return export_run(profile, options, output, write_file);
}
