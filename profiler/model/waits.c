#include "profiler/model/waits.h"

#include <stdlib.h>

size_t wait_list_find(const struct wait_list *waits, uint32_t thread, uint64_t unix_us) {
  size_t low = 0;
  size_t high = waits->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    const struct profile_wait *wait = &waits->items[middle];
    if (wait->thread < thread || (wait->thread == thread && wait->start_unix_us < unix_us)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

const struct profile_wait *wait_list_at(const struct wait_list *waits, uint32_t thread,
                                        uint64_t unix_us) {
  size_t after = wait_list_find(waits, thread, unix_us + 1);
  const struct profile_wait *wait = after > 0 ? &waits->items[after - 1] : NULL;
  return wait != NULL && wait->thread == thread && wait->end_unix_us >= unix_us ? wait : NULL;
}

void wait_list_free(struct wait_list *waits) {
  for (size_t i = 0; i < waits->count; i++) {
    free(waits->items[i].blockers);
  }
  free(waits->items);
  *waits = (struct wait_list){0};
}
