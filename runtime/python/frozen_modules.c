#include "runtime/python/frozen_modules.h"

#include <stdlib.h>

#include "runtime/python/python_api.h"

enum {
  MARSHAL_VERSION = 4
};

/* How every version's entry in the table starts. */
struct entry {
  const char *name;
  const char *code;
  int size;
};

static void describe(void *place, const struct frozen_module *module, struct record_bytes code) {
  struct entry *entry = place;
  entry->name = module->name;
  entry->code = code.data;
  entry->size = (int)code.size;
  if (module->is_package && python_layout.frozen.is_package != 0) {
    *(int *)((char *)place + python_layout.frozen.is_package) = 1;
  } else if (module->is_package) {
    entry->size = -entry->size;
  }
}

static void extend_table(const struct frozen_module *modules, size_t count,
                         struct record_bytes code) {
  /* Before 3.11 the table also holds the interpreter's own frozen modules. */
  const char *own = *python.PyImport_FrozenModules;
  size_t entry_size = python_layout.frozen.size;
  size_t own_size = 0;
  while (own != NULL && layout_word(own, own_size) != 0) {
    own_size += entry_size;
  }
  size_t table_size = own_size + (count + 1) * entry_size;
  char *table = calloc(1, table_size + code.size);
  if (table == NULL) {
    return;
  }
  if (own != NULL) {
    memcpy(table, own, own_size);
  }
  code.data = memcpy(table + table_size, code.data, code.size);
  for (size_t i = 0; i < count; i++) {
    describe(table + own_size + i * entry_size, &modules[i], code);
  }
  *python.PyImport_FrozenModules = table;
}

void frozen_modules_add(const struct frozen_module *modules, size_t count, const char *source) {
  PyObject *code = python.Py_CompileString(source, "<frozen profpython>", PYTHON_FILE_INPUT);
  PyObject *data =
      code != NULL ? python.PyMarshal_WriteObjectToString(code, MARSHAL_VERSION) : NULL;
  struct record_bytes bytes;
  if (python_read_bytes(data, &bytes)) {
    extend_table(modules, count, bytes);
  }
  python.Py_DecRef(data);
  python.Py_DecRef(code);
  python.PyErr_Clear();
}
