/* The kernel as a source of process events. It reads what the process table asks for, and hands it
 * over. What a reading means is decided in processes/. */
#ifndef PROFPYTHON_AGGREGATOR_SCAN_PROCESS_SOURCE_H
#define PROFPYTHON_AGGREGATOR_SCAN_PROCESS_SOURCE_H

#include "profiler/aggregator/processes/process_table.h"
#include "profiler/aggregator/processes/scan_schedule.h"
#include "profiler/aggregator/system/process_list.h"

struct process_source {
  struct process_table table;
  struct scan_schedule schedule;
  struct process_list list;
  uint64_t end_us;  /* When recording stops, or 0. A connection that closes later is no death. */
  bool admits_none; /* The profile is finished. */
  struct record_bytes token;  /* Borrowed. */
  struct process_info leader; /* Of an attached run. Otherwise its pid is 0. */
};

/* Whatever this returns, the caller frees the table. */
bool process_source_init(struct process_source *source, struct catalog *catalog, uint32_t root_pid,
                         struct record_bytes token);

/* After process_source_init, for a run that `leader_pid` has attached to its root: enters the root
 * and its descendants in the profile, without the time that they have used so far. */
void process_source_attach(struct process_source *source, uint32_t leader_pid);

/* An attached run lasts as long as its leader, which may outlive the root or let go of it. */
bool process_source_leader_lives(const struct process_source *source);

/* Asks the kernel about a pid. The table has taken the reading when this returns it. */
struct process_reading process_source_read(struct process_source *source, uint32_t pid);

/* Puts the process's parent in the profile, with all between it and the nearest program above. */
void process_source_read_ancestors(struct process_source *source,
                                   const struct tracked_process *process);

/* Whether the pid is that of a process of the run, or of a descendant of one. */
bool process_source_includes(struct process_source *source, uint32_t pid);

/* The ticket of the process or of its nearest ancestor that has one, or NULL. */
const char *process_source_find_ticket(struct process_source *source, uint32_t pid);

/* Finds new descendants, and polls all that live. If it `is_thorough`, it enters even the youngest
 * in the profile, and hands all that it knows to the writer. Otherwise it schedules the next. */
void process_source_scan(struct process_source *source, bool is_thorough);

/* Writes which processes are stopped. Scans then watch for those to run again. */
void process_source_find_stops(struct process_source *source);

/* Lists a Python that says why it is not profiled, however young it is. */
void process_source_take_decline(struct process_source *source, uint32_t pid,
                                 struct record_interpreter said);

/* The root has asked for its exit summary, and counts as ended. */
void process_source_finish_root(struct process_source *source);

bool process_source_root_lives(struct process_source *source);

/* Whether each process that keeps the run open has such a command line, and is no fork. */
bool process_source_all_run(struct process_source *source,
                            bool (*is_wanted)(struct record_bytes argv));

/* Whether any process of the run lives. It searches the machine before it says no, and otherwise
 * when a search is due. */
bool process_source_run_lives(struct process_source *source);

#endif
