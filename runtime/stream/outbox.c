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
