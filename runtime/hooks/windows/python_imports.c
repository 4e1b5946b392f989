#include "runtime/hooks/windows/python_imports.h"

#include <windows.h>

#include "runtime/python/python_api.h"

import_function *python_imports_replace(const char *name, import_function *replacement) {
  /* The version's text lies in that DLL, whatever it is called. */
  HMODULE library = NULL;
  (void)GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                               GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                           python.Py_GetVersion(), &library);
  return import_table_replace(library, name, replacement);
}
