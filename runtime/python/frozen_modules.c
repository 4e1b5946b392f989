#include "runtime/python/python_internals.h"

#include "runtime/python/frozen_modules.h"

#ifdef __ELF__
#pragma weak PyImport_FrozenModules
#endif

enum {
  MAX_MODULES = 16 /* Before 3.11 the table also holds the interpreter's own frozen modules. */
};

static struct _frozen describe(const struct frozen_module *module) {
  struct _frozen entry = {
      .name = module->name, .code = module->code, .size = (int)module->size_bytes};
#if PYTHON_SINCE(11)
  entry.is_package = module->is_package;
#else
  entry.size = module->is_package ? -entry.size : entry.size;
#endif
  return entry;
}

void frozen_modules_add(const struct frozen_module *modules, size_t count) {
  static struct _frozen table[MAX_MODULES + 1];
  size_t size = 0;
  for (const struct _frozen *own = PyImport_FrozenModules; own != NULL && own->name != NULL;
       own++) {
    if (size + count == MAX_MODULES) {
      return;
    }
    table[size++] = *own;
  }
  for (size_t i = 0; i < count; i++) {
    table[size++] = describe(&modules[i]);
  }
  PyImport_FrozenModules = table;
}
