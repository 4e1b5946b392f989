/* Decides where a run's profile goes. */
#ifndef PROFPYTHON_LAUNCHER_OUTPUT_PATH_H
#define PROFPYTHON_LAUNCHER_OUTPUT_PATH_H

#include "launcher/path.h"
#include "profiler/format/record.h"

struct output_path {
  char absolute[PATH_SIZE];
  char shown[PATH_SIZE]; /* As the user would write it. Empty for a default profile. */
};

/* `output` is the option, or NULL. A named folder is made if it is missing. */
void output_path_choose(struct output_path *path, const char *output, const char *program,
                        const struct record_header *header, uint32_t pid);

#endif
