/* Bounds how many records of waits and releases a process makes.
 *
 * While a budget lasts, all but the shortest get a record. Past it, the length that is sure of one
 * rises. A shorter wait has a chance in proportion to its length, and then stands for as much as
 * that chance leaves out, so sums are right on average.
 *
 * Nothing here needs a lock, and all of it may run in a signal handler. */
#ifndef PROFPYTHON_ACCOUNTING_RECORD_BUDGET_H
#define PROFPYTHON_ACCOUNTING_RECORD_BUDGET_H

#include <stdatomic.h>
#include <stdint.h>

#include "profiler/system/clock.h"

enum {
  RECORD_BUDGET_EARLIEST_OPEN_US = 50 * US_PER_MS
};

enum record_class {
  RECORDS_OF_WAITS,
  RECORDS_OF_IDLING, /* Sleeps, timeouts and the GIL, of which samples say nearly all. */
  RECORDS_OF_RELEASES,
  RECORD_CLASS_COUNT,
};

/* Starts zeroed. Each record moves a time on, and its lead over the clock is the debt. */
struct record_budget {
  _Atomic uint64_t paid_until_us[RECORD_CLASS_COUNT];
};

/* The time that a record of this wait stands for, or 0 if it gets none. It pays for the record. */
uint64_t record_budget_choose(struct record_budget *budget, enum record_class records,
                              uint64_t length_us, uint64_t now_us);

/* How long a wait must have lasted to be sent before it ends. */
uint64_t record_budget_open_after_us(const struct record_budget *budget, enum record_class records,
                                     uint64_t now_us);

/* For a record that was not chosen here. */
void record_budget_spend(struct record_budget *budget, enum record_class records, uint64_t now_us);

#endif
