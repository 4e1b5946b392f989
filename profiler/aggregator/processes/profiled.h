/* The events that a profiled process sends about its own life and about the end of its children.
 * A connection is admitted, its `hello` is taken, and at last it is closed. */
#ifndef PROFPYTHON_AGGREGATOR_PROCESSES_PROFILED_H
#define PROFPYTHON_AGGREGATOR_PROCESSES_PROFILED_H

#include "profiler/aggregator/processes/process_table.h"

/* Returns the process that sent the `hello`, or NULL if memory ran out. `reading` is of the pid at
 * the other end of the connection. The process stays in the table until `profiled_release`. */
struct tracked_process *profiled_admit(struct process_table *table,
                                       const struct process_reading *reading,
                                       const struct record_hello *hello);
void profiled_release(struct tracked_process *process);

/* Whether the process's ancestors may be missing from the profile, and have to be read from the
 * kernel before its `hello` is taken. */
bool profiled_needs_ancestors(const struct process_table *table,
                              const struct tracked_process *process,
                              const struct record_hello *hello);

/* Enters the program in the profile, once the process's earlier connection is closed. If it
 * should wait for its parent, this does nothing and returns false. `waited_us` is as for
 * `process_table_choose_parent`. */
bool profiled_take_hello(struct process_table *table, struct tracked_process *process,
                         const struct record_hello *hello, uint64_t waited_us);

/* False if the record is nonsense. */
bool profiled_take_leaving(struct process_table *table, struct tracked_process *process,
                           const struct record_leaving *leaving);

/* Returns the child that was waited for, or NULL if memory ran out. */
struct tracked_process *profiled_take_reaped(struct process_table *table,
                                             const struct tracked_process *parent,
                                             const struct record_reaped *reaped);

/* The connection whose `hello` was taken is closed. It was last known to be open at `time_us`. */
void profiled_take_close(struct tracked_process *process, uint64_t time_us);

#endif
