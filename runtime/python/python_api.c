#include "runtime/python/python_api.h"

#include "runtime/system/loaded_code.h"

struct python_api python;

static void *python_library;

struct symbol {
  uint16_t member; /* Its offset in `python`. */
  char name[34];   /* Not a pointer, which the loader would have to relocate in every program. */
};

#define FUNCTION(result, name, parameters) {offsetof(struct python_api, name), #name},
#define VARIABLE(type, name) {offsetof(struct python_api, name), #name},

static bool look_up(const struct symbol *symbols, size_t size) {
  bool is_whole = true;
  for (size_t i = 0; i < size / sizeof(*symbols); i++) {
    void *address = loaded_code_symbol(python_library, symbols[i].name);
    memcpy((char *)&python + symbols[i].member, &address, sizeof(address));
    is_whole &= address != NULL;
  }
  return is_whole;
}

bool python_api_open(void *library) {
  static const struct symbol version[] = {VARIABLE(void, Py_GetVersion)};
  python_library = library;
  return look_up(version, sizeof(version));
}

bool python_api_load(void) {
  static const struct symbol optional[] = {PYTHON_OPTIONAL_SYMBOLS(FUNCTION, VARIABLE)};
  static const struct symbol required[] = {PYTHON_SYMBOLS(FUNCTION, VARIABLE)};
  (void)look_up(optional, sizeof(optional));
  return look_up(required, sizeof(required));
}

bool python_api_load_for_module(void) {
  static const struct symbol required[] = {PYTHON_MODULE_SYMBOLS(FUNCTION, VARIABLE)};
  return look_up(required, sizeof(required));
}

/* Taken from a type, since the address of a named function could be that of a stub in the
 * executable. */
uintptr_t python_code_address(void) {
  return (uintptr_t)python.PyType_GetSlot((PyObject *)python.PyFrame_Type, PYTHON_SLOT_REPR);
}
