/* Adds to a run, once all its records are read, the time that they only imply. */
#include <stdlib.h>

#include "profiler/model/obstacle.h"
#include "profiler/model/reading/loaded_run.h"
#include "profiler/model/reading/unseen_time.h"

enum {
  LEAST_UNSEEN_US = 20000,
  LEAST_SAMPLER_US = 5000, /* Lower, since it is measured, and is no difference of two totals. */
  LEAST_NOTABLE_DIVISOR = 100,
};

/* Less CPU time than this is not worth a row in the reports. */
static bool is_notable(uint64_t cpu_us, uint64_t least_us, uint64_t whole_us) {
  return cpu_us >= least_us && cpu_us >= whole_us / LEAST_NOTABLE_DIVISOR;
}

/* A killed process may have been in the middle of its work, so the kind of its last time is
 * unknown. */
static enum profile_error charge_profiled(struct run_loader *loader, uint32_t number,
                                          uint64_t rest_us) {
  const struct loaded_process *loaded = &loader->processes[number - 1];
  const struct profile_process *process = loaded_run_process(loader, number);
  struct remainder ending = {
      .name = RECORD_NAME_PROCESS_EXIT,
      .activity = loaded->ending == PROCESS_ENDING_EXIT ? ACTIVITY_SYSTEM : ACTIVITY_UNKNOWN,
      .since_unix_us = process->end_unix_us,
      .cpu_us = loaded->exit_cpu_us < rest_us ? loaded->exit_cpu_us : rest_us,
  };
  struct remainder unsampled = {.name = RECORD_NAME_NOT_SAMPLED,
                                .since_unix_us = process->start_unix_us,
                                .cpu_us = rest_us - ending.cpu_us};
  uint32_t id = loaded_run_process_id(loader, number);
  enum profile_error error = sample_loader_add_remainder(&loader->samples, id, unsampled);
  return error == PROFILE_OK ? sample_loader_add_remainder(&loader->samples, id, ending) : error;
}

static enum profile_error charge_remainder(struct run_loader *loader, uint32_t number) {
  struct loaded_process *loaded = &loader->processes[number - 1];
  uint64_t explained_us =
      loaded_run_process(loader, number)->recorded_cpu_us + loaded->sampler_cpu_us;
  if (loaded->kernel_cpu_us <= explained_us) {
    return PROFILE_OK;
  }
  struct profile_process *process = loaded_run_process(loader, number);
  uint64_t rest_us = loaded->kernel_cpu_us - explained_us;
  if (process->kind == PROCESS_KIND_PROFILED) {
    return charge_profiled(loader, number, rest_us);
  }
  if (process->kind == PROCESS_KIND_SUPERVISOR) {
    process->sampling.profiler_cpu_us += rest_us;
  } else {
    uint64_t counted_us = time_window_scale(rest_us, loaded->own_cpu.part, loaded->own_cpu.whole);
    process->spans[SPAN_CPU] = loaded->own_cpu.spans;
    loaded->own_cpu.spans = (struct span_list){0};
    span_list_scale(&process->spans[SPAN_CPU], counted_us);
    process->time.cpu_us += counted_us;
    process->recorded_cpu_us += rest_us;
  }
  return profile_add_to_grand_total(loader->profile, rest_us) ? PROFILE_OK : PROFILE_BAD_NUMBER;
}

/* The sampler threads are part of the kernel's total for the run's processes. Usually they are too
 * small a part to show, but not with very many brief processes, or waiting threads. */
static bool counts_sampler_threads(const struct run_loader *loader) {
  uint64_t sampler_us = 0;
  uint64_t kernel_us = 0;
  for (size_t i = 0; i < loader->process_count; i++) {
    sampler_us += loader->processes[i].sampler_cpu_us;
    kernel_us += loader->processes[i].kernel_cpu_us;
  }
  return !loader->is_format_1 && is_notable(sampler_us, LEAST_SAMPLER_US, kernel_us);
}

