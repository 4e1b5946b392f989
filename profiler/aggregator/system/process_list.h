/* Lists the processes of this machine that are younger than a run. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_PROCESS_LIST_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_PROCESS_LIST_H

#include "profiler/format/record.h"
#include "profiler/system/process_info.h"

/* Where the machine stood when the run began. */
struct process_list {
  uint64_t first_birth; /* No process of the run but its root was born earlier. */
  uint32_t first_pid;
  uint64_t fork_count;
  uint32_t newest_pids[2]; /* At the last two calls of `process_list_visit_new`, the later first. */
};

typedef void (*process_list_visitor)(void *context, const struct process_info *info);

void process_list_init(struct process_list *list, uint32_t root_pid, uint64_t start_us);

/* For a run that has attached to `root`, and so takes in all that are as young as that. */
void process_list_init_from(struct process_list *list, const struct process_info *root);

/* Visits each living process born since the run began, for the most part parents first. */
void process_list_visit(const struct process_list *list, process_list_visitor visit, void *context);

/* The same for those born since the last call, and perhaps some more. Costs next to nothing if the
 * machine has made no process or thread. */
void process_list_visit_new(struct process_list *list, process_list_visitor visit, void *context);

/* Whether the process started with a variable `name` whose value contains `part`. */
bool process_list_has_variable(uint32_t pid, const char *name, struct record_bytes part);

#endif
