#include "runtime/python/dict_reader.h"

#include "runtime/python/python_api.h"
#include "runtime/python/string_reader.h"

enum {
  MAX_SLOTS = 1 << 30,
  MAX_PROBES = 32,
  INDEX_EMPTY = -1,
  /* The interpreter's sequence of probes. */
  PROBE_FACTOR = 5,
  PERTURB_SHIFT = 5,
};

/* The table is an array of indices, and then the entries: perhaps a hash, a key and a value. */
struct shape {
  size_t slot_count; /* 0 if the table makes no sense. */
  size_t index_bytes;
  bool has_hashes;
  size_t entry_count;
};

static struct shape read_shape(struct object_reader *reader, uintptr_t keys) {
  const struct python_layout *layout = &python_layout;
  char head[LAYOUT_HEAD_BYTES];
  if (keys == 0 || !object_reader_copy(reader, head, keys, layout->keys.indices)) {
    return (struct shape){0};
  }
  size_t count = layout->keys.size != 0
                     ? layout_word(head, layout->keys.size)
                     : (size_t)1 << layout_byte(head, layout->keys.log2_size) % 64;
  struct shape shape = {
      .slot_count = count,
      .index_bytes = (size_t)1 << ((count > UINT8_MAX) + (count > UINT16_MAX)),
      .has_hashes = layout->keys.kind == 0 || layout_byte(head, layout->keys.kind) == 0,
      .entry_count = layout_word(head, layout->keys.entry_count),
  };
  return count <= MAX_SLOTS && shape.entry_count <= count ? shape : (struct shape){0};
}

static int32_t read_index(struct object_reader *reader, uintptr_t keys, struct shape shape,
                          size_t slot) {
  uint32_t bits = 0; /* Every supported processor is little-endian. */
  uintptr_t address = keys + python_layout.keys.indices + slot * shape.index_bytes;
  if (!object_reader_copy(reader, &bits, address, shape.index_bytes)) {
    return INDEX_EMPTY;
  }
  uint32_t sign = UINT32_C(1) << (shape.index_bytes * 8 - 1);
  return (int32_t)((bits ^ sign) - sign);
}

static uintptr_t key_address(uintptr_t keys, struct shape shape, size_t index) {
  size_t word = shape.has_hashes ? 3 * index + 1 : 2 * index;
  return keys + python_layout.keys.indices + shape.slot_count * shape.index_bytes +
         word * sizeof(uintptr_t);
}

static uintptr_t read_value(struct object_reader *reader, struct dict_table table,
                            struct shape shape, size_t index) {
  if (table.values == 0) {
    return object_reader_word(reader, key_address(table.keys, shape, index) + sizeof(uintptr_t));
  }
  size_t first = python_layout.dictionary.first_value;
  uint8_t capacity = 0;
  if (first != 0 && (!object_reader_copy(reader, &capacity, table.values, sizeof(capacity)) ||
                     index >= capacity)) {
    return 0;
  }
  return object_reader_word(reader, table.values + first + index * sizeof(uintptr_t));
}

/* Without a `text`, the hash alone decides. */
static uintptr_t find(struct object_reader *reader, struct dict_table table, uint64_t hash,
                      const struct record_bytes *text) {
  struct shape shape = read_shape(reader, table.keys);
  uint64_t slot = hash;
  uint64_t perturb = hash;
  for (size_t i = 0; shape.slot_count != 0 && i < MAX_PROBES; i++) {
    int32_t index = read_index(reader, table.keys, shape, slot & (shape.slot_count - 1));
    if (index == INDEX_EMPTY) {
      break;
    }
    if ((size_t)index < shape.entry_count) {
      uintptr_t key = key_address(table.keys, shape, (size_t)index);
      if (text != NULL
              ? string_reader_equals(reader, object_reader_word(reader, key), *text)
              : shape.has_hashes && object_reader_word(reader, key - sizeof(hash)) == hash) {
        return read_value(reader, table, shape, (size_t)index);
      }
    }
    perturb >>= PERTURB_SHIFT;
    slot = slot * PROBE_FACTOR + perturb + 1;
  }
  return 0;
}

struct dict_table dict_reader_table(struct object_reader *reader, uintptr_t object) {
  if (!object_reader_has_flag(reader, object, PYTHON_TYPE_DICT_SUBCLASS)) {
    return (struct dict_table){0};
  }
  return (struct dict_table){object_reader_word(reader, object + python_layout.dictionary.keys),
                             object_reader_word(reader, object + python_layout.dictionary.values)};
}

uintptr_t dict_reader_find(struct object_reader *reader, struct dict_table table,
                           struct record_bytes ascii) {
  if (table.keys == 0) {
    return 0;
  }
  /* This is SipHash: it reads a constant secret, and nothing else. */
  Py_ssize_t hash = python.PyHash_GetFuncDef()->of_bytes(ascii.data, (Py_ssize_t)ascii.size);
  return find(reader, table, (uint64_t)hash, &ascii);
}

uintptr_t dict_reader_find_number(struct object_reader *reader, struct dict_table table,
                                  uint64_t number) {
  return find(reader, table, number, NULL); /* Such a number is its own hash. */
}

size_t dict_reader_entry_count(struct object_reader *reader, struct dict_table table) {
  return read_shape(reader, table.keys).entry_count;
}

uintptr_t dict_reader_entry_value(struct object_reader *reader, struct dict_table table,
                                  size_t index) {
  struct shape shape = read_shape(reader, table.keys);
  return index < shape.entry_count ? read_value(reader, table, shape, index) : 0;
}