static enum profile_error charge_sampler_thread(struct run_loader *loader, uint32_t number) {
  struct loaded_process *loaded = &loader->processes[number - 1];
  struct remainder sampler = {.name = RECORD_NAME_PROFILER,
                              .since_unix_us = loaded_run_process(loader, number)->start_unix_us,
                              .cpu_us = loaded->sampler_cpu_us};
  loaded->sampler_cpu_us = 0; /* It is part of the recorded time from here on. */
  return sample_loader_add_remainder(&loader->samples, loaded_run_process_id(loader, number),
                                     sampler);
}

static enum profile_error finish_process(struct run_loader *loader, uint32_t number,
                                         bool counts_sampler) {
  struct profile *profile = loader->profile;
  struct profile_process *process = loaded_run_process(loader, number);
  const struct loaded_process *loaded = &loader->processes[number - 1];
  uint64_t end_us = process->has_ended ? process->end_unix_us : loaded_run(loader)->end_unix_us;
  process->end_unix_us = end_us > process->start_unix_us ? end_us : process->start_unix_us;
  if (process->kind == PROCESS_KIND_UNPROFILED && process->first_thread != 0) {
    struct profile_thread *thread = &profile->threads[process->first_thread - 1];
    thread->end_unix_us = end_us > thread->end_unix_us ? end_us : thread->end_unix_us;
  }
  if (!profile_add_to_grand_total(profile, process->sampling.profiler_cpu_us) ||
      !profile_add_to_grand_total(profile, loaded->children_cpu_us) ||
      !profile_add_to_grand_total(profile, loaded->earlier_cpu_us) ||
      !profile_add_to_grand_total(profile, process->sampling.cpu_samples) ||
      !profile_add_to_grand_total(profile, process->sampling.lost_samples)) {
    return PROFILE_BAD_NUMBER;
  }
  enum profile_error error = charge_remainder(loader, number);
  if (error == PROFILE_OK && counts_sampler) {
    error = charge_sampler_thread(loader, number);
  }
  process->has_exit_status &= loaded->ending != PROCESS_ENDING_EXEC;
  obstacle_complete(profile, process);
  return error == PROFILE_OK
             ? sample_loader_seal(&loader->samples, loaded_run_process_id(loader, number))
             : error;
}

/* Format 1 has no exit times. In a run without other programs, they would be all its unseen time.
 */
static bool has_run_other_programs(const struct run_loader *loader) {
  for (size_t number = 1; number <= loader->process_count; number++) {
    const struct loaded_process *loaded = &loader->processes[number - 1];
    if (loaded_run_process(loader, number)->kind == PROCESS_KIND_UNPROFILED ||
        (loaded->ending == PROCESS_ENDING_EXEC && !loaded->has_successor)) {
      return true;
    }
  }
  return loader->unseen_children > 0 && loader->process_count > 0;
}

static struct cpu_account open_account(const struct run_loader *loader, size_t number) {
  const struct profile_process *process = loaded_run_process(loader, number);
  const struct loaded_process *loaded = &loader->processes[number - 1];
  return (struct cpu_account){
      .parent = process->parent != 0 ? process->parent - loader->earlier_process_count : 0,
      .is_exec = process->origin == PROCESS_ORIGIN_EXEC && process->parent != 0,
      .is_orphan = loaded->is_orphan,
      .has_unknown_parent = loaded->has_unknown_parent,
      .is_running = process->kind == PROCESS_KIND_PROFILED && !process->has_ended,
      .time_us = loaded->usage_us,
      .own_us = process->recorded_cpu_us + loaded->sampler_cpu_us,
      .children_us = loaded->children_cpu_us,
      .earlier_us = loaded->earlier_cpu_us,
  };
}

/* It is taken to have grown in step with the kernel's totals for ended children. */
static enum profile_error place_unseen_time(const struct run_loader *loader,
                                            struct profile_process *unseen) {
  for (size_t i = 0; i < loader->process_count; i++) {
    const struct span_list *gains = &loader->processes[i].children_cpu.spans;
    for (size_t j = 0; j < gains->count; j++) {
      if (!span_list_add(&unseen->spans[SPAN_CPU], &loader->samples.window, gains->items[j])) {
        return PROFILE_NO_MEMORY;
      }
    }
  }
  span_list_scale(&unseen->spans[SPAN_CPU], unseen->time.cpu_us);
  return PROFILE_OK;
}

