#include "profiler/report/export/tally.h"

#include <stdlib.h>
#include <string.h>

#include "profiler/containers/array.h"

uint64_t *tally_find(struct tally *tally, struct tally_key key) {
  size_t row_size = tally->width * sizeof(*tally->amounts);
  uint32_t known_count = tally->keys.count;
  if (!array_reserve(&tally->amounts, &tally->capacity, (size_t)known_count + 1, row_size)) {
    return NULL;
  }
  uint32_t row = intern_table_add(&tally->keys, &key, sizeof(key));
  if (row > known_count) {
    memset(tally_amounts_at(tally, row), 0, row_size);
  }
  return row != 0 ? tally_amounts_at(tally, row) : NULL;
}

struct tally_key tally_key_at(const struct tally *tally, uint32_t row) {
  return *(const struct tally_key *)intern_table_key(&tally->keys, row, NULL);
}

uint64_t *tally_amounts_at(const struct tally *tally, uint32_t row) {
  return tally->amounts + (size_t)(row - 1) * tally->width;
}

void tally_free(struct tally *tally) {
  intern_table_free(&tally->keys);
  free(tally->amounts);
  *tally = (struct tally){.width = tally->width};
}
