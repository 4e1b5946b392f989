/* The processes of a run, connected or not: which process a pid meant at a given time, and which
 * of them keep the run open.
 *
 * This folder holds all the policy of process tracking, and makes no system call. Its events come
 * from two sources, the connections (profiled.h) and the kernel (unprofiled.h, and the readings
 * here). They come late and out of order, so each carries its time on the monotonic clock. What
 * follows from them goes to the profile, through each process's `program`. */
#ifndef PROFPYTHON_AGGREGATOR_PROCESSES_PROCESS_TABLE_H
#define PROFPYTHON_AGGREGATOR_PROCESSES_PROCESS_TABLE_H

#include "profiler/aggregator/recording/program.h"

#define PROCESS_CANNOT_WAIT UINT64_MAX

enum {
  PROCESS_TABLE_BUCKET_COUNT = 1024,
  PROCESS_MAX_ANCESTORS = 256,
  PROCESS_KEPT_SHELL_CALLS = 8,
  /* How long a process waits for a parent of which nothing has been heard. */
  PROCESS_PARENT_WAIT_US = 250000,
  /* The kernel rounds the time of a birth to a tick of its clock. */
  PROCESS_BIRTH_ERROR_US = 20000,
};

/* What the kernel said about a pid at `time_us`. The later fields hold only if it `exists`. */
struct process_reading {
  uint32_t pid;
  uint64_t time_us;
  bool exists;
  bool is_hidden; /* Only its existence is certain. */
  bool has_ended; /* It keeps its pid until its parent has waited for it. */
  bool is_stopped;
  bool is_older_than_run;
  uint32_t parent_pid;
  uint64_t birth; /* In the kernel's unit. With the pid, it names one process for good. */
  uint64_t born_us;
  uint64_t children_cpu_us;
};

/* A call that started a process. `context` is a number in the profile, or 0. */
struct start_call {
  uint64_t time_us;
  uint32_t context;
};

/* A command line that a scan saw. The table frees `argv`. */
struct seen_command {
  char *argv;
  size_t size;
  uint64_t cpu_us; /* What the program had used when it was last seen with it. */
};

/* One process of the kernel, which may run several programs in turn. */
struct tracked_process {
  uint32_t pid;
  uint32_t parent_pid; /* The parent that started it, as far as is known, or 0. */
  bool has_birth;      /* False if it was gone, or out of view, when the kernel was first asked. */
  bool is_older_than_run;
  uint64_t birth;
  uint64_t born_us;     /* 0 without a birth. */
  uint64_t existed_us;  /* The earliest time at which it is known to have existed. */
  uint64_t ended_us;    /* The earliest time by which it is known to have ended, or 0. */
  uint64_t replaced_us; /* From when on its pid is known to be another's, or UINT64_MAX. */

  struct program program; /* Its latest. */
  uint32_t first_program_id;
  uint32_t starter_id; /* The program that named it in a `child` record, or 0. */
  struct start_call start;
  struct start_call shell_calls[PROCESS_KEPT_SHELL_CALLS]; /* Its own, the latest first. */
  bool is_fork;
  bool has_started_child;
  bool has_unknown_parent; /* It is listed under another ancestor, or under the root. */
  bool is_orphan;

  unsigned connection_count; /* Those whose `hello` still waits are included. */
  bool is_sending;
  char *ticket;          /* From its latest `hello`, or NULL. */
  uint64_t final_cpu_us; /* With its children's, as its parent learnt by waiting. 0 until then. */
  uint32_t fatal_signal;

  uint64_t polled_cpu_us;              /* Its CPU clock, when a scan last read it. */
  struct seen_command command;         /* As a scan last saw it. */
  struct seen_command earlier_command; /* The one before that, under the same unprofiled program. */
  unsigned rename_count;

  /* Kept here for the server and the memory watch. The table frees `residence`. */
  struct client *client;
  struct process_residence *residence;
  uint32_t killed_program_id; /* The last whose death was written. */

  struct tracked_process *next_in_bucket; /* The latest addition comes first. */
};

struct process_table {
  struct catalog *catalog;
  bool has_exec; /* On this system a process can go on as another program. */
  struct tracked_process *root;
  bool root_has_finished;       /* It has asked for its exit summary, and so counts as ended. */
  bool wants_scan;              /* A process that only a scan can follow is starting or active. */
  struct tracked_process **all; /* Additions go to the end, so a loop by index survives them. */
  size_t count;
  size_t capacity;
  size_t kept_count; /* Of the processes that were left when the table last forgot some. */
  struct tracked_process *buckets[PROCESS_TABLE_BUCKET_COUNT];
};

/* Whatever this returns, the caller frees the table. */
bool process_table_init(struct process_table *table, struct catalog *catalog,
                        const struct process_reading *root, bool has_exec);

/* Ends every process that the reading shows to be over. Returns the process that it describes, or
 * NULL if that is not in the table. All other functions expect a reading to have come here first.
 */
struct tracked_process *process_table_take_reading(struct process_table *table,
                                                   const struct process_reading *reading);

/* Returns the process that an existing reading describes, and adds it if it is new. This function
 * and the next two return NULL if memory ran out. */
struct tracked_process *process_table_add(struct process_table *table,
                                          const struct process_reading *reading);

/* Adds a process that had the pid at `alive_us`, and had ended by `ended_us`. */
struct tracked_process *process_table_add_gone(struct process_table *table, uint32_t pid,
                                               uint64_t alive_us, uint64_t ended_us);

/* Returns the process that had the reading's pid at `alive_us`, and adds it if it is new. If that
 * process has gone, only `can_be` tells it from an earlier one with the same pid. */
typedef bool (*process_test)(const struct tracked_process *process, const void *claim);
struct tracked_process *process_table_identify(struct process_table *table,
                                               const struct process_reading *reading,
                                               uint64_t alive_us, process_test can_be,
                                               const void *claim);

/* The process that had this pid at `time_us` or last before it, or NULL. */
struct tracked_process *process_table_find(const struct process_table *table, uint32_t pid,
                                           uint64_t time_us);

/* The process that started this one, or NULL. */
struct tracked_process *process_table_find_parent(const struct process_table *table,
                                                  const struct tracked_process *process);

/* Sets `id` to the program that started the process, or else to that of its nearest ancestor in the
 * profile, or else to the root's. Returns false if a better answer is on its way, and the process
 * should wait for it. It has waited `waited_us` so far, and PROCESS_CANNOT_WAIT ends any wait. */
bool process_table_choose_parent(const struct process_table *table, struct tracked_process *process,
                                 uint64_t waited_us, uint32_t *id);

/* The process is known to have ended by `time_us`. */
void process_end(struct tracked_process *process, uint64_t time_us);

bool process_has_ended_before(const struct tracked_process *process, uint64_t time_us);

/* A process whose birth is unknown has only its parent to tell it from others with its pid. */
bool process_can_be_child_of(const struct tracked_process *process, uint32_t parent_pid);

/* The latest time at which the process can have been born. */
uint64_t process_latest_birth_us(const struct tracked_process *process);

/* A guest is older than the run, and has joined it. It keeps the run open only while it is
 * connected, and its children are not followed. */
bool process_is_guest(const struct process_table *table, const struct tracked_process *process);

/* Whether the process keeps the run open, unless the kernel says that it has ended. */
bool process_is_awaited(const struct process_table *table, const struct tracked_process *process);

/* Frees the processes that no late event can concern any more, once there are many. */
void process_table_forget(struct process_table *table, uint64_t now_us);

void process_table_free(struct process_table *table);

#endif
