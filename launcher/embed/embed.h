/* Runs CPython in this process, whether profpython links it or is hosted by the stock `python`. */
#ifndef PROFPYTHON_LAUNCHER_EMBED_H
#define PROFPYTHON_LAUNCHER_EMBED_H

#include "launcher/plan/plan.h"

/* Returns the exit status, if the interpreter does not exit by itself. The plan must last as long
 * as the process. */
int embed_run(struct plan *plan);

/* For an interpreter that is not supported: warns in a root, and tells the run in any other. */
void embed_decline(const struct plan *plan);

#endif
