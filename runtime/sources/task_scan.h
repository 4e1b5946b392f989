/* The source of await time: the sampler thread scans the suspended tasks of all kinds, when and as
 * far as await_policy.h says. No code object may be freed while a function here runs. */
#ifndef PROFPYTHON_SOURCES_TASK_SCAN_H
#define PROFPYTHON_SOURCES_TASK_SCAN_H

#include "runtime/accounting/await_policy.h"
#include "runtime/python/raw_stack.h"
#include "runtime/python/task_registry.h"
#include "runtime/stream/await_sender.h"

enum {
  TASK_SCAN_MAX_LOOPS = 8
};

/* Where a scan's results go. */
struct task_scan_sink {
  /* Gives STACK_NONE for a stack that cannot be named. If it drops the numbers of earlier stacks,
   * it must call await_account_drop_stacks. */
  struct context (*intern)(void *owner, const struct raw_stack *stack);
  uint64_t (*program_cpu_us)(void *owner); /* Without the profiler's. */
  void *owner;
  struct await_account *account;
  struct outbox *outbox;
  struct raw_stack *scratch; /* Is overwritten. */
};

/* Starts zeroed. Its user serialises access. */
struct task_scan {
  struct await_policy policy;
  /* Each kind is listed in its own way, and so is sampled and weighted apart. */
  struct await_choice choices[TASK_REGISTRY_KINDS];
  struct task_listing listings[TASK_REGISTRY_KINDS];
  bool is_unchanged[TASK_REGISTRY_KINDS];
  struct object_reader reader;
  char reader_room[OBJECT_READER_LARGE_ROOM_BYTES];
  uint64_t sent_us;
  uint64_t counts_sent_us;
  uint64_t sent_counts_hash;
  size_t inherited_loop_count;
  uintptr_t inherited_loops[TASK_SCAN_MAX_LOOPS];
};

/* In a forked child, whose copies of its parent's tasks will never run. */
void task_scan_disown_tasks(struct task_scan *scan);

/* For the sampler thread, at each of its rounds. Returns the time until it next wants one. That is
 * UINT64_MAX while there is no task: the rounds that a running thread causes find the first. */
uint64_t task_scan_run(struct task_scan *scan, const struct task_scan_sink *sink,
                       uint64_t interval_us);

/* For the sampler thread. Charges and sends all time up to now. */
void task_scan_settle(struct task_scan *scan, const struct task_scan_sink *sink);

#endif
