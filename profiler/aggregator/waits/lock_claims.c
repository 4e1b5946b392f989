#include "profiler/aggregator/waits/lock_claims.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

enum {
  MAX_CLAIMS = 16 * 1024
};

/* One that has ended may have released the lock after it was last read. */
static bool is_living(const struct process_table *processes, const struct lock_claim *claim) {
  const struct tracked_process *process = process_table_find(processes, claim->pid, UINT64_MAX - 1);
  const struct timeline *timeline =
      process != NULL && process->ended_us == 0 && !process->program.has_ended
          ? program_find_thread(&process->program, claim->slot)
          : NULL;
  return timeline != NULL && timeline->id == claim->thread;
}

void lock_claims_set(struct lock_claims *claims, const struct process_table *processes,
                     struct lock_claim holder, struct record_numbers keys) {
  size_t count = 0;
  for (size_t i = 0; i < claims->count; i++) {
    if (claims->items[i].thread != holder.thread && is_living(processes, &claims->items[i])) {
      claims->items[count++] = claims->items[i];
    }
  }
  claims->count = count;
  if (keys.count == 0 || count + keys.count > MAX_CLAIMS ||
      !array_reserve(&claims->items, &claims->capacity, count + keys.count, sizeof(holder))) {
    return;
  }
  for (size_t i = 0; i < keys.count; i++) {
    holder.key = keys.values[i];
    claims->items[claims->count++] = holder;
  }
}

void lock_claims_answer(const struct lock_claims *claims, const struct process_table *processes,
                        uint64_t key, struct wait_answer *answer) {
  size_t count = 0;
  *answer = (struct wait_answer){.kind = TARGET_LOCK};
  for (size_t i = 0; i < claims->count; i++) {
    const struct lock_claim *claim = &claims->items[i];
    if (claim->key == key && claim->tid != answer->tid && is_living(processes, claim)) {
      answer->pids[0] = claim->pid;
      answer->tid = claim->tid;
      count++;
    }
  }
  answer->is_complete = count == 1;
  answer->pid_count = count == 1 ? 1 : 0;
}

void lock_claims_free(struct lock_claims *claims) {
  free(claims->items);
  *claims = (struct lock_claims){0};
}
