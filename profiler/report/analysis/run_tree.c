#include "profiler/report/analysis/run_tree.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

struct row_key {
  uint32_t owner; /* For a call, its group's row. For a group, the row above it. */
  uint32_t node;
  uint32_t role; /* This and the following fields are only for groups. */
  uint32_t kind;
  uint32_t launch_function;
  uint32_t launch_line;
};

struct placed_process {
  uint32_t group;     /* Its row, or 0 if it has none. */
  uint32_t fork_node; /* A fork inherited this node and its callers. */
};

struct builder {
  const struct analysis *analysis;
  struct run_tree *tree;
  struct placed_process *processes;
  uint32_t *path; /* Has room for the nodes of any stack. */
};

struct ranked_row {
  uint64_t total;
  uint32_t id;
};

/* Returns 0 if memory ran out. */
static uint32_t add_row(struct run_tree *tree, struct row_key key, struct run_row row) {
  uint32_t known_count = tree->keys.count;
  if (!array_reserve(&tree->rows, &tree->row_capacity, (size_t)known_count + 2, sizeof(row))) {
    return 0;
  }
  uint32_t id = intern_table_add(&tree->keys, &key, sizeof(key));
  if (id > known_count) {
    tree->rows[id] = row;
  }
  return id;
}

/* A node's parent has a lower id than it has. */
static bool leads_to(const struct call_tree *calls, uint32_t node, uint32_t inner) {
  while (inner > node) {
    inner = call_tree_node(calls, inner)->parent;
  }
  return inner == node;
}

/* The row of a node in a process that has a group. Returns 0 if memory ran out. */
static uint32_t find_call_row(struct builder *builder, uint32_t process, uint32_t node) {
  struct run_tree *tree = builder->tree;
  struct placed_process placed = builder->processes[process];
  uint32_t row = 0;
  size_t depth = 0;
  while (row == 0) {
    struct row_key key = {.owner = placed.group, .node = node};
    row = intern_table_find(&tree->keys, &key, sizeof(key));
    if (row == 0 && leads_to(&tree->calls, node, placed.fork_node)) {
      row = placed.group;
    } else if (row == 0) {
      builder->path[depth++] = node;
      node = call_tree_node(&tree->calls, node)->parent;
    }
  }
  while (depth > 0 && row != 0) {
    node = builder->path[--depth];
    row = add_row(tree, (struct row_key){.owner = placed.group, .node = node},
                  (struct run_row){.parent = row, .node = node});
  }
  return row;
}

/* The node of a stack as the process sees it, or 0 if no task runs there. */
static uint32_t find_task_node(const struct builder *builder, uint32_t process, uint32_t stack) {
  const struct call_tree *calls = &builder->tree->calls;
  uint32_t node = calls->nodes_by_stack[analysis_credit_mode(builder->analysis, process)][stack];
  return node != 0 && call_tree_node(calls, node)->kind != OWNER_PLUMBING ? node : 0;
}

/* The row under which a process belongs. False if memory ran out. */
static bool find_anchor(struct builder *builder, uint32_t id, uint32_t *row) {
  const struct profile *profile = builder->analysis->profile;
  const struct profile_process *process = profile_process(profile, id);
  struct launch launch = builder->analysis->launches[id];
  uint32_t parent = process->kind != PROCESS_KIND_UNSEEN ? process->parent : 0;
  *row = builder->processes[parent].group;
  /* Under a focus the tree starts at its function, and has no row for the line of a launch. */
  if (profile->selection.focus != NULL || builder->processes[launch.starter].group == 0 ||
      (*row != 0 && launch.starter != parent)) {
    return true;
  }
  *row =
      find_call_row(builder, launch.starter, find_task_node(builder, launch.starter, launch.frame));
  return *row != 0;
}

