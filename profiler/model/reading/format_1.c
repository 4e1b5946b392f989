#include "profiler/model/reading/format_1.h"

#include "profiler/format/record_decoder.h"

/* The types that differ, with their fields. All of these are numbers. */
enum old_type {
  OLD_STACK = 4,       /* parent, function, line, activity, label */
  OLD_START_SITE = 14, /* process, stack */
  OLD_ORPHAN = 15,     /* process */
  OLD_PAUSE = 25,      /* time_us, is_paused, wants_flush */
  OLD_HANDOVER = 26,   /* process, time_us, stack */
  OLD_DEATH = 34,      /* process, signal, is_out_of_memory */
};

enum {
  MAX_FIELDS = 5
};

static size_t count_fields(uint64_t type) {
  static const uint8_t counts[] = {[OLD_STACK] = 5, [OLD_START_SITE] = 2, [OLD_ORPHAN] = 1,
                                   [OLD_PAUSE] = 3, [OLD_HANDOVER] = 3,   [OLD_DEATH] = 3};
  return type < sizeof(counts) ? counts[type] : 0;
}

/* Each stack gets a context of the same number. So the samples, awaits and holdings that named
 * stacks need no change. */
static void split_stack(struct format_1_upgrader *upgrader, const uint64_t *fields,
                        struct upgraded_records *upgraded) {
  struct record_stack stack = {.parent = fields[0], .function = fields[1], .line = fields[2]};
  struct record_context context = {
      .stack = ++upgrader->stack_count, .activity = fields[3], .label = fields[4]};
  upgraded->records[0] = (struct record){.type = RECORD_STACK, .stack = stack};
  upgraded->records[1] = (struct record){.type = RECORD_CONTEXT, .context = context};
  upgraded->count = 2;
}

static struct record_event make_event(uint64_t type, const uint64_t *fields) {
  switch (type) {
    case OLD_START_SITE:
      return (struct record_event){
          .kind = EVENT_STARTED, .process = fields[0], .context = fields[1]};
    case OLD_ORPHAN:
      return (struct record_event){.kind = EVENT_ORPHANED, .process = fields[0]};
    case OLD_PAUSE:
      return (struct record_event){.kind = fields[1] != 0 ? EVENT_PAUSED : EVENT_RESUMED,
                                   .time_us = fields[0],
                                   .value = fields[2]};
    case OLD_HANDOVER:
      return (struct record_event){
          .kind = EVENT_HANDOVER, .process = fields[0], .time_us = fields[1], .context = fields[2]};
    default:
      return (struct record_event){.kind = fields[2] != 0 ? EVENT_KILLED_FOR_MEMORY : EVENT_KILLED,
                                   .process = fields[0],
                                   .value = fields[1]};
  }
}

bool format_1_upgrade(struct format_1_upgrader *upgrader, struct record_bytes encoded,
                      const struct record *record, struct upgraded_records *upgraded) {
  uint64_t numbers[1 + MAX_FIELDS] = {0};
  const uint64_t *type = &numbers[0];
  if (!record_decode_numbers(encoded, numbers, 1) ||
      !record_decode_numbers(encoded, numbers, 1 + count_fields(*type))) {
    return false;
  }
  upgraded->count = 1;
  if (*type == OLD_STACK) {
    split_stack(upgrader, numbers + 1, upgraded);
  } else if (count_fields(*type) > 0) {
    upgraded->records[0] =
        (struct record){.type = RECORD_EVENT, .event = make_event(*type, numbers + 1)};
  } else if (*type == RECORD_CONTEXT || *type == RECORD_EVENT) {
    upgraded->count = 0; /* Unknown types, in format 1. */
  } else {
    upgraded->records[0] = *record;
  }
  return true;
}
