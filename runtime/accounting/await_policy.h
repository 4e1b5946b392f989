/* Decides when suspended tasks are scanned, and how many of them a scan reads.
 *
 * A scan lists the tasks, then reads some. Scans may take a fixed share of the time. Where that
 * does not pay for reading every task often, a scan reads fewer rather than coming later: the
 * errors of small scans average out, whereas an await that falls between two large ones is lost. A
 * scan is paid for in advance, so that a costly one never delays the cheap ones after it.
 *
 * Reads no clock and makes no system call. Starts zeroed. Its user serialises access. */
#ifndef PROFPYTHON_ACCOUNTING_AWAIT_POLICY_H
#define PROFPYTHON_ACCOUNTING_AWAIT_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/accounting/await_account.h"
#include "runtime/accounting/await_choice.h"

/* What it would take to list the tasks now. */
enum await_listing {
  AWAIT_LISTING_SHORT,     /* Less than to read the chosen ones. */
  AWAIT_LISTING_LONG,      /* A pass through a long list, or a large and nearly empty table. */
  AWAIT_LISTING_UNCHANGED, /* The same, but no task has been added since the last listing. */
};

struct await_plan {
  size_t read_count; /* At most so many tasks. 0 if there is to be no scan. */
  bool reuses_listing;
};

struct await_scan_result {
  size_t task_count;
  size_t read_count;
  bool is_torn; /* The tasks changed under the listing, so none was read. */
  /* A long listing is counted apart, and a short one with the reading. */
  uint64_t long_listing_cost_us;
  uint64_t reading_cost_us;
};

struct await_policy {
  uint64_t observed_us;
  uint64_t changed_us;     /* When an observation last showed that the program had run. */
  uint64_t program_cpu_us; /* Its CPU time, then. */
  uint64_t scanned_us;
  bool was_small;      /* That scan. */
  uint64_t reserve_us; /* Credit that only a full scan may use. */
  uint64_t listed_us;
  bool wants_scan; /* The program has run since the last scan, or that scan was a small one. */
  size_t task_count;
  uint64_t credit_us; /* The CPU time that scans may take now. */
  /* What recent scans took. */
  uint64_t task_cost_ns;
  uint64_t long_listing_cost_us;
};

/* False if the last observation is too recent for another. */
bool await_policy_is_due(const struct await_policy *policy, uint64_t now_us, uint64_t interval_us);

/* Tasks move only while the program runs, so its CPU time tells whether the last scan still holds.
 * If so, this charges `account` up to now. If not, it returns true: a scan is wanted. */
bool await_policy_observe(struct await_policy *policy, struct await_account *account,
                          uint64_t now_us, uint64_t program_cpu_us);

/* The scan that can be afforded at the last observation. */
struct await_plan await_policy_plan(const struct await_policy *policy, enum await_listing listing);

/* How many of the tasks that a scan reads are to be of a kind that has `kind_count` of all
 * `task_count`. A rare kind gets more than its share. */
size_t await_policy_share(struct await_plan plan, size_t kind_count, size_t task_count);

/* Takes in a scan that followed the last observation, and charges `account` up to that observation
 * with the tasks of `choices`, of which each kind of task has one. */
void await_policy_finish_scan(struct await_policy *policy, struct await_account *account,
                              const struct await_choice *choices, size_t choice_count,
                              struct await_plan plan, const struct await_scan_result *result);

/* The time until the next observation, or UINT64_MAX if there is no task to need one. */
uint64_t await_policy_delay_us(const struct await_policy *policy, uint64_t interval_us);

/* Whether the last scan was small, though one scan could have read every task. */
bool await_policy_owes_exact_scan(const struct await_policy *policy);

#endif
