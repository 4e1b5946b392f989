#include "profiler/model/totals.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/system/clock.h"

/* A stack as a node of the call tree. Node 0 is the root. */
struct node {
  uint32_t first_child;
  uint32_t next_sibling;
  uint32_t item; /* The index of its function's or line's total. */
  bool is_used;
  bool is_outermost; /* No frame outside it has the same item. */
};

struct code_key {
  uint32_t function;
  uint32_t line;
};

static uint32_t find_not_sampled_stack(const struct profile *profile) {
  struct record_bytes name = record_text(RECORD_NAME_NOT_SAMPLED);
  struct profile_function function = {
      .name = intern_table_find(&profile->texts, name.data, name.size),
  };
  struct profile_stack stack = {
      .function = intern_table_find(&profile->functions, &function, sizeof(function)),
  };
  return intern_table_find(&profile->stacks, &stack, sizeof(stack));
}

static void add_process(struct overall_totals *totals, const struct profile_process *process,
                        uint32_t not_sampled_stack) {
  time_spent_add(&totals->time, process->time);
  totals->profiled_cpu_us += process->kind == PROCESS_KIND_PROFILED ? process->recorded_cpu_us : 0;
  totals->sampling.profiler_cpu_us += process->sampling.profiler_cpu_us;
  totals->sampling.cpu_samples += process->sampling.cpu_samples;
  totals->sampling.lost_samples += process->sampling.lost_samples;
  for (uint32_t i = 0; i < process->stacks.count; i++) {
    if (process->stacks.items[i].stack == not_sampled_stack) {
      totals->not_sampled_cpu_us += process->stacks.items[i].time.cpu_us;
    }
  }
}

struct overall_totals totals_overall(const struct profile *profile, uint32_t process) {
  struct overall_totals totals = {0};
  uint32_t not_sampled_stack = find_not_sampled_stack(profile);
  if (process != PROFILE_ALL_PROCESSES) {
    const struct profile_process *chosen = profile_process(profile, process);
    totals.elapsed_us = chosen->end_unix_us - chosen->start_unix_us;
    totals.paused_us =
        totals.elapsed_us - time_window_overlap_us(&profile->runs[chosen->run].window,
                                                   chosen->start_unix_us, chosen->end_unix_us);
    totals.peak_resident_bytes = chosen->memory.resident.peak.bytes;
    add_process(&totals, chosen, not_sampled_stack);
    return totals;
  }
  totals.elapsed_us = profile_elapsed_us(profile);
  totals.peak_resident_bytes = memory_resident_peak(profile).bytes;
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    add_process(&totals, profile_process(profile, id), not_sampled_stack);
  }
  for (size_t i = 0; i < profile->run_count; i++) {
    totals.sampling.profiler_cpu_us += profile->runs[i].aggregator_cpu_us;
    if (profile->runs[i].paused_us > totals.paused_us) {
      totals.paused_us = profile->runs[i].paused_us;
    }
  }
  return totals;
}

double totals_rate_hz(uint64_t cpu_samples, uint64_t cpu_us) {
  return cpu_us > 0 ? (double)cpu_samples * US_PER_S / (double)cpu_us : 0;
}

uint64_t totals_of_measure(const struct profile *profile, uint32_t process, enum measure measure) {
  uint64_t sum = 0;
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    struct stack_amount next;
    for (size_t position = 0;
         process_is_chosen(id, process) &&
         measure_next(profile_process(profile, id), measure, &position, &next);) {
      sum += next.amount;
    }
  }
  return sum;
}

bool totals_function_is_native(const struct profile *profile, uint32_t function) {
  uint32_t file = profile_function(profile, function)->file;
  return file != 0 && profile_file(profile, file)->origin == FILE_ORIGIN_NATIVE;
}

/* Such a frame is no code of its own, but a remark on its caller's line. */
static bool marks_compiled_loop(const struct profile *profile, uint32_t function) {
  return profile_function(profile, function)->file == 0 &&
         bytes_equal(profile_function_name(profile, function), RECORD_NAME_COMPILED_LOOP);
}

/* `amounts` is by stack. */
static void add_amounts(const struct profile *profile, uint32_t process, enum measure measure,
                        uint64_t *amounts) {
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    struct stack_amount next;
    for (size_t position = 0;
         process_is_chosen(id, process) &&
         measure_next(profile_process(profile, id), measure, &position, &next);) {
      amounts[next.stack] += next.amount;
    }
  }
}

/* Leaves `amounts` zeroed. */
static void mark_used_nodes(const struct profile *profile, uint32_t process, struct node *nodes,
                            uint64_t *amounts) {
  for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
    if (totals_measure_is_whole(measure)) {
      add_amounts(profile, process, measure, amounts);
    }
  }
  for (uint32_t id = profile->stacks.count; id >= 1; id--) {
    if (nodes[id].is_used || amounts[id] > 0) {
      nodes[id].is_used = true;
      nodes[profile_stack(profile, id)->parent].is_used = true;
    }
    amounts[id] = 0;
  }
}

