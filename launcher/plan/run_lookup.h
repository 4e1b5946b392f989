/* Finds the run that this process was started in. */
#ifndef PROFPYTHON_LAUNCHER_RUN_LOOKUP_H
#define PROFPYTHON_LAUNCHER_RUN_LOOKUP_H

#include "launcher/plan/ticket.h"

/* Takes the ticket from the environment. Where a parent has emptied that, tries the address that
 * each ancestor would have as a root. */
bool run_lookup(struct ticket *ticket);

/* Whether this process is the run's root, having come here by exec. */
bool run_lookup_is_root(const struct ticket *ticket);

#endif
