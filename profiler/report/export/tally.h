/* Sums of amounts, in rows that are found by a key and numbered from 1 in the order in which they
 * came. A tally starts zeroed, but for its width. */
#ifndef PROFPYTHON_REPORT_EXPORT_TALLY_H
#define PROFPYTHON_REPORT_EXPORT_TALLY_H

#include "profiler/containers/intern_table.h"

struct tally_key {
  uint32_t first;
  uint32_t second;
};

struct tally {
  size_t width; /* Of each row. */
  struct intern_table keys;
  uint64_t *amounts;
  size_t capacity;
};

/* The row's amounts, which start at 0, until the next call. NULL if memory ran out. */
uint64_t *tally_find(struct tally *tally, struct tally_key key);

struct tally_key tally_key_at(const struct tally *tally, uint32_t row);
uint64_t *tally_amounts_at(const struct tally *tally, uint32_t row);

/* Leaves it empty, and as wide as it was. */
void tally_free(struct tally *tally);

#endif
