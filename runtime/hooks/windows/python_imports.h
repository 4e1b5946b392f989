/* On Windows the hooks are entries in the import table of the interpreter's DLL, which holds the
 * modules `nt` and `_winapi`. */
#ifndef PROFPYTHON_HOOKS_WINDOWS_PYTHON_IMPORTS_H
#define PROFPYTHON_HOOKS_WINDOWS_PYTHON_IMPORTS_H

#include "runtime/system/windows/import_table.h"

/* As import_table_replace. */
import_function *python_imports_replace(const char *name, import_function *replacement);

#endif
