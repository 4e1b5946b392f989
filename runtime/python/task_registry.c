#include "runtime/python/task_registry.h"

#include <stdatomic.h>

#include "runtime/python/code_reader.h"
#include "runtime/python/greenlet_watch.h"
#include "runtime/python/python_api.h"
#include "runtime/python/task_library.h"
#include "runtime/python/task_lists.h"

enum {
  CODE_OF_FUNCTION = 1 /* CO_OPTIMIZED */
};

enum {
  KIND_ASYNCIO_SET,
  KIND_ASYNCIO_LIST,
  KIND_TRIO,
  KIND_GREENLET,
};

static const struct task_kind *const kinds[TASK_REGISTRY_KINDS] = {
    [KIND_ASYNCIO_SET] = &asyncio_set_tasks,
    [KIND_ASYNCIO_LIST] = &asyncio_list_tasks,
    [KIND_TRIO] = &trio_tasks,
    [KIND_GREENLET] = &greenlet_tasks,
};

static atomic_uint found_kinds; /* A bit for each. */
static bool has_lists;

void task_registry_start(void) {
  has_lists = python_layout.asyncio.has_task_lists && task_lists_locate();
}

void task_registry_notice_library(enum task_library library) {
  if (library == TASK_LIBRARY_ASYNCIO) {
    found_kinds |= 1U << KIND_ASYNCIO_SET | (unsigned)has_lists << KIND_ASYNCIO_LIST;
  } else if (library == TASK_LIBRARY_TRIO) {
    found_kinds |= 1U << KIND_TRIO;
  }
}

void task_registry_notice_path(const char *path, size_t size) {
  task_registry_notice_library(task_library_of_path(path, size));
}

static bool is_module(const void *code) {
  PyObject *name = (PyObject *)layout_word(code, python_layout.code.name);
  return (layout_int(code, python_layout.code.flags) & CODE_OF_FUNCTION) == 0 &&
         python.PyUnicode_CompareWithASCIIString(name, "<module>") == 0;
}

void task_registry_notice_code(uintptr_t code) {
  if (!is_module((const void *)code) || !python.Py_IsInitialized() ||
      python.PyErr_Occurred() != NULL ||
      python.PyInterpreterState_Get() != python.PyInterpreterState_Main()) {
    return;
  }
  char path[TASK_LIBRARY_MAX_PATH_BYTES];
  size_t size = 0;
  if (code_reader_text(layout_word((const void *)code, python_layout.code.file), path, sizeof(path),
                       &size)) {
    task_registry_notice_path(path, size);
  }
  if (greenlet_watch_try_to_start()) {
    found_kinds |= 1U << KIND_GREENLET;
  }
}

bool task_registry_has_kinds(void) {
  return found_kinds != 0;
}

const struct task_kind *task_registry_kind(size_t index) {
  return (found_kinds >> index & 1) != 0 ? kinds[index] : NULL;
}
