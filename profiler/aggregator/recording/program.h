/* What a profile calls a process: one program, from its start or `exec` to its end or next `exec`.
 * Times are monotonic, as on the pipe. A function that returns false has met nonsense, or run out
 * of memory. */
#ifndef PROFPYTHON_AGGREGATOR_RECORDING_PROGRAM_H
#define PROFPYTHON_AGGREGATOR_RECORDING_PROGRAM_H

#include "profiler/aggregator/cores/core_watch.h"
#include "profiler/aggregator/recording/catalog.h"
#include "profiler/aggregator/recording/timeline.h"

enum {
  PROGRAM_MAX_ARGV_BYTES = 256 * 1024,
  PROGRAM_MAX_VERSION_BYTES = 32,
};

/* Zeroed, it has not begun. */
struct program {
  struct catalog *catalog;
  uint32_t id; /* Its number in the profile. */
  enum process_origin origin;
  enum process_kind kind;
  uint64_t start_us;
  uint64_t last_seen_us;
  uint64_t earlier_cpu_us;          /* What earlier programs of its pid used. */
  uint64_t earlier_children_cpu_us; /* What its children used before the run. */
  uint64_t start_children_cpu_us;   /* What its children had used when it began. */
  bool predates_run;                /* Of an attached run. Then `earlier_cpu_us` is its own. */
  uint64_t startup_cpu_us;          /* Goes to its first thread. */
  uint64_t sampled_cpu_us;
  struct core_watch cores;
  struct record_usage usage;
  uint64_t usage_written_us;
  bool is_usage_written;
  bool has_ended;             /* The profile says so, which further samples take back. */
  enum process_ending ending; /* As announced. Samples may come until an `exec` takes effect. */
  bool has_exit_status;
  bool is_stopped;
  bool is_watched; /* Its connection is a watcher's, whose end is not its own. */
  bool is_python;  /* These two as last written. */
  enum obstacle obstacle;
  bool has_declined;      /* The program itself has said why it is not profiled. */
  struct timeline *slots; /* A free one has id 0. */
  size_t slot_count;
  size_t slot_capacity;
};

/* For a program that was running before the run began, and had used this much by then. */
void program_leave_out(struct program *program, uint64_t cpu_us, uint64_t children_cpu_us);

/* Starts a new process. `parent` is a number in the profile, or 0. */
void program_begin(struct program *program, struct catalog *catalog,
                   const struct record_hello *hello, uint32_t pid, uint32_t parent);

/* Replaces a program that has ended with the next one of its pid. */
void program_exec(struct program *program, const struct record_hello *hello, uint32_t pid);

/* These three are for a program that is only seen from outside, and so sends nothing. The first
 * starts a new process, or replaces a program that has ended by `exec`. */
void program_begin_unprofiled(struct program *program, struct catalog *catalog,
                              struct record_process process);
void program_rename(struct program *program, struct record_bytes argv);
void program_observe(struct program *program, uint64_t time_us, uint64_t cpu_us,
                     uint64_t children_cpu_us);

/* Writes which Python it runs, and why it is not profiled. The record needs no `process`. */
void program_describe(struct program *program, struct record_interpreter interpreter);

/* A program that was taken for unprofiled was only on its way to this `hello`. */
void program_reveal(struct program *program, const struct record_hello *hello);

/* Carries on after a lost connection, whose threads end. */
void program_resume(struct program *program);

/* NULL if the slot is free. */
struct timeline *program_find_thread(const struct program *program, uint64_t slot);

bool program_add_thread(struct program *program, const struct record_thread *thread);
bool program_name_thread(struct program *program, const struct record_thread_name *name);
bool program_add_sample(struct program *program, uint64_t slot, struct sample sample);
bool program_set_tail(struct program *program, uint64_t slot, struct sample tail, uint64_t time_us);
bool program_end_thread(struct program *program, uint64_t slot);
bool program_set_usage(struct program *program, const struct record_usage *usage);
bool program_leave(struct program *program, const struct record_leaving *leaving);

/* Only the first status is written. */
void program_set_exit_status(struct program *program, uint32_t status);

/* Only a change is written. */
void program_set_stopped(struct program *program, bool is_stopped, uint64_t time_us);

/* The `exec` that it was leaving by has failed. */
void program_stay(struct program *program);

/* Hands the samples to the writer. The usage follows now and then, or if `is_thorough`. */
void program_write(struct program *program, bool is_thorough);

/* Its connection is gone. Unless it took its leave, it vanished at `time_us` or at its last sign of
 * life, whichever is later. */
void program_disconnect(struct program *program, uint64_t time_us);

/* The program has ended, and its parent says that its process used this much CPU time in all, with
 * its children. What the program has not reported counts as its exit. */
void program_set_final_cpu(struct program *program, uint64_t cpu_us);

/* It has said that it leaves by `exec`. */
bool program_is_executing(const struct program *program);

bool program_has_exited(const struct program *program);

/* With that of the children that it has waited for. */
uint64_t program_used_cpu_us(const struct program *program);

/* Whether it is unprofiled, and its end has yet to be written. */
bool program_is_observed(const struct program *program);

/* Writes all that is known of a program that will send no more, but runs on. */
void program_settle(struct program *program);

void program_free(struct program *program);

#endif
