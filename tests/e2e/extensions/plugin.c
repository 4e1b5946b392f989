/* A library for `unruly` to load. It is built without the tables that an unwinder follows. */
#include <stddef.h>

enum {
  SCRATCH_BYTES = 40000,
  STEPS = 200000,
};

unsigned WORK_NAME(void) {
  volatile unsigned char scratch[SCRATCH_BYTES];
  unsigned total = 0;
  for (size_t i = 0; i < STEPS; i++) {
    scratch[i % 2] = (unsigned char)total;
    total += scratch[i % 2] + 1U;
  }
  return total;
}
