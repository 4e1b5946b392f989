/* Installers turn a package's script into a small program, such as Scripts\pytest.exe. It holds a
 * "#!" line and a zip file, and runs the interpreter of that line with itself as the script. */
#ifndef PROFPYTHON_LAUNCHER_WINDOWS_INSTALLED_SCRIPT_H
#define PROFPYTHON_LAUNCHER_WINDOWS_INSTALLED_SCRIPT_H

#include <stdbool.h>

/* Whether `path` is such a program, and its line names `interpreter` and no option. */
bool installed_script_is_for(const char *path, const char *interpreter);

#endif
