#include "profiler/model/reading/run_loader.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/reading/event_loader.h"
#include "profiler/model/reading/loaded_run.h"

static enum profile_error add_header(struct run_loader *loader,
                                     const struct record_header *header) {
  struct profile *profile = loader->profile;
  if (header->version == 0) {
    return PROFILE_BAD_RECORD;
  }
  if (header->started_unix_us > PROFILE_MAX_NUMBER) {
    return PROFILE_BAD_NUMBER;
  }
  if (!array_reserve(&profile->runs, &profile->run_capacity, profile->run_count + 1,
                     sizeof(*profile->runs)) ||
      !window_loader_begin(&loader->samples.window, &profile->selection, header, loader->block)) {
    return PROFILE_NO_MEMORY;
  }
  loader->is_format_1 = header->version == 1;
  loader->earlier_process_count = profile->process_count;
  loader->samples.profile = profile;
  profile->has_contexts |= header->version > 1;
  profile->has_activities |= header->is_attached != 0; /* It may have seen nothing but waits. */
  struct profile_run *run = &profile->runs[profile->run_count++];
  *run = (struct profile_run){.rate_hz = header->rate_hz,
                              .start_unix_us = header->started_unix_us,
                              .is_attached = header->is_attached != 0};
  enum profile_error error = code_loader_add_text(profile, header->host, &run->host);
  if (error == PROFILE_OK) {
    error = code_loader_add_text(profile, header->python_version, &run->python_version);
  }
  if (error == PROFILE_OK) {
    error = code_loader_add_text(profile, header->working_folder, &run->working_folder);
  }
  return error;
}

static enum profile_error describe_process(struct run_loader *loader,
                                           const struct record_revision *record) {
  if (!loaded_run_has_process(loader, record->process)) {
    return PROFILE_BAD_REFERENCE;
  }
  struct profile_process *process = loaded_run_process(loader, record->process);
  /* A thread that was only seen from outside is not the main one of the program that follows. */
  if (process->kind == PROCESS_KIND_UNPROFILED && record->kind == PROCESS_KIND_PROFILED) {
    process->first_thread = 0;
  }
  process->origin = record->origin <= PROCESS_ORIGIN_EXEC ? (enum process_origin)record->origin
                                                          : PROCESS_ORIGIN_SPAWN;
  process->kind = record->kind <= PROCESS_KIND_SUPERVISOR ? (enum process_kind)record->kind
                                                          : PROCESS_KIND_UNPROFILED;
  process->has_ended = false;
  return code_loader_add_text(loader->profile, record->argv, &process->argv);
}

static enum profile_error add_process(struct run_loader *loader,
                                      const struct record_process *record) {
  struct profile *profile = loader->profile;
  if (record->parent > loader->process_count) {
    return PROFILE_BAD_REFERENCE;
  }
  if (record->pid > UINT32_MAX || loaded_run_note_time(loader, record->start_us) != PROFILE_OK) {
    return PROFILE_BAD_NUMBER;
  }
  enum profile_error error = loaded_run_reserve_process(loader);
  if (error != PROFILE_OK) {
    return error;
  }
  loader->processes[loader->process_count++] = (struct loaded_process){0};
  struct profile_process *process = &profile->processes[profile->process_count++];
  *process = (struct profile_process){
      .run = (uint32_t)(profile->run_count - 1),
      .parent = record->parent != 0 ? loader->earlier_process_count + (uint32_t)record->parent : 0,
      .pid = (uint32_t)record->pid,
      .id_shortfall = renumbering_dropped_processes(&loader->folding.numbers),
      .start_unix_us = loaded_run(loader)->start_unix_us + record->start_us,
  };
  if (record->origin == PROCESS_ORIGIN_EXEC && record->parent != 0) {
    loader->processes[record->parent - 1].has_successor = true;
  }
  return describe_process(loader, &(struct record_revision){loader->process_count, record->origin,
                                                            record->argv, record->kind});
}

