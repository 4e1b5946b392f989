#include "runtime/python/python_internals.h"

#include "runtime/python/code_reader.h"

#include "runtime/python/line_table.h"
#include "runtime/system/safe_memory.h"

enum {
  CODE_UNIT_BYTES = 2,
  PIECE_BYTES = 1024,
  MAX_UTF8_BYTES = 4,
  FIRST_ESCAPED_BYTE = 0xdc80,
  LAST_ESCAPED_BYTE = 0xdcff,
  MAX_BYTECODE_COPIES = 65536,
};

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

bool code_reader_describe(uintptr_t address, struct code_info *code) {
  PyCodeObject copy;
  PyVarObject table;
#if PYTHON_SINCE(11)
  size_t head_size = offsetof(PyCodeObject, co_code_adaptive);
#else
  size_t head_size = sizeof(copy);
#endif
  if (!safe_memory_read_steady(&copy, address, head_size) ||
      ((PyObject *)&copy)->ob_type != &PyCode_Type ||
      !safe_memory_read_steady(&table, (uintptr_t)copy.co_linetable, sizeof(table)) ||
      table.ob_size < 0) {
    return false;
  }
  *code = (struct code_info){
      .address = address,
      .name = (uintptr_t)copy.CODE_NAME,
      .file = (uintptr_t)copy.co_filename,
      .line_table = (uintptr_t)copy.co_linetable + offsetof(PyBytesObject, ob_sval),
      .line_table_size = (uint32_t)table.ob_size,
      .first_line = copy.co_firstlineno > 0 ? copy.co_firstlineno : 0,
  };
#if PYTHON_SINCE(11)
  code->bytecode_size = (uint32_t)copy.ob_base.ob_size * CODE_UNIT_BYTES;
  code->prologue_size = (uint32_t)copy._co_firsttraceable * CODE_UNIT_BYTES;
#else
  code->bytecode_size = UINT32_MAX;
#endif
  return true;
}

/* A frame that has not started points just before its bytecode. */
static bool is_in_bytecode(const struct code_info *code, uintptr_t start, uintptr_t instruction) {
  return instruction + CODE_UNIT_BYTES - start <= (uintptr_t)code->bytecode_size + CODE_UNIT_BYTES;
}

#ifdef Py_GIL_DISABLED
/* In a free-threaded build each thread runs its own copy of the bytecode. Finds the copy that holds
 * `instruction`. */
static uintptr_t find_bytecode(const struct code_info *code, uintptr_t instruction) {
  uintptr_t array = safe_memory_read_word(code->address + offsetof(PyCodeObject, co_tlbc));
  size_t count = safe_memory_read_word(array + offsetof(_PyCodeArray, size));
  uintptr_t copies[PIECE_BYTES / sizeof(uintptr_t)];
  size_t piece_count = sizeof(copies) / sizeof(*copies);
  for (size_t done = 0; done < smaller(count, MAX_BYTECODE_COPIES); done += piece_count) {
    size_t wanted = smaller(count - done, piece_count);
    if (!safe_memory_read(copies, array + offsetof(_PyCodeArray, entries) + done * sizeof(*copies),
                          wanted * sizeof(*copies))) {
      break;
    }
    for (size_t i = 0; i < wanted; i++) {
      if (instruction - copies[i] < code->bytecode_size) {
        return copies[i];
      }
    }
  }
  return code->address + offsetof(PyCodeObject, co_code_adaptive);
}
#else
static uintptr_t find_bytecode(const struct code_info *code, uintptr_t instruction) {
  (void)instruction;
#if PYTHON_SINCE(11)
  return code->address + offsetof(PyCodeObject, co_code_adaptive);
#else
  (void)code;
  return 0; /* The instruction is an offset already. */
#endif
}
#endif

int32_t code_reader_line(const struct code_info *code, uintptr_t instruction) {
  uintptr_t start = find_bytecode(code, instruction);
  if (!is_in_bytecode(code, start, instruction)) {
    return CODE_LINE_FOREIGN;
  }
  if (instruction < start + code->prologue_size) {
    return CODE_LINE_HIDDEN;
  }

  struct line_search search = {
      .format = PYTHON_SINCE(11) ? LINE_TABLE_LOCATIONS : LINE_TABLE_PAIRS,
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

static size_t put_utf8(uint32_t point, char *text) {
  if (point < 0x80 || (point >= FIRST_ESCAPED_BYTE && point <= LAST_ESCAPED_BYTE)) {
    text[0] = (char)(point & 0xff);
    return 1;
  }
  size_t size = 2 + (size_t)(point >= 0x800) + (size_t)(point >= 0x10000);
  for (size_t i = size - 1; i > 0; i--) {
    text[i] = (char)(0x80 | (point & 0x3f));
    point >>= 6;
  }
  text[0] = (char)((0xff00U >> size | point) & 0xff);
  return size;
}

static uintptr_t find_characters(uintptr_t string, const PyASCIIObject *head) {
  if (!head->state.compact) {
    return safe_memory_read_word(string + offsetof(PyUnicodeObject, data));
  }
  return string + (head->state.ascii ? sizeof(PyASCIIObject) : sizeof(PyCompactUnicodeObject));
}

bool code_reader_text(uintptr_t string, char *text, size_t capacity, size_t *size) {
  PyASCIIObject head;
  if (!safe_memory_read_steady(&head, string, sizeof(head)) || head.length < 0) {
    return false;
  }
  size_t width = head.state.kind;
  if (width != sizeof(Py_UCS1) && width != sizeof(Py_UCS2) && width != sizeof(Py_UCS4)) {
    return false;
  }
  uintptr_t characters = find_characters(string, &head);
  size_t length = smaller((size_t)head.length, capacity);
  if (head.state.ascii) {
    *size = length;
    return safe_memory_read_steady(text, characters, length);
  }
  Py_UCS4 piece[PIECE_BYTES / sizeof(Py_UCS4)];
  *size = 0;
  for (size_t done = 0; done < length; done += sizeof(piece) / width) {
    size_t count = smaller(length - done, sizeof(piece) / width);
    if (!safe_memory_read_steady(piece, characters + done * width, count * width)) {
      return false;
    }
    for (size_t i = 0; i < count && *size + MAX_UTF8_BYTES <= capacity; i++) {
      *size += put_utf8(PyUnicode_READ((int)width, piece, (Py_ssize_t)i), text + *size);
    }
  }
  return true;
}
