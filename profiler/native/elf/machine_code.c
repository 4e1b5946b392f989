#include "profiler/native/elf/machine_code.h"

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

enum call_site_kind machine_code_find_call(const uint8_t code[MACHINE_CODE_CALL_BYTES],
                                           uint64_t address, uint64_t *target) {
  const uint8_t *end = code + MACHINE_CODE_CALL_BYTES;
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

/* `sub rsp, imm8`, `sub rsp, imm32`, `mov rbx, rsp` and `mov rbp, rsp`. They are looked for as
 * bytes, without decoding what lies between. */
#define LOWER_BY_BYTE "\x48\x83\xec"
#define LOWER_BY_WORD "\x48\x81\xec"
#define KEEP_IN_SPARE "\x48\x89\xe3"
#define KEEP_IN_POINTER "\x48\x89\xe5"

struct frame_formula machine_code_guess_frame(const uint8_t *code, size_t size) {
  const size_t opcode_size = strlen(LOWER_BY_BYTE);
  int64_t lowered = 0;
  for (size_t i = 0; i + opcode_size <= size; i++) {
    const uint8_t *operand = code + i + opcode_size;
    size_t operand_size = size - i - opcode_size;
    int32_t step = 0;
    bool is_spare = memcmp(code + i, KEEP_IN_SPARE, opcode_size) == 0;
    if (is_spare || memcmp(code + i, KEEP_IN_POINTER, opcode_size) == 0) {
      return (struct frame_formula){.base = is_spare ? FRAME_SPARE : FRAME_POINTER,
                                    .offset = (int32_t)lowered};
    }
    if (memcmp(code + i, LOWER_BY_BYTE, opcode_size) == 0 && operand_size > 0) {
      step = *operand <= INT8_MAX ? *operand : 0;
    } else if (memcmp(code + i, LOWER_BY_WORD, opcode_size) == 0 && operand_size >= sizeof(step)) {
      memcpy(&step, operand, sizeof(step));
    }
    lowered += step > 0 ? step : 0;
  }
  return (struct frame_formula){.base = FRAME_STACK, .offset = (int32_t)lowered};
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

enum call_site_kind machine_code_find_call(const uint8_t code[MACHINE_CODE_CALL_BYTES],
                                           uint64_t address, uint64_t *target) {
  uint32_t word;
  memcpy(&word, code + MACHINE_CODE_CALL_BYTES - sizeof(word), sizeof(word));
  int32_t distance = (int32_t)(word << OPCODE_WIDTH) / (1 << OPCODE_WIDTH);
  *target = address + (uint64_t)(distance - 1) * sizeof(word);
  if ((word & DIRECT_MASK) == DIRECT_BITS) {
    return CALL_SITE_DIRECT;
  }
  return (word & INDIRECT_MASK) == INDIRECT_BITS ? CALL_SITE_INDIRECT : CALL_SITE_NONE;
}

struct frame_formula machine_code_guess_frame(const uint8_t *code, size_t size) {
  (void)code;
  (void)size;
  return (struct frame_formula){.base = FRAME_UNKNOWN};
}

#endif
