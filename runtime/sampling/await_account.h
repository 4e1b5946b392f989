/* Divides the time that tasks spend suspended among stacks. Each census says how many tasks are at
 * which stack, and two neighbouring ones share the time between them.
 *
 * This is arithmetic only. Starts zeroed. Its user serialises access. */
#ifndef PROFPYTHON_SAMPLING_AWAIT_ACCOUNT_H
#define PROFPYTHON_SAMPLING_AWAIT_ACCOUNT_H

#include "runtime/accounting/context.h"
#include "runtime/stream/outbox.h"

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
  uint64_t charged_us; /* Up to when. */
  uint64_t sent_us;    /* The same, of what has been sent. */
  bool is_void;        /* Its stacks were dropped since the last census began. */
  size_t count;
  struct await_entry entries[AWAIT_ACCOUNT_CAPACITY];
};

/* The tasks have stayed where they were. */
void await_account_charge(struct await_account *account, uint64_t time_us);

/* Forgets where the tasks were. Those added next have been there since halfway to `time_us`. */
void await_account_begin_census(struct await_account *account, uint64_t time_us);
void await_account_add(struct await_account *account, struct context context, uint64_t weight);

/* Leaves room for at least as many new stacks as have no task at present. */
void await_account_send(struct await_account *account, struct outbox *outbox);

/* Lets go of the stacks, whose numbers are about to be void. */
void await_account_drop_stacks(struct await_account *account);

#endif
