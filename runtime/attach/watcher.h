/* A watcher is a process that samples one other process from outside, and speaks for it to the
 * aggregator. It is the sampler thread of a runtime that has only polls. */
#ifndef PROFPYTHON_ATTACH_WATCHER_H
#define PROFPYTHON_ATTACH_WATCHER_H

#include "profiler/system/process_info.h"
#include "runtime/attach/search/target_status.h"
#include "runtime/run_settings.h"

/* What all the watchers of a run share. Times are on the monotonic clock. */
struct attached_run {
  struct run_settings settings;
  uint32_t root_pid;
  uint64_t start_us;
  uint64_t end_us;   /* UINT64_MAX for no limit. */
  bool serves_block; /* The root has attached it, and block_link.h says when it is to stop. */
};

struct watch_order {
  const struct attached_run *run;
  struct process_info target;
  struct found_interpreter found;
};

/* Watches until the target ends or executes another program, or the run ends. Call it once, after
 * interpreter_search has found the target's interpreter. True in the first two cases. */
bool watcher_run(const struct watch_order *order);

#endif
