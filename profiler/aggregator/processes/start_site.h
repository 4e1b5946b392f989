/* Matches each process with the call that started it. A `child` record may come before its process
 * is in the profile, or after.
 *
 * system() and popen() do not reveal the pid of their shell. So a process that no record names goes
 * to the last such call that its parent made before it was born. */
#ifndef PROFPYTHON_AGGREGATOR_PROCESSES_START_SITE_H
#define PROFPYTHON_AGGREGATOR_PROCESSES_START_SITE_H

#include "profiler/aggregator/processes/process_table.h"

/* A `child` record of `parent`, about the pid of `reading`. */
void start_site_take_child(struct process_table *table, struct tracked_process *parent,
                           const struct process_reading *reading, struct start_call call);

/* A `child` record of `parent` that has no pid. */
void start_site_take_shell_call(struct process_table *table, struct tracked_process *parent,
                                struct start_call call);

/* The first program of the process has just entered the profile. */
void start_site_enter(struct process_table *table, struct tracked_process *process);

#endif
