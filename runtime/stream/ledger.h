/* Samples on their way to the outbox. While that is congested they stay here, summed by thread and
 * context. Starts zeroed. Its user serialises access. */
#ifndef PROFPYTHON_STREAM_LEDGER_H
#define PROFPYTHON_STREAM_LEDGER_H

#include "runtime/accounting/context.h"
#include "runtime/stream/outbox.h"

enum {
  LEDGER_CAPACITY = 4096
};

struct ledger_entry {
  uint32_t thread;
  struct context context;
  uint64_t cpu_us;
  uint64_t wall_us;
};

struct ledger {
  size_t count;
  struct ledger_entry entries[LEDGER_CAPACITY];
};

/* False if there is no room. */
bool ledger_add(struct ledger *ledger, struct outbox *outbox, struct ledger_entry entry);

/* Moves as much as fits. True if the ledger is then empty. */
bool ledger_flush(struct ledger *ledger, struct outbox *outbox);

#endif
