/* The anonymous mappings of this process, sorted by address, and how much of each is resident.
 *
 * A mapping starts as one piece. Each megabyte in which a resident page is found becomes a piece of
 * its own, which one site holds. Pieces get larger as the table fills. Starts zeroed. Its user
 * serialises access. */
#ifndef PROFPYTHON_MEMORY_LINUX_MAPPING_TABLE_H
#define PROFPYTHON_MEMORY_LINUX_MAPPING_TABLE_H

#include <stdatomic.h>

#include "runtime/memory/site_account.h"

enum {
  MAPPING_TABLE_CAPACITY = 64 * 1024, /* About as many mappings as the kernel allows. */
  MAPPING_TABLE_WINDOW_PAGES = 4096,
};

struct address_range {
  uintptr_t start;
  uintptr_t end;
};

#define ADDRESS_RANGE_ALL ((struct address_range){0, UINTPTR_MAX})

struct mapping_owner {
  uint32_t site; /* 0 for none. */
  /* For a reserve, an address in the code that mapped it, and otherwise 0. A reserve is address
   * space out of which an allocator serves many lines. Its pages are held only once claimed. */
  uintptr_t allocator;
};

struct mapping_piece {
  struct address_range range;
  struct mapping_owner owner;
  uint64_t resident_bytes;  /* When it was last measured. It includes the next two. */
  uint64_t inherited_bytes; /* From the parent of a fork. */
  uint64_t held_bytes;
};

struct mapping_table {
  size_t count;
  atomic_bool is_changing; /* Pieces are being moved, so a fork must not use them. */
  bool has_unclaimed;      /* False only if no reserve has resident pages that await a claim. */
  /* The last answer of mincore. */
  struct address_range window_range;
  unsigned char window[MAPPING_TABLE_WINDOW_PAGES];
  struct mapping_piece pieces[MAPPING_TABLE_CAPACITY];
};

enum mapping_scan {
  MAPPING_SCAN_NONE,
  /* Of each empty stretch, only the start: that is where an allocator usually goes on. */
  MAPPING_SCAN_EDGES,
  MAPPING_SCAN_GROWTH, /* All but the pieces that are full. */
  MAPPING_SCAN_ALL,
};

/* The site that has touched this allocator's reserves, or 0 to leave the pages for a later claim.
 */
typedef uint32_t mapping_claimant(uintptr_t allocator, void *context);

/* False where the kernel calls every page resident, as gVisor does, or may not be asked. The table
 * must be new. */
bool mapping_table_can_measure(const struct mapping_table *table);

/* The owner of the first piece in the range. Zeroed if there is none. */
struct mapping_owner mapping_table_find(const struct mapping_table *table,
                                        struct address_range range);

/* The table must have no piece in that range yet. */
void mapping_table_add(struct mapping_table *table, struct address_range range,
                       struct mapping_owner owner);

/* The same for a range that mremap has moved: its pages are held, but not newly allocated. */
void mapping_table_restore(struct mapping_table *table, struct address_range range,
                           struct mapping_owner owner, struct site_account *account);

void mapping_table_remove(struct mapping_table *table, struct address_range range,
                          struct site_account *account);

/* Asks the kernel. Pages that have gone leave the account, and new ones outside reserves enter. */
void mapping_table_measure(struct mapping_table *table, struct address_range range,
                           enum mapping_scan scan, struct site_account *account);

/* Charges the new pages that measuring has found in reserves. */
void mapping_table_claim(struct mapping_table *table, struct address_range range,
                         mapping_claimant *claimant, void *context, struct site_account *account);

/* For a forked child, whose allocators go on using their reserves. Keeps only those, and nobody
 * holds what is resident in them now. */
void mapping_table_inherit(struct mapping_table *table);

#endif
