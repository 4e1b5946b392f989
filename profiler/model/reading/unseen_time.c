#include "profiler/model/reading/unseen_time.h"

enum {
  MAX_ANCESTORS = 64
};

static uint64_t larger(uint64_t first, uint64_t second) {
  return first > second ? first : second;
}

/* The kernel keeps one account for all the programs of a pid, so this adds each later program's
 * figures to the first one's. */
static void join_programs(struct cpu_account *accounts, size_t process_count) {
  for (size_t number = 1; number <= process_count; number++) {
    struct cpu_account *account = &accounts[number];
    if (accounts[account->parent].is_exec) {
      account->parent = accounts[account->parent].parent;
    }
    if (account->is_exec) {
      struct cpu_account *first = &accounts[account->parent];
      first->is_orphan = first->is_orphan || account->is_orphan;
      first->is_running = account->is_running;
      first->time_us = larger(first->time_us, account->time_us);
      first->own_us += account->own_us;
      first->children_us = larger(first->children_us, account->children_us);
    }
  }
}

/* The sum that the process's time belongs in, or NULL if nobody has waited for it. That is the
 * explained time of the nearest ancestor whose figure for its children may include it. A figure
 * that may is taken to, so that no time is counted twice. Past an unknown parent, any figure may.
 */
static uint64_t *find_sum(struct cpu_account *accounts, const struct cpu_account *account,
                          uint64_t *unplaced_us) {
  const struct cpu_account *link = account;
  for (unsigned step = 1; link->parent != 0 && !link->is_orphan && !link->is_running; step++) {
    if (link->has_unknown_parent) {
      return unplaced_us;
    }
    if (accounts[link->parent].time_us >= account->time_us || step == MAX_ANCESTORS) {
      return &accounts[link->parent].explained_us;
    }
    link = &accounts[link->parent];
  }
  return NULL;
}

uint64_t unseen_time_us(struct cpu_account *accounts, size_t process_count) {
  join_programs(accounts, process_count);
  uint64_t unseen_us = 0;
  uint64_t unplaced_us = 0;
  for (size_t number = process_count; number >= 1; number--) {
    const struct cpu_account *account = &accounts[number];
    if (!account->is_exec) {
      uint64_t below_us = larger(account->children_us, account->explained_us);
      unseen_us += below_us - account->explained_us;
      uint64_t *sum_us = find_sum(accounts, account, &unplaced_us);
      if (sum_us != NULL) {
        *sum_us += account->earlier_us + account->own_us + below_us;
      }
    }
  }
  return larger(unseen_us, unplaced_us) - unplaced_us;
}
