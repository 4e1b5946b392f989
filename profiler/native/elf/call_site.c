#include "profiler/native/elf/call_site.h"

#include <string.h>

#if defined(__x86_64__)

enum {
  DIRECT_OPCODE = 0xe8,
  DIRECT_BYTES = 5,
  INDIRECT_OPCODE = 0xff,
  INDIRECT_MAX_BYTES = 7,
  /* The fields of the byte that follows that opcode. */
  OPERATION_CALL = 2,
  MODE_REGISTER = 3,
  BASE_IN_NEXT_BYTE = 4,
  BASE_IS_DISPLACEMENT = 5,
};

/* 0 if no indirect call starts here. `room` bytes may be read. */
static size_t indirect_call_size(const uint8_t *code, size_t room) {
  static const size_t displacement_bytes[] = {0, 1, 4, 0};
  unsigned mode = code[1] >> 6;
  unsigned base = code[1] & 7;
  if (code[0] != INDIRECT_OPCODE || (code[1] >> 3 & 7) != OPERATION_CALL) {
    return 0;
  }
  size_t size = 2 + displacement_bytes[mode];
  if (mode != MODE_REGISTER && base == BASE_IN_NEXT_BYTE) {
    base = room > 2 ? code[2] & 7 : 0;
    size++;
  }
  return size + (mode == 0 && base == BASE_IS_DISPLACEMENT ? sizeof(int32_t) : 0);
}

enum call_site_kind call_site_decode(const uint8_t code[CALL_SITE_BYTES], uint64_t address,
                                     uint64_t *target) {
  const uint8_t *end = code + CALL_SITE_BYTES;
  for (size_t size = 2; size <= INDIRECT_MAX_BYTES; size++) {
    if (indirect_call_size(end - size, size) == size) {
      return CALL_SITE_INDIRECT;
    }
  }
  int32_t distance;
  memcpy(&distance, end - sizeof(distance), sizeof(distance));
  *target = address + (uint64_t)distance;
  return end[-DIRECT_BYTES] == DIRECT_OPCODE ? CALL_SITE_DIRECT : CALL_SITE_NONE;
}

#else

/* `bl`, and `blr` with or without a signature. */
#define DIRECT_MASK 0xfc000000U
#define DIRECT_BITS 0x94000000U
#define INDIRECT_MASK 0xfefff000U
#define INDIRECT_BITS 0xd63f0000U

enum {
  OPCODE_WIDTH = 6
};

enum call_site_kind call_site_decode(const uint8_t code[CALL_SITE_BYTES], uint64_t address,
                                     uint64_t *target) {
  uint32_t word;
  memcpy(&word, code + CALL_SITE_BYTES - sizeof(word), sizeof(word));
  int32_t distance = (int32_t)(word << OPCODE_WIDTH) / (1 << OPCODE_WIDTH);
  *target = address + (uint64_t)(distance - 1) * sizeof(word);
  if ((word & DIRECT_MASK) == DIRECT_BITS) {
    return CALL_SITE_DIRECT;
  }
  return (word & INDIRECT_MASK) == INDIRECT_BITS ? CALL_SITE_INDIRECT : CALL_SITE_NONE;
}

#endif
