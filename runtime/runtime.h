/* The profiler inside the program, as the launcher sees it. */
#ifndef PROFPYTHON_RUNTIME_RUNTIME_H
#define PROFPYTHON_RUNTIME_RUNTIME_H

#include "runtime/run_settings.h"

enum runtime_status {
  RUNTIME_STARTED,
  RUNTIME_WRONG_LAYOUT, /* The interpreter's structures are not those of the build. */
  RUNTIME_NO_RESOURCES, /* No memory, or no thread. */
};

/* Starts sampling, until the process ends. Call it once, on the main thread, with the GIL held and
 * a Python frame on the stack. Unless it started, the runtime stays out of the way.
 * `python_version` is that of Py_GetVersion. */
enum runtime_status runtime_start(const struct run_settings *settings, const char *python_version);

/* Makes forked children record too. Call it once, with the GIL, when `posix` can be imported. */
void runtime_follow_forks(void);

#endif
