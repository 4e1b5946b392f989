#include "runtime/attach/search/static_objects.h"

#include "runtime/attach/search/image_scan.h"
#include "runtime/attach/search/runtime_state.h"
#include "runtime/attach/search/string_hash.h"
#include "runtime/attach/search/target_memory.h"
#include "runtime/python/python_api.h"

enum {
  WORD = sizeof(uintptr_t),
  /* An object's type is its second word, or its fourth in a free-threaded build. A type's name is
   * two words on. */
  USUAL_TYPE_OFFSET = WORD,
  LATE_TYPE_OFFSET = 3 * WORD,
  TYPE_TO_NAME = 2 * WORD,
  NAME_SIZE = 32,
  LEAST_REFERENCES_TO_NONE = 100,
};

struct named_type {
  const char *name;
  uintptr_t *address;
};

struct hashed_text {
  char text[NAME_SIZE];
  size_t size;
  uint64_t hash;
};

static uintptr_t none_type;
static uintptr_t string_type;

static const struct named_type named_types[] = {
    {"NoneType", &none_type},
    {"_contextvars.Context", &python.PyContext_Type},
    {"async_generator", &python.PyAsyncGen_Type},
    {"builtin_function_or_method", &python.PyCFunction_Type},
    {"cell", &python.PyCell_Type},
    {"code", &python.PyCode_Type},
    {"coroutine", &python.PyCoro_Type},
    {"frame", &python.PyFrame_Type},
    {"function", &python.PyFunction_Type},
    {"generator", &python.PyGen_Type},
    {"list", &python.PyList_Type},
    {"member_descriptor", &python.PyMemberDescr_Type},
    {"method", &python.PyMethod_Type},
    {"module", &python.PyModule_Type},
    {"set", &python.PySet_Type},
    {"str", &string_type},
    {"tuple", &python.PyTuple_Type},
};
#define NAMED_TYPE_COUNT (sizeof(named_types) / sizeof(*named_types))

static bool is_own_type(const char *window, uintptr_t address, size_t offset) {
  char name[sizeof("type")];
  return layout_word(window, offset) == address &&
         target_memory_read(name, layout_word(window, offset + TYPE_TO_NAME), sizeof(name)) &&
         memcmp(name, "type", sizeof(name)) == 0;
}

static bool is_type_of_types(const char *window, uintptr_t address, void *context) {
  (void)context;
  return is_own_type(window, address, USUAL_TYPE_OFFSET) ||
         is_own_type(window, address, LATE_TYPE_OFFSET);
}

uintptr_t static_objects_find_type(const struct loaded_image *image) {
  return image_scan(image, WORD, is_type_of_types, NULL);
}

/* True once no type is missing. */
static bool note_type(const char *window, uintptr_t address, void *context) {
  size_t *missing_count = context;
  char name[NAME_SIZE];
  if (layout_word(window, python_layout.object.type) != python.PyType_Type ||
      !target_memory_read(name, layout_word(window, python_layout.type.name), sizeof(name))) {
    return false;
  }
  for (size_t i = 0; i < NAMED_TYPE_COUNT; i++) {
    if (*named_types[i].address == 0 && strncmp(name, named_types[i].name, sizeof(name)) == 0) {
      *named_types[i].address = address;
      --*missing_count;
    }
  }
  return *missing_count == 0;
}

/* Tables of types point to NoneType too, but after an address or a small number. */
static bool is_none(const char *window, uintptr_t address, void *context) {
  (void)address, (void)context;
  char byte;
  uintptr_t references = layout_word(window, python_layout.is_free_threaded ? WORD : 0);
  return layout_word(window, python_layout.object.type) == none_type &&
         references >= LEAST_REFERENCES_TO_NONE &&
         !target_memory_read(&byte, references, sizeof(byte));
}

/* A string keeps its hash after its length, and -1 there until it has one. */
static bool points_to_hashed_text(const char *window, uintptr_t address, void *context) {
  (void)address;
  const struct python_layout *layout = &python_layout;
  struct hashed_text *known = context;
  char head[LAYOUT_HEAD_BYTES];
  uintptr_t string = layout_word(window, 0);
  if (!runtime_state_is_address(string) ||
      !target_memory_read(head, string, layout->string.ascii_size) ||
      layout_word(head, layout->object.type) != string_type) {
    return false;
  }
  known->size = layout_word(head, layout->string.length);
  known->hash = layout_word(head, layout->string.length + WORD);
  return known->size > 0 && known->size <= sizeof(known->text) && known->hash != UINT64_MAX &&
         layout_bits(head, layout->string.is_ascii_bit, 1) &&
         target_memory_read(known->text, string + layout->string.ascii_size, known->size);
}

static bool is_secret(const char *window, uintptr_t address, void *context) {
  (void)address;
  const struct hashed_text *known = context;
  struct string_hash hash = string_hash_with(window);
  return string_hash_of(&hash, known->text, known->size) == known->hash;
}

bool static_objects_recover(const struct loaded_image *image) {
  size_t missing_count = NAMED_TYPE_COUNT;
  for (size_t i = 0; i < NAMED_TYPE_COUNT; i++) {
    *named_types[i].address = 0;
  }
  if (image_scan(image, WORD, note_type, &missing_count) == 0) {
    return false;
  }
  python._Py_NoneStruct = (PyObject *)image_scan(image, WORD, is_none, NULL);
  struct hashed_text known;
  bool has_text = image_scan(image, WORD, points_to_hashed_text, &known) != 0;
  python._Py_HashSecret = has_text ? image_scan(image, WORD, is_secret, &known) : 0;
  return true;
}
