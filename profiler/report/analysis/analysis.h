/* What the text views share: the chosen processes in groups by role, and each stack's credit. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_ANALYSIS_H
#define PROFPYTHON_REPORT_ANALYSIS_ANALYSIS_H

#include "profiler/model/totals.h"
#include "profiler/report/analysis/credit.h"
#include "profiler/report/analysis/launches.h"
#include "profiler/report/analysis/line_hosts.h"
#include "profiler/report/report.h"

struct role_group {
  uint32_t role;
  uint32_t process_count; /* A process that keeps its role across an exec counts once. */
  uint64_t cpu_us;
  uint64_t counted; /* In the report's measure, without idle waiting. */
  uint64_t rank;    /* In that of analysis_group_measure. */
  bool is_set_aside;
  bool is_profiled;
};

/* What the text views count. Of an idle stack's wall time, only the part spent on the CPU does. */
struct amounts {
  uint64_t of[MEASURE_COUNT];
  uint64_t leak_bytes_per_s;
  uint64_t waited_us; /* Of threads and tasks, but not an event loop's wait for its tasks. */
};

struct stack_amounts {
  uint32_t stack;
  struct amounts amounts;
};

/* The stacks of the processes that share a credit mode and are not set aside. */
struct credited_stacks {
  struct credit *credits;      /* By stack. NULL if no process has this credit mode. */
  uint32_t *positions;         /* By stack: 1 more than its index in `items`, or 0. */
  struct stack_amounts *items; /* Of the stacks that have any. */
  size_t count;
  size_t capacity;
};

struct analysis {
  const struct profile *profile;
  const struct report_options *options;
  struct overall_totals totals;
  struct code_index code;
  struct roles roles;
  struct line_hosts hosts;
  struct launch *launches;   /* By process. */
  struct role_group *groups; /* Largest first, but those set aside last. */
  size_t group_count;
  struct credited_stacks by_mode[CREDIT_MODE_COUNT];
  enum measure measure; /* That of the report's metric. */
  struct amounts sums;  /* Over the processes that count. */
  uint64_t recorded_us; /* The elapsed time that the report covers, at most. */
  uint64_t whole;       /* That of the report's measure. */
};

/* Borrows the profile and the options. Free the analysis even if memory ran out, which gives false.
 */
bool analysis_build(struct analysis *analysis, const struct profile *profile,
                    const struct report_options *options);

/* Whether the process is chosen, and not set aside. */
bool analysis_counts_process(const struct analysis *analysis, uint32_t process);

/* Whether it also has stacks, and so a credit mode. */
bool analysis_counts_stacks(const struct analysis *analysis, uint32_t process);

/* Whether the process only carries on, after an exec, what its parent did in the same role. */
bool analysis_continues_parent(const struct analysis *analysis, uint32_t process);

/* What shares in this measure are shares of. */
uint64_t analysis_whole(const struct analysis *analysis, enum measure measure);

/* That of the report, but CPU time for wall time: how long a process lived says little. */
enum measure analysis_group_measure(const struct analysis *analysis);

unsigned analysis_credit_mode(const struct analysis *analysis, uint32_t process);

/* Like measure_next, but without idle waiting. The process is one that counts. */
bool analysis_next(const struct analysis *analysis, uint32_t process, enum measure measure,
                   size_t *position, struct stack_amount *next);

void amounts_add(struct amounts *sum, const struct amounts *amounts);

void analysis_free(struct analysis *analysis);

#endif
