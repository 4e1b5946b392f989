/* Encoded records that the pipe has not taken yet. Starts zeroed. Its user serialises access. */
#ifndef PROFPYTHON_STREAM_OUTBOX_H
#define PROFPYTHON_STREAM_OUTBOX_H

#include <stdbool.h>

#include "profiler/format/record.h"

enum {
  OUTBOX_CAPACITY_BYTES = 256 * 1024
};

struct outbox {
  uint64_t offset; /* Of `bytes` in the stream. */
  size_t size;
  bool is_congested; /* The pipe left some of it, the last time. */
  loss_set losses;
  loss_set unsent_losses; /* Those whose record has found no room yet. */
  char bytes[OUTBOX_CAPACITY_BYTES];
};

/* Drops all that is unsent, and begins a new stream. */
void outbox_start(struct outbox *outbox, const struct record *hello);

/* False if there is no room for the whole record. */
bool outbox_add(struct outbox *outbox, const struct record *record);

/* Says that the process's profile is incomplete, once for each cause. Without room for the record,
 * it is added as soon as there is some. */
void outbox_add_loss(struct outbox *outbox, enum loss_cause cause);

/* Removes bytes from the front. */
void outbox_remove(struct outbox *outbox, size_t size);

#endif
