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

void outbox_remove(struct outbox *outbox, size_t size) {
  outbox->offset += size;
  outbox->size -= size;
  outbox->is_congested = outbox->size > 0;
  if (size > 0) {
    memmove(outbox->bytes, outbox->bytes + size, outbox->size);
  }
}

bool outbox_copy_to_spool(const struct outbox *outbox, struct spool *spool) {
  if (outbox->size > sizeof(spool->bytes)) {
    return false;
  }
  size_t copied_size = spool->size;
  if (spool->offset != outbox->offset || copied_size > outbox->size) {
    copied_size = 0;
    spool->size = 0;
    spool->offset = outbox->offset;
  }
  memcpy(spool->bytes + copied_size, outbox->bytes + copied_size, outbox->size - copied_size);
  spool->size = outbox->size;
  return true;
}
