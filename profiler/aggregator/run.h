/* The life of a run: serves its processes and their requests until the last of them has ended. */
#ifndef PROFPYTHON_AGGREGATOR_RUN_H
#define PROFPYTHON_AGGREGATOR_RUN_H

#include "profiler/aggregator/setup.h"

/* Returns when the run has ended and every reply is sent. False if it could not begin. */
bool run_serve(const struct setup *setup);

#endif
