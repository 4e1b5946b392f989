/* The call tree that is left when stacks are folded by their credit, with one node for all the
 * lines of a function. All processes share its nodes. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_CALL_TREE_H
#define PROFPYTHON_REPORT_ANALYSIS_CALL_TREE_H

#include "profiler/report/analysis/analysis.h"

struct call_node {
  uint32_t parent;
  uint32_t function; /* 0 in the nodes that gather plumbing, and compiled tasks. */
  uint32_t kind;     /* An enum owner_kind. */
};

struct call_tree {
  const struct analysis *analysis;
  struct intern_table nodes;                   /* Node 0, the root, is not among them. */
  uint32_t *nodes_by_stack[CREDIT_MODE_COUNT]; /* Where each stack's time goes. */
};

/* False if memory ran out. The tree must be freed even then. */
bool call_tree_build(struct call_tree *tree, const struct analysis *analysis);

const struct call_node *call_tree_node(const struct call_tree *tree, uint32_t id);

void call_tree_free(struct call_tree *tree);

#endif
