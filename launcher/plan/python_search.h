/* Looks for an interpreter in folders and on PATH. It never finds profpython itself, to which
 * `python` may be a link. Each function that tries returns whether it has found one. */
#ifndef PROFPYTHON_LAUNCHER_PYTHON_SEARCH_H
#define PROFPYTHON_LAUNCHER_PYTHON_SEARCH_H

#include "launcher/path.h"

struct python_search {
  char *program; /* Of PATH_SIZE bytes. Each try overwrites it. */
  const char *launcher;
  unsigned skip_count; /* How many more finds to pass over. */
};

bool python_search_try(struct python_search *search, const char *folder, const char *name);

/* Tries `python`, and then `python3`. */
bool python_search_try_folder(struct python_search *search, const char *folder);

/* `left_out` is a folder, or NULL. */
bool python_search_try_path(struct python_search *search, const char *name, const char *left_out);

bool python_search_is_on_path(const char *wanted);

#endif
