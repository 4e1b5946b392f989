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
  uint64_t rested_ms;
};

/* Whether to rest now. `process_count` is of all the processes that the run has had.
 *
 * `now_ms` is the loop's time, and each turn of the loop gets one rest. Before 1.45, libuv stays in
 * its turn while connections come, so rests without that limit could keep all timers from running.
 */
bool fork_storm_take_rest(struct fork_storm *storm, uint64_t now_ms, uint32_t process_count);

#endif
