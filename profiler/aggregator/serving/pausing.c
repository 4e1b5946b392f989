#include "profiler/aggregator/serving/pausing.h"

#include "profiler/system/clock.h"
#include "profiler/system/spool.h"

enum {
  /* A process that is stopped, or has just been killed, never answers. */
  WAKING_TIMEOUT_US = 250 * US_PER_MS,
  WAKING_POLL_US = 50,
};

void pausing_tell(const struct pausing *pausing, const struct client *client) {
  struct spool *spool = client->connection.spool;
  if (spool == NULL) {
    return;
  }
  spool->pause = pausing->is_paused ? pausing->count : 0;
  if (!pausing->is_paused && spool->is_resting) {
    spool_wake(spool);
  }
}

static bool is_resting(const struct client *client) {
  return client->state == CLIENT_RECORDING && client->connection.spool != NULL &&
         client->connection.spool->is_resting;
}

void pausing_set(struct pausing *pausing, const struct client *first, bool is_paused,
                 uint64_t time_us) {
  if (!is_paused && time_us > pausing->resumed_us) {
    pausing->resumed_us = time_us;
  }
  if (is_paused == pausing->is_paused || (is_paused && time_us < pausing->resumed_us)) {
    return;
  }
  pausing->is_paused = is_paused;
  pausing->count += is_paused;
  for (const struct client *client = first; client != NULL; client = client->next) {
    pausing_tell(pausing, client);
  }
  uint64_t deadline_us = clock_monotonic_us() + WAKING_TIMEOUT_US;
  for (const struct client *client = first; client != NULL && !is_paused; client = client->next) {
    while (is_resting(client) && clock_monotonic_us() < deadline_us) {
      clock_sleep_us(WAKING_POLL_US);
    }
    /* So that it holds up only one resume. */
    if (is_resting(client)) {
      client->connection.spool->is_resting = false;
    }
  }
}
