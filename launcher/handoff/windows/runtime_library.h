/* The runtime's DLL, as profpython.exe sees it. */
#ifndef PROFPYTHON_LAUNCHER_WINDOWS_RUNTIME_LIBRARY_H
#define PROFPYTHON_LAUNCHER_WINDOWS_RUNTIME_LIBRARY_H

#include "launcher/plan/plan.h"

#define RUNTIME_LIBRARY_ENTRY "profpython_run"

/* Runs the CPython in the DLL `interpreter`, and returns its exit status. */
typedef int runtime_library_entry(const struct plan *plan, void *interpreter);

#endif
