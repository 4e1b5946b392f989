/* Where an installation of Python, or a venv, keeps its parts on this system. */
#ifndef PROFPYTHON_LAUNCHER_LAYOUT_H
#define PROFPYTHON_LAUNCHER_LAYOUT_H

#include "launcher/path.h"

/* Whether the venv is of the Python version that profpython was built for. */
bool layout_venv_fits(const char *venv);

void layout_venv_program(char program[PATH_SIZE], const char *venv);

/* The interpreter that a wheel was installed for, outside a venv, if its commands went to
 * `commands_folder`. There may be no such file. */
void layout_installed_program(char program[PATH_SIZE], const char *commands_folder);

#endif
