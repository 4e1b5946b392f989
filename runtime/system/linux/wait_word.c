#include "runtime/system/wait_word.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "profiler/system/clock.h"

void wait_word_wait(atomic_uint *word, unsigned value, uint64_t deadline_us) {
  struct timespec deadline = {.tv_sec = (time_t)(deadline_us / US_PER_S),
                              .tv_nsec = (long)(deadline_us % US_PER_S * NS_PER_US)};
  syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value,
          deadline_us == WAIT_FOREVER ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
}

void wait_word_wake_all(atomic_uint *word) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}