static bool place_process(struct builder *builder, uint32_t id) {
  const struct analysis *analysis = builder->analysis;
  const struct profile_process *process = profile_process(analysis->profile, id);
  struct placed_process *placed = &builder->processes[id];
  if (analysis_continues_parent(analysis, id) && builder->processes[process->parent].group != 0) {
    placed->group = builder->processes[process->parent].group;
    return true;
  }
  struct row_key key = {.role = analysis->roles.processes[id].role, .kind = process->kind};
  if (analysis->launches[id].frame != 0) {
    const struct profile_stack *frame =
        profile_stack(analysis->profile, analysis->launches[id].frame);
    key.launch_function = frame->function;
    key.launch_line = frame->line;
  }
  if (!find_anchor(builder, id, &key.owner)) {
    return false;
  }
  placed->group = add_row(builder->tree, key, (struct run_row){.parent = key.owner, .process = id});
  if (placed->group == 0) {
    return false;
  }
  builder->tree->rows[placed->group].process_count++;
  if (process->origin == PROCESS_ORIGIN_FORK) {
    placed->fork_node = find_task_node(builder, id, process->start_stack);
  }
  return true;
}

static bool add_amounts(struct builder *builder, uint32_t id) {
  const struct analysis *analysis = builder->analysis;
  const struct profile_process *process = profile_process(analysis->profile, id);
  struct run_tree *tree = builder->tree;
  if (process->kind != PROCESS_KIND_PROFILED) {
    tree->rows[builder->processes[id].group].self +=
        analysis->measure == MEASURE_CPU ? process->time.cpu_us : 0;
    return true;
  }
  const uint32_t *nodes = tree->calls.nodes_by_stack[analysis_credit_mode(analysis, id)];
  struct stack_amount next;
  for (size_t position = 0; analysis_next(analysis, id, analysis->measure, &position, &next);) {
    uint32_t row = find_call_row(builder, id, nodes[next.stack]);
    if (row == 0) {
      return false;
    }
    tree->rows[row].self += next.amount;
  }
  return true;
}

static bool add_processes(struct run_tree *tree, const struct analysis *analysis) {
  const struct profile *profile = analysis->profile;
  struct builder builder = {
      .analysis = analysis,
      .tree = tree,
      .processes = calloc((size_t)profile->process_count + 1, sizeof(*builder.processes)),
      .path = calloc((size_t)tree->calls.nodes.count + 1, sizeof(*builder.path)),
  };
  bool is_done = builder.processes != NULL && builder.path != NULL;
  for (uint32_t id = 1; is_done && id <= profile->process_count; id++) {
    if (profile_process(profile, id)->kind != PROCESS_KIND_SUPERVISOR &&
        analysis_counts_process(analysis, id)) {
      is_done = place_process(&builder, id) && add_amounts(&builder, id);
    }
  }
  free(builder.processes);
  free(builder.path);
  return is_done;
}

static int compare_coolest_first(const void *left, const void *right) {
  const struct ranked_row *a = left;
  const struct ranked_row *b = right;
  if (a->total != b->total) {
    return a->total < b->total ? -1 : 1;
  }
  return (a->id < b->id) - (a->id > b->id);
}

static bool link_rows(struct run_tree *tree, uint64_t least) {
  struct run_row *rows = tree->rows;
  struct ranked_row *ranked = calloc((size_t)tree->keys.count + 1, sizeof(*ranked));
  if (ranked == NULL) {
    return false;
  }
  size_t count = 0;
  for (uint32_t id = tree->keys.count; id >= 1; id--) {
    rows[id].total += rows[id].self;
    rows[rows[id].parent].total += rows[id].total;
    if (rows[id].total >= least) {
      ranked[count++] = (struct ranked_row){rows[id].total, id};
    }
  }
  qsort(ranked, count, sizeof(*ranked), compare_coolest_first);
  for (size_t i = 0; i < count; i++) {
    struct run_row *row = &rows[ranked[i].id];
    row->next_sibling = rows[row->parent].first_child;
    rows[row->parent].first_child = ranked[i].id;
  }
  free(ranked);
  return true;
}

bool run_tree_build(struct run_tree *tree, const struct analysis *analysis, uint64_t least) {
  *tree = (struct run_tree){0};
  if (!call_tree_build(&tree->calls, analysis) ||
      !array_reserve(&tree->rows, &tree->row_capacity, 1, sizeof(*tree->rows))) {
    return false;
  }
  tree->rows[0] = (struct run_row){0};
  return add_processes(tree, analysis) && link_rows(tree, least);
}

void run_tree_free(struct run_tree *tree) {
  call_tree_free(&tree->calls);
  intern_table_free(&tree->keys);
  free(tree->rows);
  *tree = (struct run_tree){0};
}
