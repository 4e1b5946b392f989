/* The Python project in which a command is run, and its settings in `[tool.profpython]`. */
#ifndef PROFPYTHON_PROJECT_PROJECT_H
#define PROFPYTHON_PROJECT_PROJECT_H

#include "profiler/model/ownership.h"

enum {
  PROJECT_PATH_SIZE = 4096,
  PROJECT_ERROR_SIZE = PROJECT_PATH_SIZE + 256,
};

struct project {
  char folder[PROJECT_PATH_SIZE];
  struct ownership ownership;
  char error[PROJECT_ERROR_SIZE]; /* One line on what is wrong with the settings, or empty. */
};

/* The project's folder is the nearest one, from `working_folder` upwards, that has a
 * pyproject.toml, setup.cfg or setup.py. Failing that, it is `working_folder`. The caller frees
 * `ownership`. */
void project_find(struct project *project, struct record_bytes working_folder);

#endif
