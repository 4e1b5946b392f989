/* Inspects a program's file before it is executed. Allocates nothing, and may run after vfork. */
#ifndef PROFPYTHON_ADOPTION_LINUX_PROGRAM_FILE_H
#define PROFPYTHON_ADOPTION_LINUX_PROGRAM_FILE_H

#include <limits.h>
#include <stdbool.h>

/* The file that execvp would run: `name` itself or `found`. NULL if there is none. */
const char *program_file_search(const char *name, char found[PATH_MAX]);

bool program_file_is_executable(const char *path);

/* Whether the runtime can be preloaded without harm into the program, or into the interpreter that
 * its first line names. A static program would keep the added variables, and one for another
 * machine or C library would print an error. */
bool program_file_takes_runtime(const char *path, const char *launcher);

#endif
