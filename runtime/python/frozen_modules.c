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

/* Bytecode differs between versions, so each process must compile its own. To keep that cheap, it
 * compiles a bare exec(), and then puts the source in the place of its argument. That must not be
 * the empty string, which 3.15 loads without the table of constants. */
static PyObject *wrap_source(const char *source) {
  PyObject *stub =
      python.Py_CompileString("exec('source')", "<frozen profpython>", PYTHON_FILE_INPUT);
  PyObject *replace = stub != NULL ? python.PyObject_GetAttrString(stub, "replace") : NULL;
  PyObject *arguments = python.PyTuple_New(0);
  PyObject *keywords = python.Py_BuildValue("{s(ys)}", "co_consts", source, NULL);
  PyObject *code = replace != NULL && arguments != NULL && keywords != NULL
                       ? python.PyObject_Call(replace, arguments, keywords)
                       : NULL;
  PyObject *owned[] = {keywords, arguments, replace, stub};
  for (size_t i = 0; i < sizeof(owned) / sizeof(owned[0]); i++) {
    python.Py_DecRef(owned[i]);
  }
  return code;
}

void frozen_modules_add(const struct frozen_module *modules, size_t count, const char *source) {
  PyObject *code = wrap_source(source);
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
