#include "profiler/model/reading/loaded_run.h"

#include "profiler/containers/array.h"

struct profile_run *loaded_run(const struct run_loader *loader) {
  return &loader->profile->runs[loader->profile->run_count - 1];
}

struct profile_process *loaded_run_process(const struct run_loader *loader, uint64_t number) {
  return &loader->profile->processes[loader->earlier_process_count + number - 1];
}

uint32_t loaded_run_process_id(const struct run_loader *loader, uint64_t number) {
  return loader->earlier_process_count + (uint32_t)number;
}

enum profile_error loaded_run_reserve_process(struct run_loader *loader) {
  struct profile *profile = loader->profile;
  if (profile->process_count == PROFILE_MAX_PROCESSES) {
    return PROFILE_TOO_MANY_PROCESSES;
  }
  bool has_room = array_reserve(&profile->processes, &profile->process_capacity,
                                (size_t)profile->process_count + 1, sizeof(*profile->processes)) &&
                  array_reserve(&loader->processes, &loader->process_capacity,
                                loader->process_count + 1, sizeof(*loader->processes));
  return has_room ? PROFILE_OK : PROFILE_NO_MEMORY;
}

bool loaded_run_has_process(const struct run_loader *loader, uint64_t number) {
  return number >= 1 && number <= loader->process_count;
}

enum profile_error loaded_run_note_time(struct run_loader *loader, uint64_t time_us) {
  if (time_us > loader->latest_us) {
    loader->latest_us = time_us;
  }
  return time_us <= PROFILE_MAX_NUMBER ? PROFILE_OK : PROFILE_BAD_NUMBER;
}
