/* cmocka with the headers that it needs first, and numbers that are the same in every run. */
#ifndef PROFPYTHON_TESTS_TESTING_H
#define PROFPYTHON_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "profiler/format/hash.h"

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))

static inline uint64_t random_next(uint64_t *seed) {
  return hash_add(0, ++*seed);
}

#endif
