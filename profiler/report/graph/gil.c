/* Finds which work needs the GIL. Python code always does. Machine code may release it, which shows
 * in whether the process's other threads waited for the GIL meanwhile. */
#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/graph/builder.h"

enum {
  BIN_COUNT = 4096
};

/* How many of a process's threads began to do each in a time bin, less those that ceased to. */
struct contest {
  int32_t waiters;
  int32_t holders;
};

static bool is_interpreting(const struct node *node) {
  return node->activity == ACTIVITY_PYTHON || node->activity == ACTIVITY_BUILTIN ||
         node->activity == ACTIVITY_GC;
}

static size_t bin_of(const struct graph *graph, uint64_t time_us) {
  return (size_t)(time_us / (graph->elapsed_us / BIN_COUNT + 1));
}

/* False if no thread of the process ever waited for the GIL. `bins` are then untouched. */
static bool count_contests(const struct builder *builder, uint32_t main_id, struct contest *bins) {
  const struct graph *graph = builder->graph;
  bool has_waiter = false;
  for (uint32_t id = main_id; id != 0 && !has_waiter; id = builder->next_siblings[id - 1]) {
    for (uint32_t i = graph->lanes[id - 1].first_node; i < graph->lanes[id - 1].end_node; i++) {
      has_waiter |= graph->nodes[i].activity == ACTIVITY_GIL;
    }
  }
  if (!has_waiter) {
    return false;
  }
  memset(bins, 0, (BIN_COUNT + 1) * sizeof(*bins));
  for (uint32_t id = main_id; id != 0; id = builder->next_siblings[id - 1]) {
    for (uint32_t i = graph->lanes[id - 1].first_node; i < graph->lanes[id - 1].end_node; i++) {
      const struct node *node = &graph->nodes[i];
      struct contest *first = &bins[bin_of(graph, node->start_us)];
      struct contest *end = &bins[bin_of(graph, node->end_us)];
      first->waiters += node->activity == ACTIVITY_GIL;
      end->waiters -= node->activity == ACTIVITY_GIL;
      first->holders += is_interpreting(node);
      end->holders -= is_interpreting(node);
    }
  }
  for (size_t i = 1; i < BIN_COUNT; i++) {
    bins[i].waiters += bins[i - 1].waiters;
    bins[i].holders += bins[i - 1].holders;
  }
  return true;
}

/* `votes` are by stack: the CPU time that says it holds the GIL, less that which says it does not.
 */
static void vote(const struct builder *builder, uint32_t main_id, const struct contest *bins,
                 double *votes) {
  const struct graph *graph = builder->graph;
  for (uint32_t id = main_id; id != 0; id = builder->next_siblings[id - 1]) {
    for (uint32_t i = graph->lanes[id - 1].first_node; i < graph->lanes[id - 1].end_node; i++) {
      const struct node *node = &graph->nodes[i];
      struct contest bin = bins[bin_of(graph, node->start_us + node_length_us(node) / 2)];
      if (node->activity == ACTIVITY_NATIVE) {
        votes[node->stack] += bin.waiters > 0 && bin.holders == 0 ? node->cpu_us : -node->cpu_us;
      }
    }
  }
}

static bool has_gil(const struct profile *profile, uint32_t process) {
  return !bytes_end_with(profile_text(profile, profile_process(profile, process)->python_version),
                         "t");
}

bool gil_find_holders(struct builder *builder) {
  struct graph *graph = builder->graph;
  const struct profile *profile = graph->profile;
  double *votes = calloc((size_t)profile->stacks.count + 1, sizeof(*votes));
  struct contest *bins = calloc(BIN_COUNT + 1, sizeof(*bins));
  bool is_done = votes != NULL && bins != NULL;
  for (uint32_t id = 1; is_done && id <= profile->process_count; id++) {
    if (count_contests(builder, builder->process_lanes[id], bins)) {
      vote(builder, builder->process_lanes[id], bins, votes);
    }
  }
  for (uint32_t i = 0; is_done && i < graph->node_count; i++) {
    struct node *node = &graph->nodes[i];
    bool needs_it =
        is_interpreting(node) || (node->activity == ACTIVITY_NATIVE && votes[node->stack] > 0 &&
                                  !graph->places[node->stack].is_in_library_thread);
    node->holds_gil = needs_it && has_gil(profile, graph->lanes[node->lane].process);
  }
  free(votes);
  free(bins);
  return is_done;
}
