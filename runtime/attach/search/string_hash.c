#include "runtime/attach/search/string_hash.h"

#include "runtime/python/layout.h"

struct string_hash string_hash_with(const void *secret) {
  bool is_before_3_11 = python_layout.thread.chunk == 0;
  struct string_hash hash = {.word_rounds = is_before_3_11 ? 2 : 1,
                             .final_rounds = is_before_3_11 ? 4 : 3};
  memcpy(hash.secret, secret, sizeof(hash.secret));
  return hash;
}

static uint64_t rotate(uint64_t word, unsigned bits) {
  return word << bits | word >> (64 - bits);
}

static void mix(uint64_t state[4], unsigned rounds) {
  for (unsigned i = 0; i < rounds; i++) {
    state[0] += state[1];
    state[2] += state[3];
    state[1] = rotate(state[1], 13) ^ state[0];
    state[3] = rotate(state[3], 16) ^ state[2];
    state[0] = rotate(state[0], 32) + state[3];
    state[2] += state[1];
    state[1] = rotate(state[1], 17) ^ state[2];
    state[3] = rotate(state[3], 21) ^ state[0];
    state[2] = rotate(state[2], 32);
  }
}

uint64_t string_hash_of(const struct string_hash *hash, const char *text, size_t size) {
  uint64_t state[4] = {hash->secret[0] ^ UINT64_C(0x736f6d6570736575),
                       hash->secret[1] ^ UINT64_C(0x646f72616e646f6d),
                       hash->secret[0] ^ UINT64_C(0x6c7967656e657261),
                       hash->secret[1] ^ UINT64_C(0x7465646279746573)};
  for (size_t done = 0; done <= size; done += sizeof(uint64_t)) {
    size_t count = size - done < sizeof(uint64_t) ? size - done : sizeof(uint64_t);
    uint64_t word = count < sizeof(word) ? (uint64_t)size << 56 : 0;
    memcpy(&word, text + done, count); /* Every supported processor is little-endian. */
    state[3] ^= word;
    mix(state, hash->word_rounds);
    state[0] ^= word;
  }
  state[2] ^= UINT8_MAX;
  mix(state, hash->final_rounds);
  return size > 0 ? state[0] ^ state[1] ^ state[2] ^ state[3] : 0;
}
