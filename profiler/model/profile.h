/* The one model that every report draws on: one or more runs, merged.
 *
 * Texts, files, functions, stacks, processes and threads have ids from 1, and 0 means none. Equal
 * ones share an id, except processes and threads. A stack's or process's parent has a lower id than
 * it has.
 *
 * A zeroed profile is an empty one. profile_reader.h fills it, which ends the life of any pointer
 * into it. No sum of its times, or of its counts, overflows. */
#ifndef PROFPYTHON_MODEL_PROFILE_H
#define PROFPYTHON_MODEL_PROFILE_H

#include "profiler/containers/intern_table.h"
#include "profiler/format/record.h"
#include "profiler/model/definition_index.h"
#include "profiler/model/history.h"
#include "profiler/model/last_stack.h"
#include "profiler/model/memory.h"
#include "profiler/model/ownership.h"
#include "profiler/model/selection.h"
#include "profiler/model/span_list.h"
#include "profiler/model/stack_time_table.h"
#include "profiler/model/tasks.h"
#include "profiler/model/waits.h"

/* These four are keys of intern tables, so they have no padding. */
struct profile_file {
  uint32_t path;   /* A text. */
  uint32_t origin; /* An enum file_origin. */
  uint32_t version;
};

struct profile_function {
  uint32_t file; /* 0 for time that has no Python frame. */
  uint32_t line;
  uint32_t name; /* A text. */
};

struct profile_stack {
  uint32_t parent;
  uint32_t function;
  uint32_t line;
};

struct profile_source_key {
  uint32_t file;
  uint32_t line;
};

/* What sampling cost, and how well it went. */
struct sampling_totals {
  uint64_t profiler_cpu_us;
  uint64_t cpu_samples;
  uint64_t lost_samples;
};

struct profile_run {
  uint32_t host; /* These three are texts. */
  uint32_t python_version;
  uint32_t working_folder;
  uint64_t rate_hz; /* As asked for. */
  uint64_t start_unix_us;
  uint64_t end_unix_us;
  uint64_t aggregator_cpu_us;
  struct run_memory memory;
  uint64_t quota_millicores; /* Its container's limit, or 0. */
  uint64_t paused_us;        /* The part of that for which recording was paused. */
  struct time_window window;
  bool is_complete;
  bool is_attached; /* Its processes were watched from outside, and may have begun before it. */
  bool was_limited; /* Recording stopped at the end of --prof-duration. */
};

/* The call of exit, or the sending of a signal, that ended a process. Zeroed if there was none in
 * the run, or if the interpreter had shut down by then. */
struct end_call {
  uint32_t caller; /* A process: the same one, or another. */
  uint32_t stack;
  uint32_t label; /* The calling thread's own. */
};

struct profile_process {
  uint32_t run; /* An index into `runs`. */
  uint32_t parent;
  uint32_t pid;
  uint32_t argv; /* A text, in which a zero byte ends each argument. */
  enum process_origin origin;
  enum process_kind kind;
  bool is_python;
  uint32_t python_version; /* A text. 0 if unknown. */
  enum obstacle obstacle;  /* Why it is not profiled. */
  /* If it is not profiled: the nearest ancestor that did not pass the runtime on, or 0. */
  uint32_t blocker;
  bool has_exit_status;
  uint32_t exit_status;
  struct end_call end_call;
  uint32_t core_mask;     /* A text, with a bit for each core that it may use. 0 if unknown. */
  uint32_t start_stack;   /* Where its parent started it, or 0. */
  uint32_t request_stack; /* Where a fork server was asked for it, or 0. */
  uint32_t label;         /* Under which it was started, or 0. All its own labels lie inside it. */
  bool is_left_out;       /* Nothing of it is in the selection, so lists of processes skip it. */
  bool has_ended;
  loss_set losses;
  uint64_t start_call_unix_us; /* When its parent was at `start_stack`, or 0 if unknown. */
  uint64_t start_unix_us;
  uint64_t end_unix_us; /* If it has not ended, as far as the profile goes. */
  /* The sum of `stacks`, which includes what was not sampled. A process that is not profiled has
   * CPU time and no stacks. */
  struct time_spent time;
  uint64_t recorded_cpu_us; /* In its samples, whether or not they count. */
  struct sampling_totals sampling;
  struct stack_time_table stacks;          /* Sealed. */
  struct stack_time_table awaits;          /* Sealed. Its wall time is that of suspended tasks. */
  struct span_list spans[SPAN_KIND_COUNT]; /* Only if the profile keeps samples. */
  struct process_memory memory;
  struct last_process_state last;
  uint32_t id_shortfall; /* In a folded profile: how much lower its id is than in the file. */
  uint32_t merged_count; /* In a folded profile: the others like it that its totals include. */
  uint32_t first_thread; /* Its main thread, or 0. */
};

