#include "profiler/model/part.h"

static bool correct_clock(const struct record_part *part, uint64_t *unix_us) {
  if (part->clock_behind_us > UINT64_MAX - *unix_us ||
      part->clock_ahead_us > *unix_us + part->clock_behind_us) {
    return false;
  }
  *unix_us = *unix_us + part->clock_behind_us - part->clock_ahead_us;
  return true;
}

enum profile_error part_add_record(const struct record_part *part, struct run_loader *loader,
                                   const struct record *record) {
  if (record->type != RECORD_HEADER && record->type != RECORD_PROCESS) {
    return run_loader_add(loader, record);
  }
  struct record changed = *record;
  if (record->type == RECORD_HEADER && !correct_clock(part, &changed.header.started_unix_us)) {
    return PROFILE_BAD_NUMBER;
  }
  if (record->type == RECORD_PROCESS && part->is_worker != 0 &&
      record->process.origin == PROCESS_ORIGIN_ROOT) {
    changed.process.origin = PROCESS_ORIGIN_SPAWN;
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
