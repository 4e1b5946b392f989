/* Who waits for whom at one moment, and which of those threads can never go on.
 *
 * A waiting thread has an edge to everybody who could end its wait, and any one of them is enough.
 * A thread is free if it does not wait, if its wait has a timeout, if not all who could end it are
 * known, or if one of them is free. All other threads are stuck. The cost is linear in threads and
 * edges. Private to this folder. */
#ifndef PROFPYTHON_REPORT_HANGS_WAIT_GRAPH_H
#define PROFPYTHON_REPORT_HANGS_WAIT_GRAPH_H

#include "profiler/report/hangs/code_hints.h"

struct graph_thread {
  const struct profile_wait *wait; /* NULL unless it is in a long one. */
  uint32_t stack;
  bool is_alive;
  bool is_stopped;
  bool is_stuck;
  /* Of a stuck thread: the stuck thread that it waits for above all. 0 if it waits for a lock whose
   * holder is gone. */
  uint32_t next;
};

/* Fills `threads`, which is by id and zeroed. False if memory ran out. */
bool wait_graph_solve(const struct stack_facts *facts, const struct code_hints *hints,
                      uint64_t unix_us, struct graph_thread *threads);

#endif