struct profile_thread {
  uint32_t process;
  uint32_t native_id;
  uint32_t name;    /* A text, or 0. */
  uint32_t pool;    /* That of which it is a worker, as in tasks.h, or 0. */
  bool is_left_out; /* By the selection. */
  uint64_t start_unix_us;
  uint64_t end_unix_us; /* Where its samples end. */
  struct last_stack last;
  /* Only if the profile keeps samples. Their wall times follow each other from the thread's start,
   * and stack 0 passes over time that does not count. A process's threads add up to its `stacks`.
   */
  struct stack_time *samples;
  size_t sample_count;
  size_t sample_capacity;
};

/* Work that a joined profile knows it lacks. Both are texts. */
struct profile_missing {
  uint32_t host;
  uint32_t reason;
};

struct profile {
  struct profile_run *runs; /* One for each file or part that has a whole header. */
  size_t run_count;
  size_t run_capacity;
  struct profile_process *processes;
  uint32_t process_count;
  size_t process_capacity;
  struct profile_thread *threads;
  uint32_t thread_count;
  size_t thread_capacity;
  struct profile_missing *missing;
  size_t missing_count;
  size_t missing_capacity;
  struct intern_table texts;
  struct intern_table files;
  struct intern_table functions;
  struct intern_table stacks;
  struct intern_table source_keys;
  uint32_t *source_texts; /* By source key. 0 where two copies of a file disagree. */
  size_t source_text_capacity;
  struct definition_index definitions;
  struct history history;
  struct wait_list waits;
  struct task_list tasks;
  struct ownership ownership; /* As recorded. A command may add to it. */
  size_t stack_time_count;    /* Over all processes. */
  uint64_t grand_total;       /* Of all times and counts. It bounds every other sum. */
  loss_set losses;            /* Of all runs, with those of their processes. */
  bool is_cut_off;            /* Some file ends before its run does. */
  bool has_activities;        /* Some sample says what its CPU time was. */
  bool has_contexts; /* Some run is newer than format 1, and so marks the stacks that it guessed. */
  bool has_stops;    /* Some process was stopped by a signal. */
  bool has_awaits;
  bool has_dropped_native_frames;
  /* Its totals are whole, but it lacks threads, tasks and waits that ended long ago, and has merged
   * such processes. Only a profile_follower makes one. */
  bool is_folded;
  struct profile_selection selection; /* Set before reading. */
  uint32_t *focused_stacks;           /* For narrowing_stack. NULL without a focus. */
  bool keeps_samples; /* Set before reading. Memory then grows with the count of samples. */
  bool is_masked; /* Set before reading, if this very release has masked the secrets in the file. */
};

/* The bytes are followed by a zero byte. Text 0 is empty. */
struct record_bytes profile_text(const struct profile *profile, uint32_t id);

const struct profile_file *profile_file(const struct profile *profile, uint32_t id);
const struct profile_function *profile_function(const struct profile *profile, uint32_t id);
const struct profile_stack *profile_stack(const struct profile *profile, uint32_t id);
const struct profile_process *profile_process(const struct profile *profile, uint32_t id);
const struct profile_thread *profile_thread(const struct profile *profile, uint32_t id);

/* The id to show, which --process takes. */
static inline uint32_t profile_shown_id(const struct profile *profile, uint32_t process) {
  return process + profile_process(profile, process)->id_shortfall;
}

/* As recorded. Failing that, "MainThread" for the first of a process, and else empty. */
struct record_bytes profile_thread_name(const struct profile *profile, uint32_t id);

/* Empty for file 0. */
struct record_bytes profile_path(const struct profile *profile, uint32_t file);
struct record_bytes profile_function_name(const struct profile *profile, uint32_t function);

/* The line without its end. Empty if it was not recorded, or was recorded with different texts. */
struct record_bytes profile_source_line(const struct profile *profile, uint32_t file,
                                        uint32_t line);

/* Takes the first argument off `argv`. False if there is none. */
bool profile_next_argument(struct record_bytes *argv, struct record_bytes *argument);

/* When the first run began, and the time from then until the last one ended. */
uint64_t profile_start_unix_us(const struct profile *profile);
uint64_t profile_elapsed_us(const struct profile *profile);

/* The time from which --since and --until count. Under --since it is before the start. */
uint64_t profile_origin_unix_us(const struct profile *profile);

/* Whether any of its runs is. */
bool profile_is_attached(const struct profile *profile);

/* Whether what the thread was found doing at this time may have begun before its run attached. */
bool profile_may_predate(const struct profile *profile, uint32_t thread, uint64_t unix_us);

/* For a profile whose only run is still being read. It leaves out the blocks that come with the end
 * of the reading. */
void profile_walk_unfinished(struct profile *profile, struct block_walk *walk);

/* Leaves the profile empty. */
void profile_free(struct profile *profile);

#endif