static enum profile_error add_unseen_process(struct run_loader *loader, uint64_t cpu_us) {
  enum profile_error error = loaded_run_reserve_process(loader);
  if (error != PROFILE_OK) {
    return error;
  }
  uint32_t merged_count = 0;
  for (size_t number = 1; number <= loader->process_count; number++) {
    merged_count += loaded_run_process(loader, number)->merged_count;
  }
  const struct profile_run *run = loaded_run(loader);
  loader->profile->processes[loader->profile->process_count++] = (struct profile_process){
      .run = (uint32_t)(loader->profile->run_count - 1),
      .parent = loader->earlier_process_count + 1,
      .origin = PROCESS_ORIGIN_SPAWN,
      .kind = PROCESS_KIND_UNSEEN,
      .id_shortfall = merged_count,
      .is_left_out = cpu_us == 0,
      .obstacle = OBSTACLE_BRIEF,
      .has_ended = true,
      .start_unix_us = run->start_unix_us,
      .end_unix_us = run->end_unix_us,
      .time.cpu_us = cpu_us,
  };
  return place_unseen_time(loader, &loader->profile->processes[loader->profile->process_count - 1]);
}

static enum profile_error add_unseen_time(struct run_loader *loader) {
  if (loader->is_format_1 && !has_run_other_programs(loader)) {
    return PROFILE_OK;
  }
  struct cpu_account *accounts = calloc(loader->process_count + 1, sizeof(*accounts));
  if (accounts == NULL) {
    return PROFILE_NO_MEMORY;
  }
  uint64_t seen_us = 0;
  struct windowed_total children = {0};
  for (size_t number = 1; number <= loader->process_count; number++) {
    accounts[number] = open_account(loader, number);
    seen_us += accounts[number].own_us;
    children.whole += loader->processes[number - 1].children_cpu.whole;
    children.part += loader->processes[number - 1].children_cpu.part;
  }
  uint64_t unseen_us = unseen_time_us(accounts, loader->process_count);
  uint64_t counted_us = time_window_scale(unseen_us, children.part, children.whole);
  free(accounts);
  return is_notable(unseen_us, LEAST_UNSEEN_US, seen_us) ? add_unseen_process(loader, counted_us)
                                                         : PROFILE_OK;
}

enum profile_error run_loader_finish(struct run_loader *loader, bool is_complete) {
  struct profile_run *run = loaded_run(loader);
  run->is_complete = is_complete;
  run->end_unix_us = run->start_unix_us + (is_complete ? loader->run_end_us : loader->latest_us);
  if (!is_complete && run->end_unix_us < loader->samples.latest_unix_us) {
    run->end_unix_us = loader->samples.latest_unix_us;
  }
  enum profile_error error = profile_add_to_grand_total(loader->profile, run->aggregator_cpu_us)
                                 ? PROFILE_OK
                                 : PROFILE_BAD_NUMBER;
  uint64_t known_us = is_complete ? loader->run_end_us : loader->checkpoint_us;
  for (size_t number = 1; number <= loader->samples.thread_count && error == PROFILE_OK; number++) {
    error = sample_loader_extend_wait(&loader->samples, number, run->start_unix_us + known_us);
  }
  bool counts_samplers = counts_sampler_threads(loader);
  for (uint32_t number = 1; number <= loader->process_count && error == PROFILE_OK; number++) {
    error = finish_process(loader, number, counts_samplers);
  }
  if (error == PROFILE_OK) {
    error = memory_loader_finish(loader);
  }
  if (error == PROFILE_OK) {
    error = wait_loader_finish(loader);
  }
  if (error == PROFILE_OK) {
    error = task_loader_finish(loader);
  }
  if (error == PROFILE_OK) {
    error = last_stack_loader_finish(loader);
  }
  if (error == PROFILE_OK) {
    error = end_call_loader_finish(loader);
  }
  if (error == PROFILE_OK) {
    error = add_unseen_time(loader);
  }
  if (error == PROFILE_OK) {
    error = label_loader_finish(&loader->labels, loader->profile, loaded_run_process_id(loader, 1));
    window_loader_finish(&loader->samples.window, loader->profile,
                         loaded_run_process_id(loader, 1));
  }
  return error;
}
