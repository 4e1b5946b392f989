#include "runtime/python/jit_reader.h"

#include "runtime/python/layout.h"
#include "runtime/system/safe_memory.h"

enum {
  UNIT_BYTES = RAW_FRAME_CODE_UNIT_BYTES,
  JUMP_UNITS = 2, /* A jump back is followed by its counter. */
  MAX_EXTENSIONS = 3,
  MAX_EXECUTORS = 256, /* A code object has no more. */
};

/* The head of a code object's array of executors. */
struct executor_array {
  int count;
  int capacity;
};

struct code_unit {
  uint8_t opcode;
  uint8_t argument;
};

/* Both are instructions. */
struct loop {
  uintptr_t start;
  uintptr_t end;
};

static bool read_executor(uintptr_t executor, char head[LAYOUT_HEAD_BYTES]) {
  static const char type_name[] = "uop_executor";
  static _Atomic uintptr_t known_type;
  if (!safe_memory_read(head, executor, python_layout.executor.machine_code + sizeof(uintptr_t))) {
    return false;
  }
  char name[sizeof(type_name)];
  uintptr_t type = layout_word(head, python_layout.object.type);
  if (type != known_type &&
      safe_memory_read(name, safe_memory_read_word(type + python_layout.type.name), sizeof(name)) &&
      memcmp(name, type_name, sizeof(name)) == 0) {
    known_type = type;
  }
  return type != 0 && type == known_type;
}

bool jit_reader_find_machine_code(uintptr_t executor, struct code_range *range) {
  char head[LAYOUT_HEAD_BYTES];
  if (!read_executor(executor, head)) {
    return false;
  }
  *range = (struct code_range){layout_word(head, python_layout.executor.machine_code),
                               layout_word(head, python_layout.executor.machine_code_size)};
  return true;
}

/* The executor of a loop takes the place of the jump back at its end. Zeroed for any other. */
static struct loop find_loop_of(uintptr_t executor, uintptr_t code) {
  char head[LAYOUT_HEAD_BYTES];
  if (!read_executor(executor, head) || layout_word(head, python_layout.executor.code) != code) {
    return (struct loop){0};
  }
  uintptr_t jump = code + python_layout.code.size +
                   (uintptr_t)layout_int(head, python_layout.executor.index) * UNIT_BYTES;
  struct code_unit unit;
  memcpy(&unit, head + python_layout.executor.replaced, sizeof(unit));
  size_t distance = unit.argument;
  for (size_t i = 0;
       i < MAX_EXTENSIONS && python_layout.opcodes[unit.opcode] == OPCODE_EXTENDS_ARGUMENT; i++) {
    jump += UNIT_BYTES;
    if (!safe_memory_read(&unit, jump, sizeof(unit))) {
      return (struct loop){0};
    }
    distance = distance << 8 | unit.argument;
  }
  if (python_layout.opcodes[unit.opcode] != OPCODE_JUMPS_BACK) {
    return (struct loop){0};
  }
  return (struct loop){.start = jump + (JUMP_UNITS - distance) * UNIT_BYTES, .end = jump};
}

uintptr_t jit_reader_find_loop(struct raw_frame frame) {
  int32_t first = 0;
  (void)safe_memory_read(&first, frame.code + python_layout.code.first_traceable, sizeof(first));
  uintptr_t start = frame.code + python_layout.code.size + (uintptr_t)first * UNIT_BYTES;

  uintptr_t address = safe_memory_read_word(frame.code + python_layout.code.executors);
  struct executor_array array = {0};
  (void)safe_memory_read(&array, address, sizeof(array));
  for (size_t i = 0; i < (size_t)array.count && i < MAX_EXECUTORS; i++) {
    uintptr_t executor = safe_memory_read_word(address + sizeof(array) + i * sizeof(uintptr_t));
    struct loop loop = find_loop_of(executor, frame.code);
    if (loop.start > start && loop.start <= frame.instruction && frame.instruction <= loop.end) {
      start = loop.start;
    }
  }
  return start;
}
