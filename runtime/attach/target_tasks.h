/* The target's suspended tasks of asyncio and trio, scanned as the runtime scans its own. Greenlets
 * are found only from inside. */
#ifndef PROFPYTHON_ATTACH_TARGET_TASKS_H
#define PROFPYTHON_ATTACH_TARGET_TASKS_H

#include "runtime/sink/sink.h"
#include "runtime/sources/task_scan.h"

/* Starts zeroed. */
struct target_tasks {
  struct sink *sink;
  uint32_t pid;
  uint64_t cpu_us;
  bool may_have_inherited;
  uint64_t next_search_us;
  struct task_scan scan;
  struct task_scan_sink scan_sink;
  struct await_account awaits;
  struct raw_stack stack;
};

void target_tasks_start(struct target_tasks *tasks, struct sink *sink, uint32_t pid, bool is_fork);

/* For each round. Returns the time until it next wants one, or UINT64_MAX. */
uint64_t target_tasks_run(struct target_tasks *tasks, uint64_t now_us);

/* Charges and sends all time up to now. */
void target_tasks_settle(struct target_tasks *tasks);

/* For the stream's `on_renumber`. */
void target_tasks_forget_contexts(struct target_tasks *tasks);

#endif
