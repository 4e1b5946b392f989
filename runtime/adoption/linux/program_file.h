/* Looks at a program before it is executed. Allocates nothing, and may run after vfork. */
#ifndef PROFPYTHON_ADOPTION_LINUX_PROGRAM_FILE_H
#define PROFPYTHON_ADOPTION_LINUX_PROGRAM_FILE_H

#include <limits.h>
#include <stdbool.h>

/* The file that execvp would run: `name` itself or `found`. NULL if there is none. */
const char *program_file_search(const char *name, char found[PATH_MAX]);

bool program_file_is_executable(const char *path);

/* Whether the program, or the one that its first line names, would load the runtime and be none the
 * worse. A static one could not tidy its environment, and a foreign one would print an error. */
bool program_file_takes_runtime(const char *path, const char *launcher);

#endif
