/* Installers turn a package's script into a small program, such as Scripts\pytest.exe, which only
 * starts an interpreter. This reads those of pip, uv, conda and setuptools. */
#ifndef PROFPYTHON_LAUNCHER_WINDOWS_INSTALLED_SCRIPT_H
#define PROFPYTHON_LAUNCHER_WINDOWS_INSTALLED_SCRIPT_H

#include <stdbool.h>

#include "launcher/path.h"

struct installed_script {
  char interpreter[PATH_SIZE]; /* With any options, it names no file. */
  char file[PATH_SIZE];        /* What the interpreter runs, which may be the program itself. */
};

/* False unless `path` is such a program. */
bool installed_script_read(struct installed_script *script, const char *path);

/* Whether `path` is such a program, and starts `interpreter` with no option. */
bool installed_script_is_for(const char *path, const char *interpreter);

#endif