static enum profile_error add_interpreter(struct run_loader *loader,
                                          const struct record_interpreter *record) {
  if (!loaded_run_has_process(loader, record->process)) {
    return PROFILE_BAD_REFERENCE;
  }
  struct profile_process *process = loaded_run_process(loader, record->process);
  process->is_python = record->is_python != 0;
  process->obstacle =
      record->obstacle < OBSTACLE_COUNT ? (enum obstacle)record->obstacle : OBSTACLE_NONE;
  process->python_version = 0;
  return record->version.size > 0
             ? code_loader_add_text(loader->profile, record->version, &process->python_version)
             : PROFILE_OK;
}

static enum profile_error add_cores(struct run_loader *loader, const struct record_cores *record) {
  if (!loaded_run_has_process(loader, record->process)) {
    return PROFILE_BAD_REFERENCE;
  }
  if (record->quota_millicores > 0) {
    loaded_run(loader)->quota_millicores = record->quota_millicores;
  }
  return code_loader_add_text(loader->profile, record->mask,
                              &loaded_run_process(loader, record->process)->core_mask);
}

static enum profile_error add_thread(struct run_loader *loader,
                                     const struct record_thread *record) {
  if (!loaded_run_has_process(loader, record->owner)) {
    return PROFILE_BAD_REFERENCE;
  }
  if (loaded_run_note_time(loader, record->start_us) != PROFILE_OK) {
    return PROFILE_BAD_NUMBER;
  }
  return sample_loader_add_thread(&loader->samples, loaded_run_process_id(loader, record->owner),
                                  record->native_id,
                                  loaded_run(loader)->start_unix_us + record->start_us);
}

static enum profile_error add_samples(struct run_loader *loader,
                                      const struct record_samples *record) {
  enum profile_error error = sample_loader_add_samples(&loader->samples, &loader->code, record);
  return error == PROFILE_OK ? last_stack_loader_add_samples(loader, record) : error;
}

static enum profile_error add_awaits(struct run_loader *loader,
                                     const struct record_awaits *record) {
  if (!loaded_run_has_process(loader, record->process)) {
    return PROFILE_BAD_REFERENCE;
  }
  return sample_loader_add_awaits(&loader->samples, &loader->code,
                                  loaded_run_process_id(loader, record->process), record);
}

/* False if memory ran out. */
static bool count_total(const struct run_loader *loader, const struct profile_process *process,
                        struct windowed_total *total, uint64_t unix_us, uint64_t whole) {
  struct span gain = window_loader_count(&loader->samples.window, process, total, unix_us, whole);
  return sample_loader_keep_span(&loader->samples, &total->spans, gain) == PROFILE_OK;
}

static enum profile_error add_usage(struct run_loader *loader, const struct record_usage *usage) {
  if (!loaded_run_has_process(loader, usage->process)) {
    return PROFILE_BAD_REFERENCE;
  }
  if (usage->cpu_us > PROFILE_MAX_NUMBER || usage->exit_cpu_us > PROFILE_MAX_NUMBER ||
      usage->sampler_cpu_us > PROFILE_MAX_NUMBER || usage->handler_cpu_us > PROFILE_MAX_NUMBER ||
      usage->earlier_cpu_us > PROFILE_MAX_NUMBER) {
    return PROFILE_BAD_NUMBER;
  }
  struct loaded_process *loaded = &loader->processes[usage->process - 1];
  uint64_t unix_us = loaded_run(loader)->start_unix_us + usage->time_us;
  const struct profile_process *process = loaded_run_process(loader, usage->process);
  if (!count_total(loader, process, &loaded->own_cpu, unix_us,
                   usage->cpu_us + usage->exit_cpu_us) ||
      !count_total(loader, process, &loaded->children_cpu, unix_us, usage->children_cpu_us)) {
    return PROFILE_NO_MEMORY;
  }
  loaded->usage_us = usage->time_us;
  loaded->earlier_cpu_us = usage->earlier_cpu_us;
  loaded->children_cpu_us = usage->children_cpu_us;
  loaded->kernel_cpu_us = usage->cpu_us + usage->exit_cpu_us;
  loaded->exit_cpu_us = usage->exit_cpu_us;
  loaded->sampler_cpu_us = usage->sampler_cpu_us;
  loaded_run_process(loader, usage->process)->sampling = (struct sampling_totals){
      .profiler_cpu_us = usage->sampler_cpu_us + usage->handler_cpu_us,
      .cpu_samples = usage->cpu_samples,
      .lost_samples = usage->lost_samples,
  };
  return loaded_run_note_time(loader, usage->time_us);
}

