#include "runtime/python/code_reader.h"

#include "runtime/python/line_table.h"
#include "runtime/python/python_api.h"
#include "runtime/python/raw_stack.h"
#include "runtime/python/string_reader.h"
#include "runtime/system/safe_memory.h"

enum {
  CODE_UNIT_BYTES = RAW_FRAME_CODE_UNIT_BYTES,
  PIECE_BYTES = 1024,
  MAX_BYTECODE_COPIES = 65536,
};

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static bool has_inline_bytecode(void) {
  return python_layout.code.bytecode_object == 0;
}

bool code_reader_describe(uintptr_t address, struct code_info *code) {
  const struct python_layout *layout = &python_layout;
  char head[LAYOUT_HEAD_BYTES];
  if (!safe_memory_read_steady(head, address, layout->code.size) ||
      layout_word(head, layout->object.type) != python.PyCode_Type) {
    return false;
  }
  uintptr_t table = layout_word(head, layout->code.line_table);
  Py_ssize_t table_size;
  if (!safe_memory_read_steady(&table_size, table + layout->object.item_count,
                               sizeof(table_size)) ||
      table_size < 0) {
    return false;
  }
  size_t name = layout->code.qualified_name != 0 ? layout->code.qualified_name : layout->code.name;
  int32_t first_line = layout_int(head, layout->code.first_line);
  *code = (struct code_info){
      .address = address,
      .name = layout_word(head, name),
      .file = layout_word(head, layout->code.file),
      .line_table = table + layout->bytes.data,
      .line_table_size = (uint32_t)table_size,
      .bytecode_size = UINT32_MAX,
      .first_line = first_line > 0 ? first_line : 0,
  };
  if (has_inline_bytecode()) {
    code->bytecode_size = (uint32_t)layout_word(head, layout->object.item_count) * CODE_UNIT_BYTES;
    code->prologue_size =
        (uint32_t)layout_int(head, layout->code.first_traceable) * CODE_UNIT_BYTES;
  }
  return true;
}

/* A frame that has not started points just before its bytecode. */
static bool is_in_bytecode(const struct code_info *code, uintptr_t start, uintptr_t instruction) {
  return instruction + CODE_UNIT_BYTES - start <= (uintptr_t)code->bytecode_size + CODE_UNIT_BYTES;
}

/* Where the bytecode that holds `instruction` starts. In a free-threaded build each thread runs its
 * own copy, and an array lists those after their count. */
static uintptr_t find_bytecode(const struct code_info *code, uintptr_t instruction) {
  if (!has_inline_bytecode()) {
    return 0; /* The instruction is an offset already. */
  }
  size_t field = python_layout.code.bytecode_copies;
  uintptr_t array = field != 0 ? safe_memory_read_word(code->address + field) : 0;
  size_t count = safe_memory_read_word(array);
  uintptr_t copies[PIECE_BYTES / sizeof(uintptr_t)];
  size_t piece_count = sizeof(copies) / sizeof(*copies);
  for (size_t done = 0; done < smaller(count, MAX_BYTECODE_COPIES); done += piece_count) {
    size_t wanted = smaller(count - done, piece_count);
    if (!safe_memory_read(copies, array + sizeof(count) + done * sizeof(*copies),
                          wanted * sizeof(*copies))) {
      break;
    }
    for (size_t i = 0; i < wanted; i++) {
      if (instruction - copies[i] < code->bytecode_size) {
        return copies[i];
      }
    }
  }
  return code->address + python_layout.code.size;
}

size_t code_reader_offset(const struct code_info *code, uintptr_t instruction) {
  return instruction - find_bytecode(code, instruction);
}

int32_t code_reader_line(const struct code_info *code, uintptr_t instruction) {
  uintptr_t start = find_bytecode(code, instruction);
  if (!is_in_bytecode(code, start, instruction)) {
    return CODE_LINE_FOREIGN;
  }
  if (instruction < start + code->prologue_size) {
    return CODE_LINE_HIDDEN;
  }

  struct line_search search = {
      .format = has_inline_bytecode() ? LINE_TABLE_LOCATIONS : LINE_TABLE_PAIRS,
      .wanted_offset = instruction - start,
      .line = code->first_line,
  };
  uint8_t piece[PIECE_BYTES];
  for (size_t done = 0; done < code->line_table_size; done += sizeof(piece)) {
    size_t size = smaller(code->line_table_size - done, sizeof(piece));
    if (!safe_memory_read_steady(piece, code->line_table + done, size)) {
      return CODE_LINE_FOREIGN;
    }
    if (line_search_feed(&search, piece, size)) {
      break;
    }
  }
  return search.line > 0 && search.line <= INT32_MAX ? (int32_t)search.line : 0;
}

enum opcode_kind code_reader_opcode_kind(uintptr_t code, uintptr_t instruction) {
  if (!has_inline_bytecode()) {
    instruction +=
        safe_memory_read_word(code + python_layout.code.bytecode_object) + python_layout.bytes.data;
  }
  uint8_t opcode;
  bool is_read = safe_memory_read_steady(&opcode, instruction, sizeof(opcode));
  return is_read ? python_layout.opcodes[opcode] : OPCODE_OTHER;
}

bool code_reader_text(uintptr_t string, char *text, size_t capacity, size_t *size) {
  return string_reader_text(NULL, string, text, capacity, size);
}
