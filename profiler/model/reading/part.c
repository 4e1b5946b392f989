#include "profiler/model/reading/part.h"

static bool correct_clock(const struct record_part *part, uint64_t *unix_us) {
  if (part->clock_behind_us > UINT64_MAX - *unix_us ||
      part->clock_ahead_us > *unix_us + part->clock_behind_us) {
    return false;
  }
  *unix_us = *unix_us + part->clock_behind_us - part->clock_ahead_us;
  return true;
}

static void correct_origin(const struct record_part *part, uint64_t *origin) {
  if (part->is_worker != 0 && *origin == PROCESS_ORIGIN_ROOT) {
    *origin = PROCESS_ORIGIN_SPAWN;
  }
}

enum profile_error part_add_record(const struct record_part *part, struct run_loader *loader,
                                   const struct record *record) {
  struct record changed;
  switch (record->type) {
    case RECORD_HEADER:
      changed = *record;
      if (!correct_clock(part, &changed.header.started_unix_us) ||
          part->since_us > PROFILE_MAX_NUMBER || part->until_us > PROFILE_MAX_NUMBER) {
        return PROFILE_BAD_NUMBER;
      }
      loader->block = (struct recorded_block){part->since_us, part->until_us};
      changed.header.is_paused = record->header.is_paused != 0 && part->since_us == 0;
      break;
    case RECORD_EVENT:
      /* A block is recorded even if it begins during a pause. */
      return record->event.kind == EVENT_PAUSED && record->event.time_us < part->since_us
                 ? PROFILE_OK
                 : run_loader_add(loader, record);
    case RECORD_PROCESS:
      changed = *record;
      correct_origin(part, &changed.process.origin);
      break;
    case RECORD_REVISION:
      changed = *record;
      correct_origin(part, &changed.revision.origin);
      break;
    default:
      return run_loader_add(loader, record);
  }
  return run_loader_add(loader, &changed);
}

enum profile_error part_end_snapshot(struct run_loader *loader) {
  uint64_t time_us = loader->checkpoint_us;
  for (uint32_t number = 1; number <= loader->process_count; number++) {
    if (profile_process(loader->profile, loader->earlier_process_count + number)->has_ended) {
      continue;
    }
    struct record end = {.type = RECORD_PROCESS_END,
                         .process_end = {.process = number, .time_us = time_us}};
    enum profile_error error = run_loader_add(loader, &end);
    if (error != PROFILE_OK) {
      return error;
    }
  }
  return run_loader_add(loader, &(struct record){.type = RECORD_RUN_END, .run_end = {time_us}});
}
