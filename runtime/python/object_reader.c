#include "runtime/python/python_internals.h"

#include "runtime/python/object_reader.h"

#include "profiler/format/hash.h"
#include "runtime/system/safe_memory.h"

enum {
  MAX_TYPE_NAME_BYTES = 32,
  MAX_BASES = 8,
};

void object_reader_reset(struct object_reader *reader) {
  memset(reader->addresses, 0, sizeof(reader->addresses));
}

static const char *fetch_block(struct object_reader *reader, uintptr_t start) {
  size_t slot = hash_add(0, start) % OBJECT_READER_BLOCKS;
  if (start == 0) {
    return NULL;
  }
  if (reader->addresses[slot] != start) {
    bool is_read = safe_memory_read(reader->blocks[slot], start, OBJECT_READER_BLOCK_BYTES);
    reader->addresses[slot] = is_read ? start : 0;
  }
  return reader->addresses[slot] == start ? reader->blocks[slot] : NULL;
}

bool object_reader_copy(struct object_reader *reader, void *copy, uintptr_t address, size_t size) {
  for (size_t done = 0; done < size;) {
    size_t offset = (address + done) % OBJECT_READER_BLOCK_BYTES;
    size_t rest = OBJECT_READER_BLOCK_BYTES - offset;
    size_t count = size - done < rest ? size - done : rest;
    const char *block = fetch_block(reader, address + done - offset);
    if (block == NULL) {
      return false;
    }
    memcpy((char *)copy + done, block + offset, count);
    done += count;
  }
  return true;
}

uintptr_t object_reader_word(struct object_reader *reader, uintptr_t address) {
  uintptr_t word = 0;
  return object_reader_copy(reader, &word, address, sizeof(word)) ? word : 0;
}

uintptr_t object_reader_type(struct object_reader *reader, uintptr_t object) {
  return object_reader_word(reader, object + offsetof(PyObject, ob_type));
}

bool object_reader_is_a(struct object_reader *reader, uintptr_t object, const char *type_name) {
  char name[MAX_TYPE_NAME_BYTES];
  size_t size = strlen(type_name) + 1;
  uintptr_t type = object_reader_type(reader, object);
  for (size_t i = 0; type != 0 && i < MAX_BASES && size <= sizeof(name); i++) {
    uintptr_t text = object_reader_word(reader, type + offsetof(PyTypeObject, tp_name));
    if (object_reader_copy(reader, name, text, size) && memcmp(name, type_name, size) == 0) {
      return true;
    }
    type = object_reader_word(reader, type + offsetof(PyTypeObject, tp_base));
  }
  return false;
}

uintptr_t object_reader_item(struct object_reader *reader, uintptr_t sequence, size_t index) {
  uintptr_t type = object_reader_type(reader, sequence);
  uintptr_t items = 0;
  if (type == (uintptr_t)&PyTuple_Type) {
    items = sequence + offsetof(PyTupleObject, ob_item);
  } else if (type == (uintptr_t)&PyList_Type) {
    items = object_reader_word(reader, sequence + offsetof(PyListObject, ob_item));
  }
  bool is_inside =
      items != 0 && index < object_reader_word(reader, sequence + offsetof(PyVarObject, ob_size));
  return is_inside ? object_reader_word(reader, items + index * sizeof(PyObject *)) : 0;
}

static uintptr_t find_attributes(struct object_reader *reader, uintptr_t object) {
#if PYTHON_SINCE(13)
  /* The values lie in the object itself, after a word of counts. */
  (void)reader;
  return object + sizeof(PyObject) + sizeof(void *);
#elif PYTHON_SINCE(12)
  /* A pointer to the values lies before the object. It is stored less one, which tells it from a
   * pointer to a dictionary. */
  return object_reader_word(reader, object - 3 * sizeof(void *)) + 1;
#elif PYTHON_SINCE(11)
  return object_reader_word(reader, object - 4 * sizeof(void *));
#else
  uintptr_t dictionary = object_reader_word(reader, object + sizeof(PyObject));
  return object_reader_word(reader, dictionary + offsetof(PyDictObject, ma_values));
#endif
}

uintptr_t object_reader_attribute(struct object_reader *reader, uintptr_t object, size_t index) {
  return object_reader_word(reader, find_attributes(reader, object) + index * sizeof(PyObject *));
}
