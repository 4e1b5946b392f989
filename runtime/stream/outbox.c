#include "runtime/stream/outbox.h"

#include "profiler/format/record_encoder.h"

bool outbox_add(struct outbox *outbox, const struct record *record) {
  size_t room = sizeof(outbox->bytes) - outbox->size;
  size_t size = record_encode(record, outbox->bytes + outbox->size, room);
  if (size > room) {
    return false;
  }
  outbox->size += size;
  return true;
}

void outbox_start(struct outbox *outbox, const struct record *hello) {
  outbox->offset = 0;
  outbox->size = 0;
  outbox->is_congested = false;
  outbox->unsent_losses = outbox->losses;
  outbox_add(outbox, hello);
}

static void add_unsent_losses(struct outbox *outbox) {
  for (enum loss_cause cause = 0; cause < LOSS_CAUSE_COUNT && outbox->unsent_losses != 0; cause++) {
    if ((outbox->unsent_losses & loss_set_of(cause)) != 0 &&
        outbox_add(outbox, &(struct record){.type = RECORD_LOSS, .loss.cause = cause})) {
      outbox->unsent_losses &= ~loss_set_of(cause);
    }
  }
}

void outbox_add_loss(struct outbox *outbox, enum loss_cause cause) {
  outbox->unsent_losses |= loss_set_of(cause) & ~outbox->losses;
  outbox->losses |= loss_set_of(cause);
  add_unsent_losses(outbox);
}

void outbox_remove(struct outbox *outbox, size_t size) {
  outbox->offset += size;
  outbox->size -= size;
  outbox->is_congested = outbox->size > 0;
  if (size > 0) {
    memmove(outbox->bytes, outbox->bytes + size, outbox->size);
  }
  add_unsent_losses(outbox);
}
