/* A venv's python.exe only starts the python.exe in the venv's home, where the interpreter's DLL is
 * too. */
#ifndef PROFPYTHON_LAUNCHER_WINDOWS_PYTHON_HOME_H
#define PROFPYTHON_LAUNCHER_WINDOWS_PYTHON_HOME_H

#include "launcher/path.h"

/* Tells the real interpreter the path of the venv's python.exe that started it. */
#define VENV_LAUNCHER_VARIABLE "__PYVENV_LAUNCHER__"

/* The folder of the real interpreter behind `program`, which may be a venv's. */
void python_home_find(char home[PATH_SIZE], const char *program);

/* The minor version of the interpreter's DLL in `home`, or 0 if there is none. Beside that lies
 * python3.dll, which has no version. */
unsigned python_home_minor(const char *home);

#endif
