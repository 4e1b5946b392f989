#include "profiler/system/spool.h"

#include <string.h>

bool spool_write(struct spool *spool, uint64_t offset, const char *bytes, size_t size) {
  if (size > sizeof(spool->bytes)) {
    return false;
  }
  size_t copied_size = spool->size;
  if (spool->offset != offset || copied_size > size) {
    copied_size = 0;
    spool->size = 0;
    spool->offset = offset;
    /* A reader that sees any of the new bytes must see the new offset. */
    atomic_thread_fence(memory_order_release);
  }
  memcpy(spool->bytes + copied_size, bytes + copied_size, size - copied_size);
  spool->size = size;
  return !(spool->wants_send && atomic_exchange(&spool->wants_send, false));
}

size_t spool_read(const struct spool *spool, uint64_t known_size,
                  char buffer[SPOOL_CAPACITY_BYTES]) {
  uint64_t offset = spool->offset;
  uint64_t size = spool->size;
  if (size > sizeof(spool->bytes) || offset > known_size || known_size - offset >= size) {
    return 0;
  }
  size_t start = known_size - offset;
  memcpy(buffer, spool->bytes + start, size - start);
  atomic_thread_fence(memory_order_acquire);
  return spool->offset == offset ? size - start : 0;
}
