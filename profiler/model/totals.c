#include "profiler/model/totals.h"

#include <stdlib.h>

#include "profiler/system/clock.h"

/* A stack as a node of the call tree. Node 0 is the root. */
struct node {
  struct time_spent self;
  struct time_spent total;
  uint32_t first_child;
  uint32_t next_sibling;
  uint32_t item; /* The index of its function's or line's total. */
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
  totals->profiled_cpu_us += process->kind == PROCESS_KIND_PROFILED ? process->time.cpu_us : 0;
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
    add_process(&totals, chosen, not_sampled_stack);
    return totals;
  }
  totals.elapsed_us = profile_elapsed_us(profile);
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    add_process(&totals, profile_process(profile, id), not_sampled_stack);
  }
  for (size_t i = 0; i < profile->run_count; i++) {
    totals.sampling.profiler_cpu_us += profile->runs[i].aggregator_cpu_us;
  }
  return totals;
}

double totals_rate_hz(uint64_t cpu_samples, uint64_t cpu_us) {
  return cpu_us > 0 ? (double)cpu_samples * US_PER_S / (double)cpu_us : 0;
}

static void add_self_times(const struct profile *profile, uint32_t process, struct node *nodes) {
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct stack_time_table *stacks = &profile_process(profile, id)->stacks;
    for (uint32_t i = 0; process_is_chosen(id, process) && i < stacks->count; i++) {
      time_spent_add(&nodes[stacks->items[i].stack].self, stacks->items[i].time);
    }
  }
}

/* Links the nodes that have time, and numbers their functions or lines in `keys`. */
static bool link_nodes(const struct profile *profile, enum totals_unit unit, struct node *nodes,
                       struct intern_table *keys) {
  for (uint32_t id = profile->stacks.count; id >= 1; id--) {
    struct node *node = &nodes[id];
    time_spent_add(&node->total, node->self);
    if (node->total.cpu_us == 0 && node->total.wall_us == 0) {
      continue;
    }
    const struct profile_stack *stack = profile_stack(profile, id);
    struct code_key key = {stack->function, unit == TOTALS_BY_LINE ? stack->line : 0};
    uint32_t key_id = intern_table_add(keys, &key, sizeof(key));
    if (key_id == 0) {
      return false;
    }
    struct node *parent = &nodes[stack->parent];
    time_spent_add(&parent->total, node->total);
    node->item = key_id - 1;
    node->next_sibling = parent->first_child;
    parent->first_child = id;
  }
  return true;
}

/* Depth first. `open_counts` says how often each item occurs on the path to the current node; only
 * its outermost occurrence adds to its total. */
static void sum_nodes(const struct profile *profile, const struct node *nodes,
                      uint32_t *open_counts, struct code_total *items) {
  uint32_t id = nodes[0].first_child;
  while (id != 0) {
    const struct node *node = &nodes[id];
    time_spent_add(&items[node->item].self, node->self);
    if (open_counts[node->item]++ == 0) {
      time_spent_add(&items[node->item].total, node->total);
    }
    uint32_t next = node->first_child;
    while (next == 0 && id != 0) {
      open_counts[nodes[id].item]--;
      next = nodes[id].next_sibling;
      id = profile_stack(profile, id)->parent;
    }
    id = next;
  }
}

static int compare_totals(const void *left, const void *right) {
  const struct code_total *a = left;
  const struct code_total *b = right;
  if (a->self.cpu_us != b->self.cpu_us) {
    return a->self.cpu_us > b->self.cpu_us ? -1 : 1;
  }
  if (a->total.cpu_us != b->total.cpu_us) {
    return a->total.cpu_us > b->total.cpu_us ? -1 : 1;
  }
  if (a->function != b->function) {
    return a->function < b->function ? -1 : 1;
  }
  return (a->line > b->line) - (a->line < b->line);
}

static bool collect(const struct profile *profile, const struct node *nodes,
                    const struct intern_table *keys, struct code_totals *totals) {
  uint32_t *open_counts = calloc((size_t)keys->count + 1, sizeof(*open_counts));
  struct code_total *items = calloc((size_t)keys->count + 1, sizeof(*items));
  if (open_counts == NULL || items == NULL) {
    free(open_counts);
    free(items);
    return false;
  }
  for (uint32_t id = 1; id <= keys->count; id++) {
    const struct code_key *key = intern_table_key(keys, id, NULL);
    items[id - 1] = (struct code_total){.function = key->function, .line = key->line};
  }
  sum_nodes(profile, nodes, open_counts, items);
  free(open_counts);
  qsort(items, keys->count, sizeof(*items), compare_totals);
  *totals = (struct code_totals){.items = items, .count = keys->count};
  return true;
}

bool totals_of_code(const struct profile *profile, uint32_t process, enum totals_unit unit,
                    struct code_totals *totals) {
  *totals = (struct code_totals){0};
  struct node *nodes = calloc((size_t)profile->stacks.count + 1, sizeof(*nodes));
  if (nodes == NULL) {
    return false;
  }
  struct intern_table keys = {0};
  add_self_times(profile, process, nodes);
  bool is_done = link_nodes(profile, unit, nodes, &keys) && collect(profile, nodes, &keys, totals);
  intern_table_free(&keys);
  free(nodes);
  return is_done;
}