/* Links the nodes that are used, and numbers their functions or lines in `keys`. */
static bool link_nodes(const struct profile *profile, enum totals_unit unit, struct node *nodes,
                       struct intern_table *keys) {
  for (uint32_t id = 1; id <= profile->stacks.count; id++) {
    struct node *node = &nodes[id];
    if (!node->is_used) {
      continue;
    }
    const struct profile_stack *stack = profile_stack(profile, id);
    struct node *parent = &nodes[stack->parent];
    node->next_sibling = parent->first_child;
    parent->first_child = id;
    bool is_folded =
        stack->parent != 0 &&
        (marks_compiled_loop(profile, stack->function) ||
         (unit == TOTALS_BY_LINE && totals_function_is_native(profile, stack->function)));
    struct code_key key = {stack->function, unit == TOTALS_BY_LINE ? stack->line : 0};
    uint32_t key_id = is_folded ? parent->item + 1 : intern_table_add(keys, &key, sizeof(key));
    if (key_id == 0) {
      return false;
    }
    node->item = key_id - 1;
  }
  return true;
}

/* Depth first, counting how often each item occurs on the path to the current node. */
static bool mark_outermost_nodes(const struct profile *profile, struct node *nodes,
                                 uint32_t item_count) {
  uint32_t *open_counts = calloc((size_t)item_count + 1, sizeof(*open_counts));
  if (open_counts == NULL) {
    return false;
  }
  uint32_t id = nodes[0].first_child;
  while (id != 0) {
    nodes[id].is_outermost = open_counts[nodes[id].item]++ == 0;
    uint32_t next = nodes[id].first_child;
    while (next == 0 && id != 0) {
      open_counts[nodes[id].item]--;
      next = nodes[id].next_sibling;
      id = profile_stack(profile, id)->parent;
    }
    id = next;
  }
  free(open_counts);
  return true;
}

/* Takes each stack's own amount, and leaves `amounts` zeroed. */
static void sum_measure(const struct profile *profile, const struct node *nodes,
                        enum measure measure, uint64_t *amounts, struct code_total *items) {
  for (uint32_t id = 1; id <= profile->stacks.count; id++) {
    if (amounts[id] > 0) {
      items[nodes[id].item].self[measure] += amounts[id];
    }
  }
  for (uint32_t id = profile->stacks.count; id >= 1; id--) {
    if (amounts[id] > 0) {
      items[nodes[id].item].total[measure] += nodes[id].is_outermost ? amounts[id] : 0;
      amounts[profile_stack(profile, id)->parent] += amounts[id];
      amounts[id] = 0;
    }
  }
  amounts[0] = 0;
}

static void sum_leaks(const struct profile *profile, uint32_t process, const struct node *nodes,
                      struct code_total *items) {
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct process_memory *memory = &profile_process(profile, id)->memory;
    for (size_t i = 0; process_is_chosen(id, process) && i < memory->stack_count; i++) {
      const struct node *node = &nodes[memory->stacks[i].stack];
      items[node->item].leak_bytes_per_s += node->is_used ? memory->stacks[i].leak_bytes_per_s : 0;
    }
  }
}

static int compare_totals(const void *left, const void *right) {
  const struct code_total *a = left;
  const struct code_total *b = right;
  if (a->self[MEASURE_CPU] != b->self[MEASURE_CPU]) {
    return a->self[MEASURE_CPU] > b->self[MEASURE_CPU] ? -1 : 1;
  }
  if (a->total[MEASURE_CPU] != b->total[MEASURE_CPU]) {
    return a->total[MEASURE_CPU] > b->total[MEASURE_CPU] ? -1 : 1;
  }
  if (a->function != b->function) {
    return a->function < b->function ? -1 : 1;
  }
  return (a->line > b->line) - (a->line < b->line);
}

static bool list_items(const struct intern_table *keys, struct code_totals *totals) {
  totals->items = calloc((size_t)keys->count + 1, sizeof(*totals->items));
  if (totals->items == NULL) {
    return false;
  }
  for (uint32_t id = 1; id <= keys->count; id++) {
    const struct code_key *key = intern_table_key(keys, id, NULL);
    totals->items[totals->count++] =
        (struct code_total){.function = key->function, .line = key->line};
  }
  return true;
}

static bool collect(const struct profile *profile, uint32_t process, enum totals_unit unit,
                    struct node *nodes, uint64_t *amounts, struct code_totals *totals) {
  struct intern_table keys = {0};
  mark_used_nodes(profile, process, nodes, amounts);
  bool is_listed = link_nodes(profile, unit, nodes, &keys) &&
                   mark_outermost_nodes(profile, nodes, keys.count) && list_items(&keys, totals);
  intern_table_free(&keys);
  if (!is_listed) {
    return false;
  }
  for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
    if (measure_is_recorded(profile, measure)) {
      add_amounts(profile, process, measure, amounts);
      sum_measure(profile, nodes, measure, amounts, totals->items);
    }
  }
  sum_leaks(profile, process, nodes, totals->items);
  qsort(totals->items, totals->count, sizeof(*totals->items), compare_totals);
  return true;
}

bool totals_of_code(const struct profile *profile, uint32_t process, enum totals_unit unit,
                    struct code_totals *totals) {
  *totals = (struct code_totals){0};
  struct node *nodes = calloc((size_t)profile->stacks.count + 1, sizeof(*nodes));
  uint64_t *amounts = calloc((size_t)profile->stacks.count + 1, sizeof(*amounts));
  bool is_done =
      nodes != NULL && amounts != NULL && collect(profile, process, unit, nodes, amounts, totals);
  free(nodes);
  free(amounts);
  return is_done;
}
