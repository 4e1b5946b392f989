#include "runtime/libraries/known_code.h"

#include "runtime/python/python_api.h"
#include "runtime/python/string_reader.h"
#include "runtime/python/value_reader.h"

#define SOURCE_SUFFIX ".py"

enum {
  ADDRESS_BITS = 48,
  MAX_PATH_BYTES = 1024,
};

_Atomic uint64_t known_code_slots[KNOWN_CODE_SLOTS];

static atomic_bool has_met_web_framework;

static bool holds(uint64_t entry, uintptr_t code) {
  return entry % (UINT64_C(1) << ADDRESS_BITS) == code;
}

/* `stem` is a path without its suffix. */
static bool is_file_of(struct record_bytes stem, const char *module) {
  size_t size = strlen(module);
  for (size_t i = 1; size < stem.size && i <= size + 1; i++) {
    char character = stem.data[stem.size - i];
    bool wants_separator = i > size || module[size - i] == '.';
    if (wants_separator ? character != '/' && character != '\\' : character != module[size - i]) {
      return false;
    }
  }
  return size < stem.size;
}

static bool matches(struct object_reader *reader, struct raw_frame frame, struct record_bytes path,
                    const struct known_value *row) {
  size_t suffix_size = strlen(SOURCE_SUFFIX);
  bool is_source = path.size > suffix_size &&
                   memcmp(path.data + path.size - suffix_size, SOURCE_SUFFIX, suffix_size) == 0;
  if (row->kind == VALUE_LINE_MAP) {
    return !is_source && value_reader_global(reader, frame, record_text(row->path)) != 0;
  }
  if (!is_source ||
      !is_file_of((struct record_bytes){path.data, path.size - suffix_size}, row->module)) {
    return false;
  }
  if (row->kind == VALUE_REQUEST) {
    has_met_web_framework = true;
  }
  return string_reader_equals(reader,
                              object_reader_word(reader, frame.code + python_layout.code.name),
                              record_text(row->function));
}

/* The number of the row from 1, or 0 for none. False if the code cannot be read, or its frame
 * has gone: a template is known only by its frame's globals. */
static bool look_up(struct object_reader *reader, struct raw_frame frame, uint64_t *number) {
  char text[MAX_PATH_BYTES];
  struct record_bytes path = {text, 0};
  uintptr_t file = object_reader_word(reader, frame.code + python_layout.code.file);
  if (!value_reader_still_runs(reader, frame) ||
      object_reader_type(reader, frame.code) != python.PyCode_Type ||
      !string_reader_text(reader, file, text, sizeof(text), &path.size)) {
    return false;
  }
  *number = 0;
  for (size_t i = 0; i < known_value_count && *number == 0; i++) {
    *number = matches(reader, frame, path, &known_values[i]) ? i + 1 : 0;
  }
  return true;
}

static const struct known_value *row_of(uint64_t number) {
  return number != 0 ? &known_values[number - 1] : NULL;
}

bool known_code_recall(uintptr_t code, const struct known_value **row) {
  uint64_t entry = *known_code_slot(code);
  *row = holds(entry, code) ? row_of(entry >> ADDRESS_BITS) : NULL;
  return holds(entry, code);
}

const struct known_value *known_code_find(struct object_reader *reader, struct raw_frame frame) {
  const struct known_value *row = NULL;
  uint64_t number = 0;
  if (known_code_recall(frame.code, &row) || !holds(frame.code, frame.code) ||
      !look_up(reader, frame, &number)) {
    return row;
  }
  *known_code_slot(frame.code) = frame.code | number << ADDRESS_BITS;
  return row_of(number);
}

const struct known_value *known_code_next(const struct known_value *row) {
  const struct known_value *next = row + 1;
  bool is_same = next < known_values + known_value_count && next->function != NULL &&
                 row->function != NULL && strcmp(next->module, row->module) == 0 &&
                 strcmp(next->function, row->function) == 0;
  return is_same ? next : NULL;
}

bool known_code_has_met_web_framework(void) {
  return has_met_web_framework;
}

void known_code_forget(uintptr_t code) {
  if (holds(*known_code_slot(code), code)) {
    *known_code_slot(code) = 0;
  }
}
