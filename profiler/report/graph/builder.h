/* The stages of graph_build, in order. Each gives false if memory ran out. Private to this folder.
 */
#ifndef PROFPYTHON_REPORT_GRAPH_BUILDER_H
#define PROFPYTHON_REPORT_GRAPH_BUILDER_H

#include "profiler/report/graph/graph.h"

/* An edge whose source is still a time in a lane, since nodes are cut there afterwards. */
struct link {
  uint32_t target;
  uint32_t lane;
  uint32_t task; /* If this id is not 0, the source is that task's last node. */
  uint64_t time_us;
};

struct builder {
  struct graph *graph;
  uint64_t origin_unix_us;
  size_t node_capacity;
  uint32_t *thread_lanes;  /* By thread: the id of its lane, or 0. */
  uint32_t *process_lanes; /* By process: the id of its main lane, or 0. */
  uint32_t *next_siblings; /* By lane: the id of its process's next lane, or 0. */
  bool *is_gate_stack; /* By stack: whether a wait there is known to have been ended by another. */
  struct link *links;
  size_t link_count;
  size_t link_capacity;
  bool has_failed; /* A link did not fit. */
};

bool lanes_find(struct builder *builder);
bool pools_find(struct builder *builder);
bool nodes_lay_out(struct builder *builder);
bool task_links_find(struct builder *builder);
bool guessed_links_find(struct builder *builder);
bool thread_links_find(struct builder *builder);
bool edges_resolve(struct builder *builder);
bool locks_find_holders(struct builder *builder);
bool gil_find_holders(struct builder *builder);

/* Within the run. */
uint64_t builder_time_us(const struct builder *builder, uint64_t unix_us);

/* The id of the lane that ended the wait, or 0 if it is unknown, a helper, or was killed. */
uint32_t builder_ender(const struct builder *builder, const struct profile_wait *wait);

/* The id of the main lane of the nearest ancestor that is part of the program, or 0. */
uint32_t builder_parent_lane(const struct builder *builder, uint32_t process, bool needs_profiled);

void builder_link(struct builder *builder, struct link link);

/* Links a gate to the thread that ended its wait. False if that is unknown. */
bool builder_link_ender(struct builder *builder, uint32_t target);

static inline uint64_t earlier(uint64_t one, uint64_t other) {
  return one < other ? one : other;
}

static inline uint64_t later(uint64_t one, uint64_t other) {
  return one > other ? one : other;
}

/* For sorting. */
static inline int order_of(uint64_t one, uint64_t other) {
  return (one > other) - (one < other);
}

#endif
