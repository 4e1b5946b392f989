/* Two things must happen in the middle of CPython's start-up, which offers no place for them:
 *
 * - Sampling starts at the first Python frame, which the runtime's self-test needs.
 * - sys.executable becomes the launcher after `site` has used it to find the venv, but before .pth
 *   files and sitecustomize run: multiprocessing keeps the value that it sees on import.
 *
 * An audit hook sees both moments, and then removes itself. */
#ifndef PROFPYTHON_LAUNCHER_STARTUP_HOOK_H
#define PROFPYTHON_LAUNCHER_STARTUP_HOOK_H

#include "runtime/run_settings.h"

/* Call before the interpreter is initialised. `launcher` is NULL to leave sys.executable alone, and
 * `settings` is NULL to record nothing. */
void startup_hook_install(const char *launcher, const struct run_settings *settings);

/* Says why the interpreter cannot be profiled, by python_build_support(). */
void startup_hook_warn_of_python(void);

#endif
