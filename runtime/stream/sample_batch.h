/* Samples on their way to the outbox. While that is congested they stay here, summed by thread and
 * context. Starts zeroed. Its user serialises access. */
#ifndef PROFPYTHON_STREAM_SAMPLE_BATCH_H
#define PROFPYTHON_STREAM_SAMPLE_BATCH_H

#include "runtime/accounting/context.h"
#include "runtime/stream/outbox.h"

enum {
  SAMPLE_BATCH_CAPACITY = 4096
};

struct sample_batch {
  size_t count;
  struct sample entries[SAMPLE_BATCH_CAPACITY];
};

/* False if there is no room. */
bool sample_batch_add(struct sample_batch *batch, struct outbox *outbox, struct sample entry);

/* Moves as much as fits. True if the batch is then empty. */
bool sample_batch_flush(struct sample_batch *batch, struct outbox *outbox);

#endif
