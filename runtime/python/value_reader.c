#include "runtime/python/value_reader.h"

#include <stdatomic.h>

#include "profiler/format/hash.h"
#include "runtime/python/dict_reader.h"
#include "runtime/python/frame_reader.h"
#include "runtime/python/string_reader.h"

enum {
  MAX_LOCALS = 256,
  MAX_CLASSES = 12,
  MAX_SET_SLOTS = 128,
  LOCAL_HINTS = 1024,
  MEMBER_OBJECT = 6,
  MEMBER_OBJECT_OR_ERROR = 16,
};

/* The start of a PyMemberDef. */
struct member_definition {
  uintptr_t name;
  int type;
  size_t offset;
};

static uintptr_t modules;

/* Where a name was last found among a function's variables. It is only a guess, and is checked. */
static _Atomic uint8_t local_hints[LOCAL_HINTS];

void value_reader_start(void) {
  modules = (uintptr_t)python.PyImport_GetModuleDict();
}

static uintptr_t find_key(struct object_reader *reader, uintptr_t dictionary,
                          struct record_bytes name) {
  return dict_reader_find(reader, dict_reader_table(reader, dictionary), name);
}

uintptr_t value_reader_module(struct object_reader *reader, struct record_bytes name) {
  return find_key(reader, modules, name);
}

static size_t count_items(struct object_reader *reader, uintptr_t tuple) {
  return object_reader_word(reader, tuple + python_layout.object.item_count);
}

/* The name of the slot of a frame, or 0 past the last. Captured variables have the last slots. */
static uintptr_t slot_name(struct object_reader *reader, uintptr_t code, size_t slot) {
  const size_t fields[] = {python_layout.code.local_names, python_layout.code.cell_names,
                           python_layout.code.free_names};
  for (size_t i = 0; i < sizeof(fields) / sizeof(*fields) && fields[i] != 0; i++) {
    uintptr_t names = object_reader_word(reader, code + fields[i]);
    size_t count = count_items(reader, names);
    if (slot < count) {
      return object_reader_item(reader, names, slot);
    }
    slot -= count;
  }
  return 0;
}

bool value_reader_has_slot(struct object_reader *reader, uintptr_t code, size_t slot) {
  return code != 0 && slot_name(reader, code, slot) != 0;
}

bool value_reader_find_slot(struct object_reader *reader, uintptr_t code, struct record_bytes name,
                            size_t *slot) {
  for (*slot = 0; *slot < MAX_LOCALS - 1 && value_reader_has_slot(reader, code, *slot); ++*slot) {
    if (string_reader_equals(reader, slot_name(reader, code, *slot), name)) {
      return true;
    }
  }
  return false;
}

uintptr_t value_reader_open_cell(struct object_reader *reader, uintptr_t object) {
  return object_reader_type(reader, object) == python.PyCell_Type
             ? object_reader_word(reader, object + python_layout.cell.content)
             : object;
}

static uintptr_t read_slot(struct object_reader *reader, struct raw_frame frame, size_t slot) {
  uintptr_t address = frame.address + python_layout.frame.locals + slot * sizeof(uintptr_t);
  return value_reader_open_cell(reader, frame_reader_untag(object_reader_word(reader, address)));
}

bool value_reader_still_runs(struct object_reader *reader, struct raw_frame frame) {
  return frame_reader_untag(object_reader_word(reader, frame.address + python_layout.frame.code)) ==
         frame.code;
}

uintptr_t value_reader_local(struct object_reader *reader, struct raw_frame frame,
                             struct record_bytes name) {
  if (!value_reader_still_runs(reader, frame)) {
    return 0;
  }
  _Atomic uint8_t *hint = &local_hints[hash_bytes(frame.code, name.data, name.size) % LOCAL_HINTS];
  size_t slot = *hint;
  uintptr_t value = string_reader_equals(reader, slot_name(reader, frame.code, slot), name)
                        ? read_slot(reader, frame, slot)
                        : 0;
  if (value != 0) {
    return value;
  }
  /* On 3.10 an argument that an inner function captures has two slots, and the first is empty. */
  uintptr_t candidate;
  for (slot = 0; slot < MAX_LOCALS && (candidate = slot_name(reader, frame.code, slot)) != 0;
       slot++) {
    if (string_reader_equals(reader, candidate, name) &&
        (value = read_slot(reader, frame, slot)) != 0) {
      *hint = (uint8_t)slot;
      break;
    }
  }
  return value;
}

uintptr_t value_reader_global(struct object_reader *reader, struct raw_frame frame,
                              struct record_bytes name) {
  uintptr_t globals = object_reader_word(reader, frame.address + python_layout.frame.globals);
  return value_reader_still_runs(reader, frame) ? find_key(reader, globals, name) : 0;
}

static uintptr_t find_captured(struct object_reader *reader, uintptr_t function,
                               struct record_bytes name) {
  const struct python_layout *layout = &python_layout;
  uintptr_t code = object_reader_word(reader, function + layout->function.code);
  uintptr_t cells = object_reader_word(reader, function + layout->function.closure);
  size_t field = layout->code.free_names != 0 ? layout->code.free_names : layout->code.local_names;
  uintptr_t names = object_reader_word(reader, code + field);
  size_t count = count_items(reader, cells);
  size_t first = count_items(reader, names) - count;
  for (size_t i = 0; i < count && i < MAX_LOCALS; i++) {
    if (string_reader_equals(reader, object_reader_item(reader, names, first + i), name)) {
      return value_reader_open_cell(reader, object_reader_item(reader, cells, i));
    }
  }
  return 0;
}

