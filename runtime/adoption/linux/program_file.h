/* Inspects a program's file before it is executed. Allocates nothing, and may run after vfork. */
#ifndef PROFPYTHON_ADOPTION_LINUX_PROGRAM_FILE_H
#define PROFPYTHON_ADOPTION_LINUX_PROGRAM_FILE_H

#include <limits.h>
#include <stdbool.h>

#include "profiler/format/record.h"

/* The file that execvp would run: `name` itself or `found`. NULL if there is none. */
const char *program_file_search(const char *name, char found[PATH_MAX]);

bool program_file_is_executable(const char *path);

/* What keeps the runtime from being preloaded without harm into the program, or into the
 * interpreter that its first line names. A static program would keep the added variables, and one
 * for another machine or C library would print an error. OBSTACLE_HIDDEN stands for a file that
 * cannot be read, and for `launcher`, which needs no preloading. */
enum obstacle program_file_obstacle(const char *path, const char *launcher);

#endif