static enum profile_error end_process(struct run_loader *loader,
                                      const struct record_process_end *record) {
  if (!loaded_run_has_process(loader, record->process)) {
    return PROFILE_BAD_REFERENCE;
  }
  loaded_run_process(loader, record->process)->end_unix_us =
      loaded_run(loader)->start_unix_us + record->time_us;
  loader->processes[record->process - 1].ending = record->ending <= PROCESS_ENDING_EXEC
                                                      ? (enum process_ending)record->ending
                                                      : PROCESS_ENDING_VANISHED;
  loaded_run_process(loader, record->process)->has_ended = true;
  enum profile_error error = loaded_run_note_time(loader, record->time_us);
  bool has_died = record->ending == PROCESS_ENDING_VANISHED &&
                  loaded_run_process(loader, record->process)->kind == PROCESS_KIND_PROFILED;
  return error == PROFILE_OK && has_died
             ? last_stack_loader_interrupt(loader, record->process, record->time_us, 0)
             : error;
}

static enum profile_error add_checkpoint(struct run_loader *loader,
                                         const struct record_checkpoint *record) {
  loader->checkpoint_us = record->time_us;
  loader->unseen_children = record->unseen_children;
  loaded_run(loader)->aggregator_cpu_us = record->aggregator_cpu_us;
  return loaded_run_note_time(loader, record->time_us);
}

static enum profile_error end_run(struct run_loader *loader, const struct record_run_end *record) {
  loader->run_end_us = record->time_us;
  return loaded_run_note_time(loader, record->time_us);
}

/* A rule past the limits only changes whose code a report calls something, so it is skipped. */
static enum profile_error add_ownership(struct profile *profile,
                                        const struct record_ownership *rule) {
  (void)ownership_add(&profile->ownership, rule->name, rule->is_own != 0);
  return PROFILE_OK;
}

static enum profile_error add_masked(struct run_loader *loader, const struct record *record) {
  switch (record->type) {
    case RECORD_HEADER:
      return add_header(loader, &record->header);
    case RECORD_FILE:
      return code_loader_add_file(&loader->code, loader->profile, &record->file);
    case RECORD_SOURCE:
      return code_loader_add_source(&loader->code, loader->profile, &record->source);
    case RECORD_FUNCTION:
      return code_loader_add_function(&loader->code, loader->profile, &record->function);
    case RECORD_STACK:
      return code_loader_add_stack(&loader->code, loader->profile, &record->stack);
    case RECORD_CONTEXT:
      loader->samples.has_labels |= record->context.label != 0;
      return code_loader_add_context(&loader->code, &record->context);
    case RECORD_PROCESS:
      return add_process(loader, &record->process);
    case RECORD_THREAD:
      return add_thread(loader, &record->thread);
    case RECORD_THREAD_NAME:
      return sample_loader_name_thread(&loader->samples, &record->thread_name);
    case RECORD_OWNERSHIP:
      return add_ownership(loader->profile, &record->ownership);
    case RECORD_SAMPLES:
      return add_samples(loader, &record->samples);
    case RECORD_SUSPENDED:
      return last_stack_loader_add_suspended(loader, &record->suspended);
    case RECORD_AWAITS:
      return add_awaits(loader, &record->awaits);
    case RECORD_THREAD_END:
      return sample_loader_end_thread(&loader->samples, record->thread_end.thread);
    case RECORD_USAGE:
      return add_usage(loader, &record->usage);
    case RECORD_PROCESS_END:
      return end_process(loader, &record->process_end);
    case RECORD_CHECKPOINT:
      return add_checkpoint(loader, &record->checkpoint);
    case RECORD_RUN_END:
      return end_run(loader, &record->run_end);
    case RECORD_REVISION:
      return describe_process(loader, &record->revision);
    case RECORD_EVENT:
      return event_loader_add(loader, &record->event);
    case RECORD_INTERPRETER:
      return add_interpreter(loader, &record->interpreter);
    case RECORD_WAIT_TARGET:
    case RECORD_WAIT:
    case RECORD_RELEASE:
    case RECORD_BLOCKERS:
    case RECORD_KEY_ALIASES:
      return wait_loader_add(loader, record);
    case RECORD_TASK:
    case RECORD_SUBMISSION:
    case RECORD_WORKER:
      return task_loader_add(loader, record);
    case RECORD_CORES:
      return add_cores(loader, &record->cores);
    default:
      return memory_loader_add(loader, record);
  }
}

