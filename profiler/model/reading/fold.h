/* What one round of folding.h keeps, for the loaders to apply to their own arrays. Private to the
 * reader. The profile has one run, so the loaders' numbers of threads and processes are the model's
 * ids. What is kept stays in its order. */
#ifndef PROFPYTHON_MODEL_READING_FOLD_H
#define PROFPYTHON_MODEL_READING_FOLD_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
  /* Tasks and handovers give their labels to what follows them, so they stay this much longer. */
  FOLD_MARGIN_US = 10 * 1000 * 1000
};

struct fold {
  uint64_t before_unix_us; /* Nothing that ended later is folded. */
  /* These are by old id, and give the new one. */
  uint32_t *threads;   /* 0 if it is dropped. */
  uint32_t *processes; /* 0 if it is merged into another. */
  uint32_t *heirs;     /* The process that has its totals afterwards: itself, or that other. */
};

/* Moves each item of an array that is by id, less 1, to its new id. Returns how many are left. */
static inline size_t fold_array(void *items, size_t count, size_t item_size,
                                const uint32_t *new_ids) {
  size_t kept_count = 0;
  for (size_t i = 0; i < count; i++) {
    if (new_ids[i + 1] != 0) {
      memmove((char *)items + kept_count++ * item_size, (char *)items + i * item_size, item_size);
    }
  }
  return kept_count;
}

#endif
