#include "profiler/report/analysis/call_tree.h"

#include <stdlib.h>

struct ranked_node {
  uint64_t total_us;
  uint32_t id;
};

const struct call_node *call_tree_node(const struct call_tree *tree, uint32_t id) {
  return intern_table_key(&tree->nodes, id, NULL);
}

/* Each of these returns a node, or 0 if memory ran out. */
static uint32_t find_child(struct call_tree *tree, uint32_t parent, uint32_t function,
                           enum owner_kind kind) {
  struct call_node node = {.parent = parent, .function = function, .kind = kind};
  return intern_table_add(&tree->nodes, &node, sizeof(node));
}

static uint32_t find_plumbing_node(struct call_tree *tree, uint32_t function) {
  uint32_t plumbing = find_child(tree, 0, 0, OWNER_PLUMBING);
  return plumbing != 0 ? find_child(tree, plumbing, function, OWNER_PLUMBING) : 0;
}

/* A function that calls itself gets one node, and a library's wrapper none. */
static bool merges_into(const struct call_tree *tree, uint32_t caller, uint32_t function,
                        enum owner_kind kind) {
  if (caller == 0 || tree->analysis->options->shows_all_frames) {
    return false;
  }
  return call_tree_node(tree, caller)->function == function ||
         (kind == OWNER_LIBRARY && tree->analysis->code.functions[function].is_wrapper);
}

static uint32_t find_node(struct call_tree *tree, const struct credit *credits,
                          const uint32_t *nodes, uint32_t id) {
  const struct profile_stack *stack = profile_stack(tree->analysis->profile, id);
  const struct credit *credit = &credits[id];
  if (credit->call == id) {
    bool is_import = credit->is_importing;
    return find_child(tree, nodes[credit->owner], stack->function,
                      is_import ? OWNER_IMPORT : OWNER_LIBRARY);
  }
  if (credit->owner != id) {
    return nodes[stack->parent];
  }
  if (credit->owner_kind == OWNER_PLUMBING) {
    return find_plumbing_node(tree, stack->function);
  }
  uint32_t caller = credits[stack->parent].owner_kind != OWNER_PLUMBING ? nodes[stack->parent] : 0;
  if (merges_into(tree, caller, stack->function, credit->owner_kind)) {
    return caller;
  }
  return find_child(tree, caller, stack->function, credit->owner_kind);
}

static bool fold_stacks(struct call_tree *tree, unsigned context) {
  uint32_t stack_count = tree->analysis->profile->stacks.count;
  uint32_t *nodes = calloc((size_t)stack_count + 1, sizeof(*nodes));
  tree->nodes_by_stack[context] = nodes;
  if (nodes == NULL) {
    return false;
  }
  for (uint32_t id = 1; id <= stack_count; id++) {
    nodes[id] = find_node(tree, tree->analysis->contexts[context].credits, nodes, id);
    if (nodes[id] == 0) {
      return false;
    }
  }
  return true;
}

bool call_tree_build(struct call_tree *tree, const struct analysis *analysis) {
  *tree = (struct call_tree){.analysis = analysis};
  for (unsigned context = 0; context < CREDIT_CONTEXT_COUNT; context++) {
    if (analysis->contexts[context].credits != NULL && !fold_stacks(tree, context)) {
      return false;
    }
  }
  tree->times = calloc((size_t)tree->nodes.count + 1, sizeof(*tree->times));
  return tree->times != NULL;
}

static void add_process(struct call_tree *tree, uint32_t process) {
  const struct analysis *analysis = tree->analysis;
  unsigned context = analysis_context(analysis, process);
  const struct stack_time_table *stacks = &profile_process(analysis->profile, process)->stacks;
  for (uint32_t i = 0; i < stacks->count; i++) {
    uint32_t stack = stacks->items[i].stack;
    struct time_spent time =
        analysis_counted_time(&analysis->contexts[context].credits[stack], stacks->items[i].time);
    tree->times[tree->nodes_by_stack[context][stack]].self_us +=
        report_metric_us(analysis->options->metric, time);
  }
}

static int compare_coolest_first(const void *left, const void *right) {
  const struct ranked_node *a = left;
  const struct ranked_node *b = right;
  if (a->total_us != b->total_us) {
    return a->total_us < b->total_us ? -1 : 1;
  }
  return (a->id < b->id) - (a->id > b->id);
}

static bool link_nodes(struct call_tree *tree, uint64_t least_us) {
  struct ranked_node *ranked = calloc((size_t)tree->nodes.count + 1, sizeof(*ranked));
  if (ranked == NULL) {
    return false;
  }
  size_t count = 0;
  for (uint32_t id = 1; id <= tree->nodes.count; id++) {
    if (tree->times[id].total_us >= least_us) {
      ranked[count++] = (struct ranked_node){tree->times[id].total_us, id};
    }
  }
  qsort(ranked, count, sizeof(*ranked), compare_coolest_first);
  for (size_t i = 0; i < count; i++) {
    struct call_times *parent = &tree->times[call_tree_node(tree, ranked[i].id)->parent];
    tree->times[ranked[i].id].next_sibling = parent->first_child;
    parent->first_child = ranked[i].id;
  }
  free(ranked);
  return true;
}

bool call_tree_weigh(struct call_tree *tree, uint32_t role, uint64_t least_us) {
  const struct analysis *analysis = tree->analysis;
  memset(tree->times, 0, ((size_t)tree->nodes.count + 1) * sizeof(*tree->times));
  for (uint32_t id = 1; id <= analysis->profile->process_count; id++) {
    if (analysis->roles.processes[id].role == role && analysis_counts_process(analysis, id)) {
      add_process(tree, id);
    }
  }
  for (uint32_t id = tree->nodes.count; id >= 1; id--) {
    struct call_times *times = &tree->times[id];
    times->total_us += times->self_us;
    tree->times[call_tree_node(tree, id)->parent].total_us += times->total_us;
  }
  return link_nodes(tree, least_us);
}

void call_tree_free(struct call_tree *tree) {
  for (unsigned context = 0; context < CREDIT_CONTEXT_COUNT; context++) {
    free(tree->nodes_by_stack[context]);
  }
  free(tree->times);
  intern_table_free(&tree->nodes);
  *tree = (struct call_tree){0};
}
