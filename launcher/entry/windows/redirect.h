/* Nothing can be preloaded on Windows. So a command that would start the run's own interpreter
 * starts the launcher instead, which stands in for that same interpreter. */
#ifndef PROFPYTHON_LAUNCHER_WINDOWS_REDIRECT_H
#define PROFPYTHON_LAUNCHER_WINDOWS_REDIRECT_H

#include <stddef.h>

/* For CreateProcessW's two arguments, of which either may be NULL: a command line to use in place
 * of both, for the caller to free. NULL to leave them as they are, as it is until
 * handoff_to_children. */
wchar_t *redirect_command(const wchar_t *program, const wchar_t *line);

/* The same for a worker. In what they take for a venv, multiprocessing and loky start
 * sys._base_executable, with sys.executable in __PYVENV_LAUNCHER__. Changing the first as well
 * would stop that, and would break every tool that makes a venv. `environment` is a block, or NULL.
 */
wchar_t *redirect_worker(const char *launcher, const wchar_t *line, const wchar_t *environment);

#endif
