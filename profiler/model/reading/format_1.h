/* Upgrades the records of a format 1 profile as they are read, so that the loaders know only the
 * present format. Private to the reader. A zeroed upgrader is a fresh one. */
#ifndef PROFPYTHON_MODEL_READING_FORMAT_1_H
#define PROFPYTHON_MODEL_READING_FORMAT_1_H

#include <stdbool.h>

#include "profiler/format/record.h"

struct format_1_upgrader {
  uint64_t stack_count;
};

/* What one record of format 1 stands for. */
struct upgraded_records {
  size_t count;
  struct record records[2];
};

/* `record` is what the decoder made of `encoded`. False if the record is malformed. */
bool format_1_upgrade(struct format_1_upgrader *upgrader, struct record_bytes encoded,
                      const struct record *record, struct upgraded_records *upgraded);

#endif
