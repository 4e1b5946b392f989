#include "runtime/python/python_internals.h"

#include "runtime/python/task_registry.h"

#include <stdatomic.h>

#include "runtime/python/task_reader.h"

enum {
  MAX_STEPS = 8 * 1024 * 1024
};

static _Atomic uintptr_t registry;

#if PYTHON_SINCE(14)

enum {
  MAX_THREADS = 16384,
  MAX_TASK_BYTES = 256,
};

/* Each thread has a list of its own, which runs through the tasks themselves. */
static uintptr_t find_registry(void) {
  return (uintptr_t)PyInterpreterState_Main();
}

void task_registry_visit(struct object_reader *reader,
                         void (*visit)(void *context, uintptr_t entry), void *context) {
  size_t steps = 0;
  uintptr_t thread =
      object_reader_word(reader, registry + offsetof(PyInterpreterState, threads.head));
  for (size_t i = 0; thread != 0 && i < MAX_THREADS; i++) {
    uintptr_t head = thread + offsetof(_PyThreadStateImpl, asyncio_tasks_head);
    uintptr_t next = object_reader_word(reader, head + offsetof(struct llist_node, next));
    struct llist_node node;
    for (uintptr_t previous = head;
         next != head && steps++ < MAX_STEPS &&
         object_reader_copy(reader, &node, next, sizeof(node)) && (uintptr_t)node.prev == previous;
         next = (uintptr_t)node.next) {
      visit(context, next);
      previous = next;
    }
    thread = object_reader_word(reader, thread + offsetof(PyThreadState, next));
  }
}

/* No header declares a task's fields, so the link's place in it is found by trying. */
uintptr_t task_registry_task(struct object_reader *reader, uintptr_t entry) {
  static size_t link_offset;
  for (size_t offset = sizeof(PyObject); link_offset == 0 && offset < MAX_TASK_BYTES;
       offset += sizeof(void *)) {
    link_offset = task_reader_is_task(reader, entry - offset) ? offset : 0;
  }
  return link_offset != 0 ? entry - link_offset : 0;
}

#else

/* The set inside a WeakSet. Nothing here runs Python code. */
static uintptr_t find_registry(void) {
  PyObject *module = PyDict_GetItemString(PyImport_GetModuleDict(), "asyncio.tasks");
  PyObject *names =
      module != NULL && Py_TYPE(module) == &PyModule_Type ? PyModule_GetDict(module) : NULL;
  /* The module ends by putting its C accelerator's set in the place of its own. */
  if (names == NULL || PyDict_GetItemString(names, "_c_register_task") == NULL) {
    return 0;
  }
  PyObject *tasks =
      PyDict_GetItemString(names, PYTHON_SINCE(12) ? "_scheduled_tasks" : "_all_tasks");
  if (tasks == NULL || strcmp(Py_TYPE(tasks)->tp_name, "WeakSet") != 0) {
    return 0;
  }
  PyObject *set = PyObject_GetAttrString(tasks, "data");
  PyErr_Clear();
  Py_DecRef(set);
  return (uintptr_t)set;
}

void task_registry_visit(struct object_reader *reader,
                         void (*visit)(void *context, uintptr_t entry), void *context) {
  PySetObject set;
  if (!object_reader_copy(reader, &set, registry, sizeof(set)) ||
      set.ob_base.ob_type != &PySet_Type) {
    return;
  }
  Py_ssize_t found_count = 0;
  setentry entry;
  for (size_t i = 0;
       found_count < set.used && i <= (size_t)set.mask && i < MAX_STEPS &&
       object_reader_copy(reader, &entry, (uintptr_t)set.table + i * sizeof(entry), sizeof(entry));
       i++) {
    /* An entry that has been removed has this hash. */
    if (entry.key != NULL && entry.hash != -1) {
      visit(context, (uintptr_t)entry.key);
      found_count++;
    }
  }
}

uintptr_t task_registry_task(struct object_reader *reader, uintptr_t entry) {
  return object_reader_word(reader, entry + offsetof(PyWeakReference, wr_object));
}

#endif

static bool is_module_of_asyncio(const PyCodeObject *code) {
  return (code->co_flags & CO_OPTIMIZED) == 0 &&
         PyUnicode_CompareWithASCIIString(code->co_name, "<module>") == 0 &&
         task_reader_is_asyncio_file((uintptr_t)code->co_filename);
}

void task_registry_notice_code(uintptr_t code) {
  if (registry == 0 && is_module_of_asyncio((const PyCodeObject *)code) && Py_IsInitialized() &&
      PyErr_Occurred() == NULL && PyInterpreterState_Get() == PyInterpreterState_Main()) {
    registry = find_registry();
  }
}

void task_registry_notice_path(const char *path, size_t size) {
  /* On earlier versions, finding it needs the GIL. */
  if (PYTHON_SINCE(14) && registry == 0 && task_reader_is_asyncio_path(path, size)) {
    registry = find_registry();
  }
}

bool task_registry_exists(void) {
  return registry != 0;
}
