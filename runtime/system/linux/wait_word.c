#include "runtime/system/wait_word.h"

#include <limits.h>
#include <linux/futex.h>

#include "profiler/system/linux/kernel.h"

void wait_word_wait(atomic_uint *word, unsigned value, uint64_t deadline_us) {
  struct timespec deadline = kernel_timespec(deadline_us);
  kernel_call(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value,
              deadline_us == WAIT_FOREVER ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
}

void wait_word_wake_all(atomic_uint *word) {
  kernel_call(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}
