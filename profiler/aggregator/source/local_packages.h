/* Finds the installed files that are the user's all the same: those of the project in the working
 * folder, and those of a package that was installed from a local path. */
#ifndef PROFPYTHON_AGGREGATOR_SOURCE_LOCAL_PACKAGES_H
#define PROFPYTHON_AGGREGATOR_SOURCE_LOCAL_PACKAGES_H

#include <stdbool.h>

#include "profiler/containers/intern_table.h"

/* Zeroed, it knows of no project. */
struct local_packages {
  const char *project_folder;  /* Borrowed, or NULL. */
  struct intern_table folders; /* The states of site-packages folders that have been searched. */
  struct intern_table files;   /* Paths, with slashes, that were installed from a local path. */
};

/* `path` is absolute. */
bool local_packages_include(struct local_packages *packages, const char *path);

void local_packages_free(struct local_packages *packages);

#endif
