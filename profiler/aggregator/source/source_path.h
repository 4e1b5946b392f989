/* What the name of a code object's file tells. */
#ifndef PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_PATH_H
#define PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_PATH_H

#include <stdbool.h>

#include "profiler/format/record.h"

enum {
  SOURCE_PATH_SIZE = 4096
};

/* Whether the name is one like `<string>`, which stands for no file. */
bool source_path_is_pseudo(const char *name);

/* The name by which every process of a run knows the file: absolute, and without `.` and `..`. A
 * relative name stays as it is unless `working_folder` has such a file. The caller frees the
 * result, which is NULL if memory ran out. If the folder has the prefix of another root, so has
 * the result. */
char *source_path_resolve(const char *name, const char *working_folder);

bool source_path_is_absolute(const char *path);

/* Copies as much of the path as fits, with slashes for the system's separators. */
void source_path_with_slashes(const char *path, char slashed[SOURCE_PATH_SIZE]);

bool source_path_is_console_script(const char *path);

enum file_origin source_path_origin(const char *path);

#endif
