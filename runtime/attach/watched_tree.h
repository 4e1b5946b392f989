/* The leader's list of a target and its descendants. It gives each Python among them a watcher. */
#ifndef PROFPYTHON_ATTACH_WATCHED_TREE_H
#define PROFPYTHON_ATTACH_WATCHED_TREE_H

#include "profiler/aggregator/system/process_list.h"
#include "runtime/attach/watcher.h"

struct tree_member;

/* Starts zeroed. */
struct watched_tree {
  struct process_list list;
  struct tree_member *members; /* The root comes first, while it lives. */
  size_t count;
  size_t capacity;
  uint32_t aggregator_pid;
  bool is_abandoned; /* The aggregator has been killed. */
};

/* Lists the tree, and describes the first Python in it. If there is none that can be watched, it
 * returns what is wrong with the root. */
enum target_status watched_tree_open(struct watched_tree *tree, uint32_t root_pid,
                                     struct found_interpreter *found);

/* Optional: starts the watchers, and returns once the aggregator has heard from each. False unless
 * the root is then watched. */
bool watched_tree_await_watchers(struct watched_tree *tree, const struct attached_run *run);

/* Returns when all of the tree has ended, the run's time is up, the aggregator has gone, or this
 * process is asked to stop. No watcher is left then. */
void watched_tree_watch(struct watched_tree *tree, const struct attached_run *run);

void watched_tree_free(struct watched_tree *tree);

#endif
