/* Nothing can be preloaded on Windows. So a command that would start a python.exe starts the
 * launcher instead, which stands in for that same interpreter. */
#ifndef PROFPYTHON_LAUNCHER_WINDOWS_REDIRECT_H
#define PROFPYTHON_LAUNCHER_WINDOWS_REDIRECT_H

#include <stddef.h>

/* Takes CreateProcessW's first two arguments, either of which may be NULL. Returns a command line
 * to use in place of both, for the caller to free, or NULL to leave them as they are. The result is
 * always NULL before handoff_to_children. */
wchar_t *redirect_command(const wchar_t *program, const wchar_t *line);

/* As redirect_command, for a worker. Where they think that they run in a venv, multiprocessing and
 * loky start sys._base_executable, with sys.executable in __PYVENV_LAUNCHER__. Pointing
 * sys._base_executable at profpython would prevent that, but would break every tool that makes a
 * venv. `environment` is an environment block, or NULL. */
wchar_t *redirect_worker(const char *launcher, const wchar_t *line, const wchar_t *environment);

#endif