/* Since 3.11 an instance has only a block of values, until something asks for its dictionary. */
static struct dict_table find_managed_table(struct object_reader *reader, uintptr_t object,
                                            uintptr_t type) {
  const struct python_layout *layout = &python_layout;
  uintptr_t dictionary = object_reader_word(reader, object - layout->instance.dictionary_before);
  uintptr_t values = 0;
  if (dictionary % 2 != 0) { /* On 3.12, this is the address of the values less one. */
    values = dictionary + 1;
  } else if (dictionary != 0) {
    return dict_reader_table(reader, dictionary);
  } else if (layout->instance.values_before != 0) {
    values = object_reader_word(reader, object - layout->instance.values_before);
  } else if (object_reader_has_flag(reader, object, PYTHON_TYPE_INLINE_VALUES)) {
    values = object + object_reader_word(reader, type + layout->type.basic_size);
  }
  uintptr_t keys = values != 0 ? object_reader_word(reader, type + layout->type.shared_keys) : 0;
  return (struct dict_table){keys, values};
}

static struct dict_table find_table(struct object_reader *reader, uintptr_t object,
                                    uintptr_t type) {
  if (python_layout.instance.dictionary_before != 0 &&
      object_reader_has_flag(reader, object, PYTHON_TYPE_MANAGED_DICT)) {
    return find_managed_table(reader, object, type);
  }
  uintptr_t offset = object_reader_word(reader, type + python_layout.type.dictionary_offset);
  return dict_reader_table(reader,
                           (intptr_t)offset > 0 ? object_reader_word(reader, object + offset) : 0);
}

static uintptr_t read_member(struct object_reader *reader, uintptr_t object, uintptr_t descriptor) {
  struct member_definition member;
  uintptr_t address = object_reader_word(reader, descriptor + python_layout.member.definition);
  bool holds_object = object_reader_copy(reader, &member, address, sizeof(member)) &&
                      (member.type == MEMBER_OBJECT || member.type == MEMBER_OBJECT_OR_ERROR);
  return holds_object ? object_reader_word(reader, object + member.offset) : 0;
}

static uintptr_t find_in_classes(struct object_reader *reader, uintptr_t object, uintptr_t type,
                                 struct record_bytes name) {
  uintptr_t classes = object_reader_word(reader, type + python_layout.type.mro);
  size_t count = count_items(reader, classes);
  /* The last class is `object`. */
  for (size_t i = 0; i + 1 < count && i < MAX_CLASSES; i++) {
    uintptr_t field = object_reader_item(reader, classes, i) + python_layout.type.dictionary;
    uintptr_t value = find_key(reader, object_reader_word(reader, field), name);
    if (value != 0) {
      bool is_slot = object_reader_type(reader, value) == python.PyMemberDescr_Type;
      return is_slot ? read_member(reader, object, value) : value;
    }
  }
  return 0;
}

uintptr_t value_reader_own_attribute(struct object_reader *reader, uintptr_t object,
                                     struct record_bytes name) {
  uintptr_t type = object_reader_type(reader, object);
  return type != 0 ? dict_reader_find(reader, find_table(reader, object, type), name) : 0;
}

uintptr_t value_reader_attribute(struct object_reader *reader, uintptr_t object,
                                 struct record_bytes name) {
  uintptr_t type = object_reader_type(reader, object);
  if (type == 0) {
    return 0;
  }
  if (type == python.PyFunction_Type) {
    return find_captured(reader, object, name);
  }
  uintptr_t value = value_reader_own_attribute(reader, object, name);
  return value != 0 ? value : find_in_classes(reader, object, type, name);
}

uint32_t value_reader_number(struct object_reader *reader, uintptr_t object) {
  const struct python_layout *layout = &python_layout;
  /* Since 3.14, the tag also marks the small numbers that the interpreter shares. */
  uintptr_t tag = object_reader_word(reader, object + layout->integer.tag);
  uint32_t digit = 0;
  bool is_read = object_reader_has_flag(reader, object, PYTHON_TYPE_LONG_SUBCLASS) &&
                 (tag & ~(layout->integer.one_digit_tag / 2)) == layout->integer.one_digit_tag &&
                 object_reader_copy(reader, &digit, object + layout->integer.digits, sizeof(digit));
  return is_read ? digit : 0;
}

bool value_reader_set_has(struct object_reader *reader, uintptr_t set, struct record_bytes ascii) {
  size_t mask = object_reader_word(reader, set + python_layout.set.mask);
  uintptr_t table = object_reader_word(reader, set + python_layout.set.table);
  for (size_t slot = 0; slot <= mask && mask < MAX_SET_SLOTS; slot++) {
    /* A slot is a key and its hash. */
    uintptr_t key = object_reader_word(reader, table + 2 * slot * sizeof(uintptr_t));
    if (key != 0 && string_reader_equals(reader, key, ascii)) {
      return true;
    }
  }
  return false;
}
