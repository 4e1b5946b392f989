/* Stands in for the aggregator's event loop. It hands the simulated machine's connections to real
 * sessions, in the orders in which the real server may, and writes a real profile. */
#ifndef PROFPYTHON_TESTS_PROCESSES_SIMULATED_SERVER_H
#define PROFPYTHON_TESTS_PROCESSES_SIMULATED_SERVER_H

#include "profiler/model/profile.h"

/* Serves the machine's run to its end, and reads the profile. Returns the time of that end. */
uint64_t simulated_server_run(struct profile *profile);

#endif
