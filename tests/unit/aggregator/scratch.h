/* A folder of one test's own, with a catalog that writes a profile into it. */
#ifndef PROFPYTHON_TESTS_AGGREGATOR_SCRATCH_H
#define PROFPYTHON_TESTS_AGGREGATOR_SCRATCH_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "profiler/aggregator/recording/catalog.h"
#include "profiler/format/record_decoder.h"

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, scratch_open, scratch_close)

enum {
  SCRATCH_PATH_SIZE = 1024,
  SCRATCH_RUN_AGE_US = 10000000,
};

struct scratch {
  char *folder;
  char path[SCRATCH_PATH_SIZE];
  struct profile_writer writer;
  struct catalog catalog;
  char *profile;
  size_t profile_size;
  struct decoded_record decoded;
};

int scratch_open(void **state);
int scratch_close(void **state);

/* These two return a path in the folder, which holds until the next call of either. */
const char *scratch_path(struct scratch *scratch, const char *name);
const char *scratch_write(struct scratch *scratch, const char *name, const char *text);

/* These two write the profile out and read it back. A record holds until the next call. `number`
 * counts from 1. */
size_t scratch_count(struct scratch *scratch, enum record_type type);
const struct record *scratch_record(struct scratch *scratch, enum record_type type, size_t number);

void assert_bytes_equal(struct record_bytes bytes, const char *text);

#endif
