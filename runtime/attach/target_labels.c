#include "runtime/attach/target_labels.h"

#include <stdlib.h>

#include "profiler/system/clock.h"
#include "runtime/accounting/amounts.h"
#include "runtime/module/label_table.h"
#include "runtime/python/label_reader.h"
#include "runtime/python/layout.h"
#include "runtime/python/string_reader.h"
#include "runtime/python/value_reader.h"

enum {
  SEARCH_PERIOD_US = 20 * US_PER_MS,
  ROOM_BYTES = OBJECT_READER_BLOCKS * 256,
  KEY_SIZE = 64,
  NAME_END = 0xff,
  MAX_NAMES_BYTES = LABEL_MAX_DEPTH * LABEL_MAX_NAME_BYTES,
};

static const struct label *nest(const struct label *outer, const char *name, size_t size) {
  return label_table_nest(outer, label_table_name((struct record_bytes){name, size}));
}

/* Under stock python the value is bytes: NAME_END, and then each name with a NAME_END after it. The
 * object may be freed at any time, so it counts only if a second reading agrees. */
static const struct label *read_names(uintptr_t value) {
  static char names[MAX_NAMES_BYTES];
  static char again[MAX_NAMES_BYTES];
  uintptr_t data = value + python_layout.bytes.data;
  size_t size = smaller(safe_memory_read_word(value + python_layout.object.size), sizeof(names));
  if (size == 0 || !safe_memory_read(names, data, size) || (uint8_t)names[0] != NAME_END ||
      !safe_memory_read(again, data, size) || memcmp(names, again, size) != 0) {
    return NULL;
  }
  const struct label *label = NULL;
  const char *name = names + 1;
  for (const char *end; (end = memchr(name, NAME_END, (size_t)(names + size - name))) != NULL;
       name = end + 1) {
    label = nest(label, name, (size_t)(end - name));
  }
  return label;
}

/* Under profpython it leads to the runtime's own labels, which are never freed. */
static const struct label *read_chain(const struct label *innermost) {
  struct label copies[LABEL_MAX_DEPTH];
  size_t count = 0;
  for (const struct label *at = innermost; at != NULL; at = copies[count++].outer) {
    if (count == LABEL_MAX_DEPTH || !safe_memory_read(&copies[count], (uintptr_t)at, sizeof(*at))) {
      return NULL;
    }
  }
  const struct label *label = NULL;
  while (count > 0) {
    char text[LABEL_MAX_NAME_BYTES];
    struct record_bytes name = copies[--count].name;
    if (name.size > sizeof(text) || !safe_memory_read(text, (uintptr_t)name.data, name.size)) {
      return NULL;
    }
    label = nest(label, text, name.size);
  }
  return label;
}

static const struct label *read_value(uintptr_t value) {
  struct label_mark mark;
  if (!safe_memory_read(&mark, value + python_layout.object.size, sizeof(mark))) {
    return NULL;
  }
  return mark.seal == ~(uintptr_t)mark.label ? read_chain(mark.label) : read_names(value);
}

/* The package's `label_key` is the address of its context variable, a space, and that one's hash.
 */
static bool find_variable(void) {
  static char room[ROOM_BYTES];
  struct object_reader reader;
  object_reader_start(&reader, safe_memory_read, room, sizeof(room));
  uintptr_t module = value_reader_module(&reader, record_text("profpython._runtime"));
  uintptr_t string = value_reader_attribute(&reader, module, record_text("label_key"));
  char key[KEY_SIZE];
  size_t size = 0;
  if (string == 0 || !string_reader_whole(&reader, string, key, sizeof(key) - 1, &size)) {
    return false;
  }
  key[size] = '\0';
  char *hash;
  uintptr_t variable = strtoull(key, &hash, 10);
  label_reader_read_values_with(read_value);
  label_reader_watch(variable, strtoull(hash, NULL, 10));
  return true;
}

void target_labels_refresh(uint64_t now_us) {
  static uint64_t next_search_us;
  if (now_us >= next_search_us) {
    next_search_us = find_variable() ? UINT64_MAX : now_us + SEARCH_PERIOD_US;
  }
}
