/* What libFuzzer calls, and how a fuzzer reports a broken promise. */
#ifndef PROFPYTHON_TESTS_FUZZER_H
#define PROFPYTHON_TESTS_FUZZER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool condition) {
  if (!condition) {
    abort();
  }
}

#endif