enum profile_error run_loader_add(struct run_loader *loader, const struct record *record) {
  struct record masked = *record;
  if (!renumbering_apply(&loader->folding.numbers, &masked)) {
    return PROFILE_OK;
  }
  if (!loader->profile->is_masked && !masker_mask(&loader->masker, &masked)) {
    return PROFILE_NO_MEMORY;
  }
  enum profile_error error = add_masked(loader, &masked);
  return error == PROFILE_OK ? folding_take_turn(loader, record->type) : error;
}

void run_loader_walk(struct run_loader *loader, struct block_walk *walk) {
  code_loader_walk(&loader->code, walk);
  sample_loader_walk(&loader->samples, walk);
  label_loader_walk(&loader->labels, walk);
  end_call_loader_walk(&loader->end_calls, walk);
  last_stack_loader_walk(&loader->last_stacks, walk);
  memory_loader_walk(&loader->memory, walk);
  wait_loader_walk(&loader->waits, walk);
  task_loader_walk(&loader->tasks, walk);
  BLOCK_WALK_ARRAY(walk, loader->processes, loader->process_count, loader->process_capacity);
  for (size_t i = 0; i < loader->process_count; i++) {
    span_list_walk(&loader->processes[i].own_cpu.spans, walk);
    span_list_walk(&loader->processes[i].children_cpu.spans, walk);
  }
  profile_walk_unfinished(loader->profile, walk);
}

bool run_loader_copy(const struct run_loader *loader, struct run_loader *copy,
                     struct profile *profile) {
  struct block_walk walk = {.makes_copies = true};
  *profile = *loader->profile;
  *copy = *loader;
  copy->profile = profile;
  copy->samples.profile = profile;
  copy->masker = (struct masker){0};
  copy->folding = (struct folding){0};
  run_loader_walk(copy, &walk);
  if (!block_walk_end(&walk)) {
    *profile = (struct profile){0};
    return false;
  }
  return true;
}

void run_loader_free(struct run_loader *loader) {
  masker_free(&loader->masker);
  renumbering_free(&loader->folding.numbers);
  code_loader_free(&loader->code);
  label_loader_free(&loader->labels);
  free(loader->end_calls.calls);
  wait_loader_free(&loader->waits);
  task_loader_free(&loader->tasks);
  last_stack_loader_free(&loader->last_stacks);
  memory_loader_free(&loader->memory);
  for (size_t i = 0; i < loader->process_count; i++) {
    span_list_free(&loader->processes[i].own_cpu.spans);
    span_list_free(&loader->processes[i].children_cpu.spans);
  }
  free(loader->processes);
  sample_loader_free(&loader->samples);
}
