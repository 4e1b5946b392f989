/* The anonymous mappings of this process, in pieces sorted by address. Of each only the pages that
 * have been touched count as held. Starts zeroed. Its user serialises access. */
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
  bool is_reserve; /* Of some library's allocator. It belongs to who touches it first. */
  bool is_guess;   /* Who that was is not known yet. */
};

/* To whom the newly touched pieces of reserves go. */
struct mapping_toucher {
  uint32_t site;
  bool is_guess;
};

struct mapping_table {
  size_t count;
  /* The kernel's last answer, which serves neighbouring pieces. */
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

/* Nothing may be there yet. */
struct mapping_span mapping_table_add(struct mapping_table *table, struct mapping_piece mapping);

/* The pieces that overlap the range. The second splits those that reach out of it. */
struct mapping_span mapping_table_find(const struct mapping_table *table, uintptr_t start,
                                       size_t size);
struct mapping_span mapping_table_isolate(struct mapping_table *table, uintptr_t start,
                                          size_t size);

/* Brings the account up to date. With `is_growth_only` it skips the pieces that are full. Returns
 * whether some reserve has grown. */
bool mapping_table_measure(struct mapping_table *table, struct mapping_span span,
                           struct site_account *account, struct mapping_toucher toucher,
                           bool is_growth_only);

/* For pieces that have only moved: what is there is held, but not newly allocated. */
void mapping_table_restore(struct mapping_table *table, struct mapping_span span,
                           struct site_account *account);

void mapping_table_remove(struct mapping_table *table, struct mapping_span span,
                          struct site_account *account);

#endif
