#include "runtime/memory/site_account.h"

#include "profiler/system/clock.h"

enum {
  NOTABLE_BYTES = 1024 * 1024,
  /* Few, since the program's own threads send records too, perhaps on small stacks. */
  SITES_PER_RECORD = 32,
};

static struct site_figures *open_site(struct site_account *account, uint32_t site) {
  struct site_figures *figures = &account->sites[site];
  if (figures->high_serial != account->high_serial) {
    figures->high_serial = account->high_serial;
    figures->high_bytes = figures->held_bytes;
  }
  if (account->first_changed == 0) {
    account->changed_us = clock_monotonic_us();
  }
  if (!figures->is_changed) {
    figures->is_changed = true;
    figures->next_changed = account->first_changed;
    account->first_changed = site;
  }
  return figures;
}

static void set_sum(struct site_account *account, uint64_t bytes) {
  account->held_bytes = bytes;
  if (bytes >= account->timed_bytes + NOTABLE_BYTES ||
      bytes + NOTABLE_BYTES <= account->timed_bytes) {
    account->timed_bytes = bytes;
    account->changed_us = clock_monotonic_us();
  }
  if (bytes > account->high_bytes) {
    account->high_bytes = bytes;
    account->high_us = account->changed_us;
    account->high_serial++;
  }
}

void site_account_hold(struct site_account *account, uint32_t site, uint64_t bytes,
                       uint64_t allocated_bytes) {
  struct site_figures *figures = open_site(account, site);
  figures->allocated_bytes += allocated_bytes;
  figures->held_bytes += bytes;
  set_sum(account, account->held_bytes + bytes);
}

void site_account_release(struct site_account *account, uint32_t site, uint64_t bytes) {
  open_site(account, site)->held_bytes -= bytes;
  set_sum(account, account->held_bytes - bytes);
}

void site_account_finish(struct site_account *account) {
  /* Marks a site as changed, so that one more round is sent, with `is_final`. */
  (void)open_site(account, RECORD_SITE_UNKNOWN);
  account->changed_us = clock_monotonic_us();
  account->is_final = true;
}

static bool send_some(struct site_account *account, struct outbox *outbox) {
  uint64_t values[SITES_PER_RECORD * RECORD_HEAP_WIDTH];
  size_t count = 0;
  uint32_t next = account->first_changed;
  for (; next != 0 && count < sizeof(values) / sizeof(values[0]);
       next = account->sites[next].next_changed) {
    const struct site_figures *figures = &account->sites[next];
    bool has_left_high = figures->high_serial == account->high_serial;
    values[count++] = next;
    values[count++] = figures->allocated_bytes;
    values[count++] = has_left_high ? figures->high_bytes : figures->held_bytes;
    values[count++] = figures->held_bytes;
  }
  struct record record = {.type = RECORD_HEAP,
                          .heap = {.high_us = account->high_us,
                                   .time_us = account->changed_us,
                                   .has_more = next != 0,
                                   .is_final = account->is_final,
                                   .values = {values, count}}};
  if (!outbox_add(outbox, &record)) {
    return false;
  }
  for (size_t i = 0; i < count; i += RECORD_HEAP_WIDTH) {
    account->sites[values[i]].is_changed = false;
  }
  account->first_changed = next;
  return true;
}

bool site_account_send(struct site_account *account, struct outbox *outbox) {
  while (account->first_changed != 0) {
    if (!send_some(account, outbox)) {
      return false;
    }
  }
  account->high_bytes = account->held_bytes;
  account->high_us = account->changed_us;
  account->high_serial++;
  return true;
}
