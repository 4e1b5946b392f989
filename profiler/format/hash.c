#include "profiler/format/hash.h"

#include <string.h>

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
  const char *bytes = data;
  uint64_t word;
  hash = hash_add(hash, size);
  for (; size >= sizeof(word); size -= sizeof(word), bytes += sizeof(word)) {
    memcpy(&word, bytes, sizeof(word));
    hash = hash_add(hash, word);
  }
  if (size > 0) {
    word = 0;
    memcpy(&word, bytes, size);
    hash = hash_add(hash, word);
  }
  return hash;
}
