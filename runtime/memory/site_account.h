/* What each site has allocated and holds. A site is a stack with a kind of allocator.
 *
 * Changes are sent in rounds. Each also says what the sites held when their sum was at its highest
 * since the round before, so no peak falls between two. Starts zeroed. Its user serialises access.
 */
#ifndef PROFPYTHON_MEMORY_SITE_ACCOUNT_H
#define PROFPYTHON_MEMORY_SITE_ACCOUNT_H

#include "runtime/stream/outbox.h"

struct site_figures {
  uint64_t allocated_bytes;
  uint64_t held_bytes;
  /* What it held at the high, if it has changed since. So a new high costs no copying. */
  uint64_t high_bytes;
  uint64_t high_serial;
  uint32_t next_changed;
  bool is_changed;
};

struct site_account {
  uint64_t held_bytes; /* Over all sites. */
  uint64_t high_bytes;
  uint64_t high_serial;
  uint64_t high_us;
  /* The clock is read only when the sum has moved notably. */
  uint64_t changed_us;
  uint64_t timed_bytes;
  bool is_final; /* The interpreter has begun to tear down, and the figures stay as they are. */
  uint32_t first_changed;                      /* Or 0. */
  struct site_figures sites[RECORD_MAX_SITES]; /* Site 0 is none. */
};

void site_account_hold(struct site_account *account, uint32_t site, uint64_t bytes,
                       uint64_t allocated_bytes);
void site_account_release(struct site_account *account, uint32_t site, uint64_t bytes);

void site_account_finish(struct site_account *account);

/* True if nothing is left. */
bool site_account_send(struct site_account *account, struct outbox *outbox);

#endif
