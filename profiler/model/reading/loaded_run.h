/* The run that a loader is filling, and its processes, by the run's own numbers. Private to the
 * reader. */
#ifndef PROFPYTHON_MODEL_READING_LOADED_RUN_H
#define PROFPYTHON_MODEL_READING_LOADED_RUN_H

#include "profiler/model/reading/run_loader.h"

struct loaded_process {
  bool is_orphan;
  bool has_unknown_parent;
  enum process_ending ending;
  bool has_successor; /* The program that replaced it is known. */
  uint64_t usage_us;
  uint64_t children_cpu_us;
  uint64_t earlier_cpu_us;
  uint64_t kernel_cpu_us;
  uint64_t exit_cpu_us;
  uint64_t sampler_cpu_us;
  struct windowed_total own_cpu;
  struct windowed_total children_cpu;
};

struct profile_run *loaded_run(const struct run_loader *loader);
bool loaded_run_has_process(const struct run_loader *loader, uint64_t number);
struct profile_process *loaded_run_process(const struct run_loader *loader, uint64_t number);
uint32_t loaded_run_process_id(const struct run_loader *loader, uint64_t number);
enum profile_error loaded_run_reserve_process(struct run_loader *loader);

/* Notes that the run lasted at least until this time. */
enum profile_error loaded_run_note_time(struct run_loader *loader, uint64_t time_us);

#endif
