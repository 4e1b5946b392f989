/* A simulated machine that runs one random tree of processes, beside strangers. It knows the truth
 * about each: who started it, which programs it ran, and its CPU time to the microsecond. Its
 * Pythons send the records that the runtime would, after a delay. */
#ifndef PROFPYTHON_TESTS_PROCESSES_MACHINE_H
#define PROFPYTHON_TESTS_PROCESSES_MACHINE_H

#include <stdbool.h>

#include "profiler/format/record.h"

enum {
  MACHINE_MAX_PROCESSES = 160,
  MACHINE_MAX_PROGRAMS = 3,
  MACHINE_MAX_CONNECTIONS = MACHINE_MAX_PROCESSES * MACHINE_MAX_PROGRAMS,
  MACHINE_START_US = 100000000,
  MACHINE_STEP_US = 2000,
  MACHINE_TICK_US = 10000, /* The unit of births, and of children's CPU time as others see it. */
  MACHINE_INIT_PID = 1,
};

struct machine_rules {
  bool is_windows; /* No fork, exec or token, and no totals for children. */
  bool has_orphans;
  bool has_kills;
  bool has_stops;
  bool has_stalls; /* Of the aggregator. */
  uint32_t pid_count;
};

enum life {
  LIFE_SHELL,    /* Any program that sends nothing. */
  LIFE_STARTING, /* A Python on its way to its `hello`. */
  LIFE_PYTHON,
  LIFE_FINISHING, /* The root waits for its exit summary. */
  LIFE_EXITING,
  LIFE_ZOMBIE,
  LIFE_GONE,
};

struct queued_record {
  struct record record;
  uint64_t values[RECORD_PIPE_SAMPLE_WIDTH];
};

struct machine_connection {
  struct machine_process *process;
  struct queued_record *records;
  size_t count;
  size_t capacity;
  size_t sent_count; /* A kill loses the rest. */
  bool is_closed;
  bool was_silent_at_finish; /* Its `hello` had not come when the root asked for its summary. */
};

struct machine_program {
  char argv[2 * sizeof("000")];          /* The process's index, and the program's. */
  struct machine_connection *connection; /* NULL unless it has begun to record. */
};

/* A record that a parent made about its child. */
struct machine_note {
  const struct machine_connection *connection;
  size_t index;
};

struct machine_process {
  uint32_t pid;
  enum life life;
  bool is_stranger;
  bool is_fork;
  bool has_token;
  bool was_killed;
  bool has_children; /* It has ever started one. */
  struct machine_process *starter;
  size_t starter_program;
  uint64_t start_line;            /* Of the call that started it, if a Python did. */
  struct machine_process *parent; /* NULL for an orphan. */
  struct machine_process *shell;  /* The one that it waits for in system(). */
  struct machine_note naming;     /* Its `child` record, with or without its pid. */
  struct machine_note reaping;    /* Its `reaped` record. */
  bool is_named;                  /* That `child` record has its pid. */
  struct machine_program programs[MACHINE_MAX_PROGRAMS];
  size_t program; /* The index of the present one. */
  unsigned actions_left;
  uint64_t born_us;
  uint64_t next_action_us;
  uint64_t next_send_us;
  uint64_t stopped_until_us;
  uint64_t left_us; /* When it said that it exits, or else when it died. 0 until then. */
  uint64_t died_us;
  uint64_t freed_us;
  uint64_t cpu_us;
  uint64_t sampled_cpu_us;
  uint64_t children_cpu_us;
};

struct machine {
  struct machine_rules rules;
  uint64_t seed;
  uint64_t now_us;
  uint64_t served_us; /* When the aggregator last began a turn after which the run went on. */
  struct machine_process processes[MACHINE_MAX_PROCESSES]; /* The root is the first. */
  size_t process_count;
  struct machine_connection connections[MACHINE_MAX_CONNECTIONS];
  size_t connection_count;
  uint64_t earlier_children_cpu_us; /* Of the root's children from before the run. */
};

/* The system's functions have no context, so there is only this one. */
extern struct machine machine;

void machine_start(struct machine_rules rules, uint64_t seed);
void machine_step(void);
void machine_free(void);

uint64_t machine_random(uint64_t limit);

/* Each reading is later than the last. */
uint64_t machine_read_clock(void);

/* The process that has the pid now, or NULL. */
struct machine_process *machine_find(uint32_t pid);

uint32_t machine_parent_pid(const struct machine_process *process);
struct record_bytes machine_argv(const struct machine_process *process);
bool machine_was_sent(struct machine_note note);

/* The aggregator has answered the root's `finish`. */
void machine_release_root(void);

#endif
