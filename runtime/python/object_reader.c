#include "runtime/python/object_reader.h"

#include "profiler/format/hash.h"
#include "runtime/python/python_api.h"

enum {
  MAX_TYPE_NAME_BYTES = 32,
  MAX_BASES = 8,
};

void object_reader_start(struct object_reader *reader, memory_reader *read, char *room,
                         size_t room_bytes) {
  reader->read = read;
  reader->blocks = room;
  reader->block_bytes = room_bytes / OBJECT_READER_BLOCKS;
  object_reader_reset(reader);
}

void object_reader_reset(struct object_reader *reader) {
  memset(reader->addresses, 0, sizeof(reader->addresses));
}

static const char *fetch_block(struct object_reader *reader, uintptr_t start) {
  size_t slot = hash_add(0, start) % OBJECT_READER_BLOCKS;
  char *block = reader->blocks + slot * reader->block_bytes;
  if (start == 0) {
    return NULL;
  }
  if (reader->addresses[slot] != start) {
    reader->addresses[slot] = reader->read(block, start, reader->block_bytes) ? start : 0;
  }
  return reader->addresses[slot] == start ? block : NULL;
}

bool object_reader_copy(struct object_reader *reader, void *copy, uintptr_t address, size_t size) {
  for (size_t done = 0; done < size;) {
    size_t offset = (address + done) & (reader->block_bytes - 1);
    size_t rest = reader->block_bytes - offset;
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
  size_t offset = address & (reader->block_bytes - 1);
  reader->last_word = address;
  const char *block =
      offset % sizeof(uintptr_t) == 0 ? fetch_block(reader, address - offset) : NULL;
  return block != NULL ? layout_word(block, offset) : 0;
}

uintptr_t object_reader_type(struct object_reader *reader, uintptr_t object) {
  return object_reader_word(reader, object + python_layout.object.type);
}

bool object_reader_has_flag(struct object_reader *reader, uintptr_t object, uint32_t flags) {
  uintptr_t type = object_reader_type(reader, object);
  return type != 0 && (object_reader_word(reader, type + python_layout.type.flags) & flags) != 0;
}

bool object_reader_is_a(struct object_reader *reader, uintptr_t object, const char *type_name) {
  char name[MAX_TYPE_NAME_BYTES];
  size_t size = strlen(type_name) + 1;
  uintptr_t type = object_reader_type(reader, object);
  for (size_t i = 0; type != 0 && i < MAX_BASES && size <= sizeof(name); i++) {
    uintptr_t text = object_reader_word(reader, type + python_layout.type.name);
    if (object_reader_copy(reader, name, text, size) && memcmp(name, type_name, size) == 0) {
      return true;
    }
    type = object_reader_word(reader, type + python_layout.type.base);
  }
  return false;
}

uintptr_t object_reader_item(struct object_reader *reader, uintptr_t sequence, size_t index) {
  uintptr_t type = object_reader_type(reader, sequence);
  uintptr_t items = 0;
  if (type == python.PyTuple_Type) {
    items = sequence + python_layout.tuple.items;
  } else if (type == python.PyList_Type) {
    items = object_reader_word(reader, sequence + python_layout.list.items);
  }
  bool is_inside =
      items != 0 && index < object_reader_word(reader, sequence + python_layout.object.item_count);
  return is_inside ? object_reader_word(reader, items + index * sizeof(PyObject *)) : 0;
}
