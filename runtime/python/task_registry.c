#include "runtime/python/task_registry.h"

#include <stdatomic.h>

#include "runtime/python/python_api.h"
#include "runtime/python/task_reader.h"
#include "runtime/python/task_store.h"

enum {
  CODE_OF_FUNCTION = 1 /* CO_OPTIMIZED */
};

static const struct task_store *store = &task_set;
static atomic_bool is_found;

void task_registry_start(void) {
  if (python_layout.asyncio.has_task_lists) {
    store = &task_lists;
    task_lists_locate();
  }
}

static bool is_module_of_asyncio(const void *code) {
  PyObject *name = (PyObject *)layout_word(code, python_layout.code.name);
  return (layout_int(code, python_layout.code.flags) & CODE_OF_FUNCTION) == 0 &&
         python.PyUnicode_CompareWithASCIIString(name, "<module>") == 0 &&
         task_reader_is_asyncio_file(layout_word(code, python_layout.code.file));
}

void task_registry_notice_code(uintptr_t code) {
  if (!is_found && is_module_of_asyncio((const void *)code) && python.Py_IsInitialized() &&
      python.PyErr_Occurred() == NULL &&
      python.PyInterpreterState_Get() == python.PyInterpreterState_Main()) {
    is_found = store->find();
  }
}

void task_registry_notice_path(const char *path, size_t size) {
  if (!store->needs_gil_to_find && !is_found && task_reader_is_asyncio_path(path, size)) {
    is_found = store->find();
  }
}

bool task_registry_exists(void) {
  return is_found;
}

struct task_listing task_registry_list(struct object_reader *reader,
                                       const struct task_visitor *visitor) {
  return store->list(reader, visitor);
}

bool task_registry_is_unchanged(struct object_reader *reader, const struct task_listing *listing) {
  return store->is_unchanged(reader, listing);
}

bool task_registry_stays_long(struct object_reader *reader) {
  return store->stays_long(reader);
}

uintptr_t task_registry_task(struct object_reader *reader, uintptr_t entry) {
  return store->task(reader, entry);
}
