/* A 64-bit hash for tables in memory, on both sides of the pipe. It is never saved. */
#ifndef PROFPYTHON_FORMAT_HASH_H
#define PROFPYTHON_FORMAT_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Inline, since it runs once for each frame of each sample. The constant is 2^64 over the golden
 * ratio, and each shift brings the well-mixed high bits down. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value) {
  const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15);
  hash = ((hash ^ value) + multiplier) * multiplier;
  hash = (hash ^ hash >> 32) * multiplier;
  return hash ^ hash >> 29;
}

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);

#endif
