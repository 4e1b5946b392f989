/* The anonymous mappings of this process, cut into pieces and sorted by address. Only the pages of
 * a piece that have been touched count as held. Starts zeroed. Its user serialises access. */
#ifndef PROFPYTHON_MEMORY_LINUX_MAPPING_TABLE_H
#define PROFPYTHON_MEMORY_LINUX_MAPPING_TABLE_H

#include "runtime/memory/site_account.h"

enum {
  MAPPING_TABLE_CAPACITY = 64 * 1024, /* About as many mappings as the kernel allows. */
  MAPPING_TABLE_WINDOW_PAGES = 4096,
};

struct mapping_piece {
  uintptr_t start;
  uintptr_t end;
  uint64_t held_bytes;
  uint32_t site;
  /* Part of the space that a library's allocator has reserved. It is charged to the site that
   * touches it first. */
  bool is_reserve;
  bool is_guess; /* That site is not known yet, and `site` is a guess. */
};

/* The site to which newly touched pieces of reserves are charged. */
struct mapping_toucher {
  uint32_t site;
  bool is_guess;
};

struct mapping_table {
  size_t count;
  /* The last answer of mincore, which serves neighbouring pieces too. */
  uintptr_t window_start;
  uintptr_t window_end;
  unsigned char window[MAPPING_TABLE_WINDOW_PAGES];
  struct mapping_piece pieces[MAPPING_TABLE_CAPACITY];
};

/* The pieces at the positions from `first` up to `end`. */
struct mapping_span {
  size_t first;
  size_t end;
};

/* The table must have no piece in that range yet. */
struct mapping_span mapping_table_add(struct mapping_table *table, struct mapping_piece mapping);

/* Both give the pieces that overlap the range. mapping_table_isolate first splits those that reach
 * out of it. */
struct mapping_span mapping_table_find(const struct mapping_table *table, uintptr_t start,
                                       size_t size);
struct mapping_span mapping_table_isolate(struct mapping_table *table, uintptr_t start,
                                          size_t size);

/* Brings the account up to date. With `is_growth_only` it skips the pieces that are full. Returns
 * whether some reserve has grown. */
bool mapping_table_measure(struct mapping_table *table, struct mapping_span span,
                           struct site_account *account, struct mapping_toucher toucher,
                           bool is_growth_only);

/* For pieces that mremap has moved: their resident pages count as held, but not as newly
 * allocated. */
void mapping_table_restore(struct mapping_table *table, struct mapping_span span,
                           struct site_account *account);

void mapping_table_remove(struct mapping_table *table, struct mapping_span span,
                          struct site_account *account);

#endif
