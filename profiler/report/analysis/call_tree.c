#include "profiler/report/analysis/call_tree.h"

#include <stdlib.h>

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

static uint32_t find_compiled_task_node(struct call_tree *tree) {
  return find_child(tree, 0, 0, OWNER_COMPILED_TASK);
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

/* The user asked for native frames, so they are folded away only under imports and plumbing. */
static uint32_t find_native_node(struct call_tree *tree, const struct credit *credit,
                                 const uint32_t *nodes, uint32_t id) {
  const struct analysis *analysis = tree->analysis;
  const struct profile_stack *stack = profile_stack(analysis->profile, id);
  uint32_t caller = nodes[stack->parent];
  if (credit->is_importing || credit->owner_kind == OWNER_IMPORT ||
      (credit->owner_kind == OWNER_PLUMBING && !credit->is_at_task_call)) {
    return caller;
  }
  if (credit->is_at_task_call && credit->call == id) {
    caller = find_compiled_task_node(tree);
    if (caller == 0) {
      return 0;
    }
  }
  if (credit->owner == id && !analysis->options->shows_all_frames) {
    caller = 0;
  }
  return merges_into(tree, caller, stack->function, OWNER_LIBRARY)
             ? caller
             : find_child(tree, caller, stack->function, OWNER_LIBRARY);
}

static uint32_t find_node(struct call_tree *tree, const struct credit *credits,
                          const uint32_t *nodes, uint32_t id) {
  const struct profile_stack *stack = profile_stack(tree->analysis->profile, id);
  const struct credit *credit = &credits[id];
  const struct indexed_function *functions = tree->analysis->code.functions;
  if (functions[stack->function].kind == FRAME_NATIVE) {
    return find_native_node(tree, credit, nodes, id);
  }
  if (credit->call == id && functions[stack->function].is_generated &&
      credit->owner_kind == OWNER_LIBRARY) {
    return nodes[stack->parent];
  }
  if (credit->call == id) {
    bool is_import = credit->is_importing;
    uint32_t caller = profile_stack(tree->analysis->profile, stack->parent)->function;
    bool is_called_back = functions[caller].kind == FRAME_NATIVE && !is_import;
    return find_child(tree, nodes[is_called_back ? stack->parent : credit->owner], stack->function,
                      is_import ? OWNER_IMPORT : OWNER_LIBRARY);
  }
  if (credit->is_compiled_task) {
    return find_compiled_task_node(tree);
  }
  if (credit->owner_kind == OWNER_PLUMBING && credit->owner != 0) {
    return find_plumbing_node(tree,
                              profile_stack(tree->analysis->profile, credit->owner)->function);
  }
  if (credit->owner != id) {
    return nodes[stack->parent];
  }
  uint32_t caller = credits[stack->parent].owner_kind != OWNER_PLUMBING ? nodes[stack->parent] : 0;
  if (merges_into(tree, caller, stack->function, credit->owner_kind)) {
    return caller;
  }
  return find_child(tree, caller, stack->function, credit->owner_kind);
}

static bool fold_stacks(struct call_tree *tree, unsigned mode) {
  uint32_t stack_count = tree->analysis->profile->stacks.count;
  uint32_t *nodes = calloc((size_t)stack_count + 1, sizeof(*nodes));
  tree->nodes_by_stack[mode] = nodes;
  if (nodes == NULL) {
    return false;
  }
  for (uint32_t id = 1; id <= stack_count; id++) {
    nodes[id] = find_node(tree, tree->analysis->by_mode[mode].credits, nodes, id);
    if (nodes[id] == 0) {
      return false;
    }
  }
  return true;
}

bool call_tree_build(struct call_tree *tree, const struct analysis *analysis) {
  *tree = (struct call_tree){.analysis = analysis};
  for (unsigned mode = 0; mode < CREDIT_MODE_COUNT; mode++) {
    if (analysis->by_mode[mode].credits != NULL && !fold_stacks(tree, mode)) {
      return false;
    }
  }
  return true;
}

void call_tree_free(struct call_tree *tree) {
  for (unsigned mode = 0; mode < CREDIT_MODE_COUNT; mode++) {
    free(tree->nodes_by_stack[mode]);
  }
  intern_table_free(&tree->nodes);
  *tree = (struct call_tree){0};
}
