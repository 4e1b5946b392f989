/* Paths, in buffers of PATH_SIZE bytes. A result that would not fit is empty, and so names no
 * file. */
#ifndef PROFPYTHON_LAUNCHER_PATH_H
#define PROFPYTHON_LAUNCHER_PATH_H

#include <stdbool.h>

enum {
  PATH_SIZE = 4096
};

/* `result` may be `folder`. If `name` is absolute, `folder` is ignored. */
void path_join(char result[PATH_SIZE], const char *folder, const char *name);

/* `result` may be `path`. */
void path_parent(char result[PATH_SIZE], const char *path);

const char *path_last_part(const char *path);

/* Leaves links unresolved. */
void path_absolute(char result[PATH_SIZE], const char *path);

/* The absolute path without links, or empty if there is no such file. On Windows links stay. */
void path_resolve(char result[PATH_SIZE], const char *path);

void path_working_folder(char result[PATH_SIZE]);

bool path_exists(const char *path);

/* Whether the path exists, or leads through a file, as that of a script inside a zip file does. */
bool path_may_name_script(const char *path);

bool path_is_folder(const char *path);
bool path_is_program(const char *path);
bool path_is_same_file(const char *first, const char *second);

/* Makes the folder and its parents, as far as it can. */
void path_make_folders(const char *path);

#endif
