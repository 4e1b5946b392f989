/* Where this profpython is, and how it was started. */
#ifndef PROFPYTHON_LAUNCHER_INSTALLATION_H
#define PROFPYTHON_LAUNCHER_INSTALLATION_H

#include "launcher/path.h"

struct installation {
  char launcher[PATH_SIZE]; /* As invoked: absolute, with links unresolved. */
  char real_folder[PATH_SIZE];
  char private_folder[PATH_SIZE]; /* Holds the aggregator and the runtime. */
  /* Whether it was started by a script whose first line names the launcher's full path, as
   * installers write it. */
  bool is_for_installed_script;
};

void installation_find(struct installation *installation, char *const *arguments);

#endif
