#include "profiler/model/reading/process_merging.h"

#include <stdlib.h>

#include "profiler/format/hash.h"
#include "profiler/model/reading/loaded_run.h"
#include "profiler/model/signals.h"

/* A pool ends its idle workers with SIGTERM. Any other such end may be that of a lost worker. */
static bool has_ended_abruptly(const struct profile_process *process) {
  struct process_death death = process->memory.death;
  return death.is_out_of_memory || (death.signal != 0 && death.signal != SIGNAL_TERMINATE) ||
         (process->kind == PROCESS_KIND_PROFILED && process->exit_status != 0);
}

static bool can_merge(const struct run_loader *run, const struct fold *fold, uint32_t id) {
  const struct profile_process *process = profile_process(run->profile, id);
  return process->has_ended && process->end_unix_us < fold->before_unix_us &&
         process->parent != 0 && id <= run->labels.settled_count && process->losses == 0 &&
         !has_ended_abruptly(process) && !memory_loader_has_sites(&run->memory, id);
}

static uint64_t hash_without_digits(struct record_bytes text) {
  uint64_t hash = 0;
  for (size_t i = 0; i < text.size; i++) {
    if (text.data[i] < '0' || text.data[i] > '9') {
      hash = hash_add(hash, (unsigned char)text.data[i]);
    }
  }
  return hash;
}

/* The number of its kind, or 0 if memory ran out. Its parent has an heir already. */
static uint32_t find_kind(const struct run_loader *run, const struct fold *fold, uint32_t id,
                          struct intern_table *kinds) {
  const struct profile_process *process = profile_process(run->profile, id);
  const struct loaded_process *loaded = &run->processes[id - 1];
  const uint64_t traits[] = {
      fold->heirs[process->parent],
      hash_without_digits(profile_text(run->profile, process->argv)),
      process->origin,
      process->kind,
      process->obstacle,
      process->python_version,
      process->start_stack,
      process->request_stack,
      process->label,
      process->memory.death.signal,
      loaded->ending,
      loaded->is_orphan,
      loaded->has_unknown_parent,
  };
  return intern_table_add(kinds, traits, sizeof(traits));
}

bool process_merging_plan(const struct run_loader *run, struct fold *fold) {
  const struct profile *profile = run->profile;
  for (uint32_t id = profile->process_count; id > 0; id--) {
    fold->processes[id] |= !can_merge(run, fold, id);
    fold->processes[profile_process(profile, id)->parent] |= fold->processes[id];
  }
  fold->processes[0] = 0;
  struct intern_table kinds = {0};
  uint32_t *firsts = calloc((size_t)profile->process_count + 1, sizeof(*firsts)); /* By kind. */
  bool has_memory = firsts != NULL;
  uint32_t count = 0;
  for (uint32_t id = 1; has_memory && id <= profile->process_count; id++) {
    bool must_stay = fold->processes[id] != 0;
    uint32_t kind = must_stay ? 0 : find_kind(run, fold, id, &kinds);
    has_memory = must_stay || kind != 0;
    if (must_stay || firsts[kind] == 0) {
      firsts[kind] = fold->processes[id] = ++count;
    }
    fold->heirs[id] = firsts[kind];
  }
  free(firsts);
  intern_table_free(&kinds);
  return has_memory;
}

/* The time that samples do not explain is never below 0 for one process. After this, that of a sum
 * of processes is the sum of theirs. */
static void settle_remainder(struct loaded_process *loaded, const struct profile_process *process) {
  uint64_t explained_us = process->recorded_cpu_us + loaded->sampler_cpu_us;
  uint64_t rest_us =
      loaded->kernel_cpu_us > explained_us ? loaded->kernel_cpu_us - explained_us : 0;
  loaded->kernel_cpu_us = explained_us + rest_us;
  loaded->exit_cpu_us = loaded->exit_cpu_us < rest_us ? loaded->exit_cpu_us : rest_us;
}

static void add_usage(struct loaded_process *sum, const struct loaded_process *loaded) {
  sum->usage_us = loaded->usage_us > sum->usage_us ? loaded->usage_us : sum->usage_us;
  sum->children_cpu_us += loaded->children_cpu_us;
  sum->earlier_cpu_us += loaded->earlier_cpu_us;
  sum->kernel_cpu_us += loaded->kernel_cpu_us;
  sum->exit_cpu_us += loaded->exit_cpu_us;
  sum->sampler_cpu_us += loaded->sampler_cpu_us;
  sum->own_cpu.whole += loaded->own_cpu.whole;
  sum->own_cpu.part += loaded->own_cpu.part;
  sum->children_cpu.whole += loaded->children_cpu.whole;
  sum->children_cpu.part += loaded->children_cpu.part;
}

static bool move_table(struct profile *profile, struct stack_time_table *sum,
                       struct stack_time_table *table) {
  profile->stack_time_count -= (size_t)sum->count + table->count;
  bool has_memory = stack_time_table_move(sum, table);
  profile->stack_time_count += sum->count;
  return has_memory;
}

/* Frees all that the process at `index` owns. */
static bool merge(struct run_loader *run, size_t heir_index, size_t index) {
  struct profile_process *heir = &run->profile->processes[heir_index];
  struct profile_process *process = &run->profile->processes[index];
  settle_remainder(&run->processes[heir_index], heir);
  settle_remainder(&run->processes[index], process);
  add_usage(&run->processes[heir_index], &run->processes[index]);
  heir->merged_count += 1 + process->merged_count;
  time_spent_add(&heir->time, process->time);
  heir->recorded_cpu_us += process->recorded_cpu_us;
  heir->sampling.profiler_cpu_us += process->sampling.profiler_cpu_us;
  heir->sampling.cpu_samples += process->sampling.cpu_samples;
  heir->sampling.lost_samples += process->sampling.lost_samples;
  process_memory_free(&process->memory);
  bool has_memory = move_table(run->profile, &heir->stacks, &process->stacks);
  return move_table(run->profile, &heir->awaits, &process->awaits) && has_memory;
}

bool process_merging_apply(struct run_loader *run, const struct fold *fold) {
  struct profile *profile = run->profile;
  bool has_memory = true;
  uint32_t count = 0;
  for (uint32_t i = 0; i < profile->process_count; i++) {
    struct profile_process *process = &profile->processes[i];
    if (fold->processes[i + 1] == 0) {
      has_memory &= merge(run, fold->heirs[i + 1] - 1, i);
      continue;
    }
    process->id_shortfall += i - count;
    process->parent = fold->heirs[process->parent];
    process->first_thread = fold->threads[process->first_thread];
    run->processes[count] = run->processes[i];
    profile->processes[count++] = *process;
  }
  profile->process_count = count;
  run->process_count = count;
  return has_memory;
}
