#include "runtime/attach/target_interpreter.h"

#include "runtime/attach/search/runtime_state.h"
#include "runtime/attach/search/string_hash.h"
#include "runtime/python/dict_reader.h"
#include "runtime/python/gil_reader.h"
#include "runtime/python/python_api.h"
#include "runtime/python/value_reader.h"

enum {
  /* How far into its state the search for modules looks. */
  INTERPRETER_BYTES = 16 * 1024,
  ROOM_BYTES = OBJECT_READER_BLOCKS * 256,
  FIRST_RETRY_US = 10000,
};

static uintptr_t interpreters_address;
static struct interpreters interpreters;
static struct string_hash string_hash;
static uintptr_t modules;

static void *newest_interpreter(void) {
  return (void *)interpreters.newest;
}

static void *main_interpreter(void) {
  return (void *)interpreters.main;
}

static PyObject *module_dictionary(void) {
  return (PyObject *)modules;
}

static Py_ssize_t hash_text(const void *data, Py_ssize_t size) {
  return (Py_ssize_t)string_hash_of(&string_hash, data, (size_t)size);
}

static const struct python_hash *hash_function(void) {
  static const struct python_hash function = {hash_text};
  return &function;
}

static bool has_module(struct object_reader *reader, struct dict_table table, const char *name) {
  return object_reader_type(reader, dict_reader_find(reader, table, record_text(name))) ==
         python.PyModule_Type;
}

/* sys.modules is the first dictionary in the interpreter's state that holds these modules. */
static uintptr_t find_modules(void) {
  static char room[ROOM_BYTES];
  struct object_reader reader;
  object_reader_start(&reader, safe_memory_read, room, sizeof(room));
  for (size_t offset = 0; offset < INTERPRETER_BYTES; offset += sizeof(uintptr_t)) {
    uintptr_t object = object_reader_word(&reader, interpreters.main + offset);
    struct dict_table table = runtime_state_is_address(object) ? dict_reader_table(&reader, object)
                                                               : (struct dict_table){0};
    if (has_module(&reader, table, "sys") && has_module(&reader, table, "builtins")) {
      return object;
    }
  }
  return 0;
}

bool target_interpreter_open(const struct found_interpreter *found) {
  interpreters_address = found->interpreters;
  if (!safe_memory_read(&interpreters, interpreters_address, sizeof(interpreters))) {
    return false;
  }
  python.PyInterpreterState_Head = newest_interpreter;
  python.PyInterpreterState_Main = main_interpreter;
  python.PyImport_GetModuleDict = module_dictionary;
  python.PyHash_GetFuncDef = hash_function;
  char secret[sizeof(string_hash.secret)] = {0};
  (void)safe_memory_read(secret, python._Py_HashSecret, sizeof(secret));
  string_hash = string_hash_with(secret);
  gil_reader_start_outside(interpreters.main);
  return true;
}

void target_interpreter_refresh(uint64_t now_us) {
  static uint64_t retry_us = FIRST_RETRY_US;
  static uint64_t next_search_us;
  if (!safe_memory_read(&interpreters, interpreters_address, sizeof(interpreters))) {
    interpreters = (struct interpreters){0};
  }
  /* An interpreter that is just starting has no modules yet. */
  if (modules == 0 && now_us >= next_search_us) {
    modules = find_modules();
    value_reader_start();
    next_search_us = now_us + retry_us;
    retry_us *= 2;
  }
}
