/* Where an installation of Python, or a venv, keeps its parts on this system. */
#ifndef PROFPYTHON_LAUNCHER_LAYOUT_H
#define PROFPYTHON_LAUNCHER_LAYOUT_H

#include "launcher/path.h"

/* Between the folders of PATH. */
extern const char layout_list_separator[];

/* The folder in which a venv, a conda environment or an installation has its `python`. */
void layout_python_folder(char folder[PATH_SIZE], const char *environment);

/* Finds the file that a shell would run for the command `name` in this folder. */
bool layout_find_program(char program[PATH_SIZE], const char *folder, const char *name);

#endif
