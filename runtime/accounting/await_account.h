/* Divides the time that tasks spend suspended among contexts. Each task scan says how many tasks
 * are in which context, and two neighbouring scans share the time between them.
 *
 * This is arithmetic only. Starts zeroed. Its user serialises access. */
#ifndef PROFPYTHON_ACCOUNTING_AWAIT_ACCOUNT_H
#define PROFPYTHON_ACCOUNTING_AWAIT_ACCOUNT_H

#include "runtime/accounting/context.h"

enum {
  AWAIT_ACCOUNT_CAPACITY = RECORD_MAX_NUMBERS / RECORD_AWAIT_WIDTH,
  AWAIT_WEIGHT_OF_TASK = 256, /* A task that is read may stand for several, and a fraction. */
};

struct await_entry {
  struct context context;
  uint64_t weight;
  uint64_t await_us; /* Not yet sent. */
};

struct await_account {
  uint64_t charged_us; /* The time up to which the entries have been charged. */
  uint64_t sent_us;    /* The time up to which they have been sent. */
  bool is_void;        /* Its stacks were dropped. Whoever begins to read tasks clears this. */
  size_t count;
  struct await_entry entries[AWAIT_ACCOUNT_CAPACITY];
};

/* Charges the time up to `time_us` to the tasks of the last scan. */
void await_account_charge(struct await_account *account, uint64_t time_us);

/* Charges the last scan's tasks up to halfway to `time_us`, and forgets them. The rest of the time
 * goes to the tasks that are added next. */
void await_account_begin_scan(struct await_account *account, uint64_t time_us);
void await_account_add(struct await_account *account, struct context context, uint64_t weight);

/* The time that was sent has been taken out of the entries. Frees those that are no longer used. */
void await_account_note_sent(struct await_account *account);

/* Lets go of the stacks, whose numbers are about to be void. */
void await_account_drop_stacks(struct await_account *account);

#endif
