/* Tells when processes come so fast that waking for each one's start and end would cost more than
 * recording it. Zeroed, there is no storm. */
#ifndef PROFPYTHON_AGGREGATOR_SERVING_FORK_STORM_H
#define PROFPYTHON_AGGREGATOR_SERVING_FORK_STORM_H

#include <stdbool.h>
#include <stdint.h>

enum {
  FORK_STORM_REST_MS = 10 /* How long the server lets connections gather. */
};

struct fork_storm {
  uint64_t since_ms; /* These two are of the start of the present period. */
  uint32_t process_count;
  bool is_on; /* By the period before. */
};

/* `process_count` is of all the processes that the run has had. */
bool fork_storm_update(struct fork_storm *storm, uint64_t now_ms, uint32_t process_count);

#endif
