/* What each site has allocated and holds. A site is a stack with a kind of allocator.
 *
 * Changes are sent in rounds. A round also says what each site held at the high: the point since
 * the last round at which the sum over all sites was greatest. So no peak is lost between two
 * rounds. Starts zeroed. Its user serialises access. */
#ifndef PROFPYTHON_MEMORY_SITE_ACCOUNT_H
#define PROFPYTHON_MEMORY_SITE_ACCOUNT_H

#include "runtime/stream/outbox.h"

struct site_figures {
  uint64_t allocated_bytes;
  uint64_t held_bytes;
  /* What the site held at the high numbered `high_serial`. It is noted only when the site next
   * changes, so a new high costs no copying. */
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
  /* When the sum last changed, and the sum then. To spare the clock, small changes are not
   * timed. */
  uint64_t changed_us;
  uint64_t timed_bytes;
  bool is_final; /* The interpreter has begun to tear down, and the figures stay as they are. */
  uint32_t first_changed;                      /* The head of the list of changed sites, or 0. */
  struct site_figures sites[RECORD_MAX_SITES]; /* Site 0 is none. */
};

void site_account_hold(struct site_account *account, uint32_t site, uint64_t bytes,
                       uint64_t allocated_bytes);
void site_account_release(struct site_account *account, uint32_t site, uint64_t bytes);

void site_account_finish(struct site_account *account);

/* True if all changes have been sent. */
bool site_account_send(struct site_account *account, struct outbox *outbox);

#endif
