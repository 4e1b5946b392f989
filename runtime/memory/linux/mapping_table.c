#include "runtime/memory/linux/mapping_table.h"

#include <sys/mman.h>
#include <unistd.h>

#include "runtime/accounting/amounts.h"
#include "runtime/system/linux/sandbox.h"

/* A larger mapping only reserves addresses, as for a sanitizer's shadow memory or a JavaScript
 * engine's sandbox. Measuring it would take too long. */
#define MAX_MAPPING_BYTES (UINT64_C(256) << 30)

enum {
  LEAST_PIECE_BYTES = 1024 * 1024,
  PIECES_PER_DOUBLING = 8 * 1024,
  /* A piece passes to a site that adds so many times what it held. */
  TAKEOVER_FACTOR = 4,
};

static uintptr_t page_bytes(void) {
  return (uintptr_t)getpagesize();
}

static uintptr_t round_down(uintptr_t address, uintptr_t unit) {
  return address - address % unit;
}

static uintptr_t next_boundary(uintptr_t address, uintptr_t unit) {
  return round_down(address, unit) + unit;
}

static uint64_t unclaimed_bytes(const struct mapping_piece *piece) {
  return piece->resident_bytes - piece->inherited_bytes - piece->held_bytes;
}

/* The position of the first piece that ends after `address`. */
static size_t position_of(const struct mapping_table *table, uintptr_t address) {
  size_t low = 0;
  size_t high = table->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (table->pieces[middle].range.end <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static bool starts_before(const struct mapping_table *table, size_t position, uintptr_t end) {
  return position < table->count && table->pieces[position].range.start < end;
}

/* Moves the pieces from position `from` on to position `to`. */
static void move_rest(struct mapping_table *table, size_t from, size_t to) {
  if (from != to) {
    memmove(table->pieces + to, table->pieces + from,
            (table->count - from) * sizeof(table->pieces[0]));
    table->count = table->count - from + to;
  }
}

/* The flags of as many pages from `start` on as the window has, and at least one. */
static const unsigned char *read_flags(struct mapping_table *table, uintptr_t start, uintptr_t end,
                                       size_t *count) {
  uintptr_t page = page_bytes();
  struct address_range *known = &table->window_range;
  if (start < known->start || start >= known->end) {
    *known = (struct address_range){start, smaller(end, start + MAPPING_TABLE_WINDOW_PAGES * page)};
    if (!sandbox_allows(SANDBOX_MINCORE)) {
      memset(table->window, 1, sizeof(table->window)); /* A plain mapping then counts in full. */
    } else if (mincore((void *)start, known->end - start, table->window) != 0) {
      /* The range was unmapped in a way that no hook saw. */
      memset(table->window, 0, sizeof(table->window));
    }
  }
  *count = (smaller(end, known->end) - start + page - 1) / page;
  return table->window + (start - known->start) / page;
}

static uint64_t count_resident(struct mapping_table *table, uintptr_t start, uintptr_t end) {
  uint64_t page_count = 0;
  for (size_t count; start < end; start += count * page_bytes()) {
    const unsigned char *flags = read_flags(table, start, end, &count);
    for (size_t i = 0; i < count; i++) {
      page_count += flags[i] & 1U;
    }
  }
  return page_count * page_bytes();
}

/* The address of the first resident page, or 0. */
static uintptr_t find_resident(struct mapping_table *table, uintptr_t start, uintptr_t end) {
  for (size_t count; start < end; start += count * page_bytes()) {
    const unsigned char *flags = read_flags(table, start, end, &count);
    const unsigned char *found = memchr(flags, 1, count);
    if (found != NULL) {
      return start + (uintptr_t)(found - flags) * page_bytes();
    }
  }
  return 0;
}

/* Does nothing if the table is full, or if no piece reaches across the address. */
static void split(struct mapping_table *table, uintptr_t address) {
  size_t position = position_of(table, address);
  if (!starts_before(table, position, address) || table->count == MAPPING_TABLE_CAPACITY) {
    return;
  }
  table->is_changing = true;
  move_rest(table, position, position + 1);
  struct mapping_piece *left = &table->pieces[position];
  struct mapping_piece *right = left + 1;
  left->range.end = address;
  right->range.start = address;
  table->is_changing = false;
  if (left->resident_bytes > 0) {
    table->window_range.end = 0;
    uint64_t bytes =
        smaller(left->resident_bytes, count_resident(table, left->range.start, address));
    left->resident_bytes = bytes;
    left->inherited_bytes = smaller(left->inherited_bytes, bytes);
    left->held_bytes = smaller(left->held_bytes, bytes - left->inherited_bytes);
    right->resident_bytes -= left->resident_bytes;
    right->inherited_bytes -= left->inherited_bytes;
    right->held_bytes -= left->held_bytes;
  }
}

static bool can_join(const struct mapping_piece *left, const struct mapping_piece *right) {
  return left->resident_bytes == 0 && right->resident_bytes == 0 &&
         left->range.end == right->range.start && left->owner.allocator == right->owner.allocator &&
         (left->owner.allocator != 0 || left->owner.site == right->owner.site);
}

/* Joins the empty pieces in and next to the range, so that few calls measure them all. */
static void join_empty(struct mapping_table *table, struct address_range range) {
  size_t last = position_of(table, range.start);
  last -= last > 0;
  size_t next = last + 1;
  if (next >= table->count) {
    return;
  }
  table->is_changing = true;
  for (; next < table->count && table->pieces[next].range.start <= range.end; next++) {
    if (can_join(&table->pieces[last], &table->pieces[next])) {
      table->pieces[last].range.end = table->pieces[next].range.end;
    } else {
      table->pieces[++last] = table->pieces[next];
    }
  }
  move_rest(table, next, last + 1);
  table->is_changing = false;
}

bool mapping_table_can_measure(const struct mapping_table *table) {
  uintptr_t untouched = round_down((uintptr_t)(table + 1) - 1, page_bytes());
  unsigned char flag = 1;
  return sandbox_allows(SANDBOX_MINCORE) && mincore((void *)untouched, 1, &flag) == 0 &&
         (flag & 1) == 0;
}

struct mapping_owner mapping_table_find(const struct mapping_table *table,
                                        struct address_range range) {
  size_t position = position_of(table, range.start);
  return starts_before(table, position, range.end) ? table->pieces[position].owner
                                                   : (struct mapping_owner){0};
}

void mapping_table_add(struct mapping_table *table, struct address_range range,
                       struct mapping_owner owner) {
  if (range.end - range.start > MAX_MAPPING_BYTES || table->count == MAPPING_TABLE_CAPACITY) {
    return;
  }
  size_t position = position_of(table, range.start);
  table->is_changing = true;
  move_rest(table, position, position + 1);
  table->pieces[position] = (struct mapping_piece){.range = range, .owner = owner};
  table->is_changing = false;
}

static void hold_unclaimed(struct mapping_piece *piece, struct site_account *account) {
  site_account_hold(account, piece->owner.site, unclaimed_bytes(piece), 0);
  piece->held_bytes += unclaimed_bytes(piece);
}

static void charge(struct mapping_piece *piece, uint32_t site, struct site_account *account) {
  uint64_t growth = unclaimed_bytes(piece);
  if (site != piece->owner.site && growth > piece->held_bytes * TAKEOVER_FACTOR) {
    site_account_release(account, piece->owner.site, piece->held_bytes);
    piece->held_bytes = 0;
    piece->owner.site = site;
  }
  site_account_hold(account, site, 0, growth);
  hold_unclaimed(piece, account);
}

static void set_resident(struct mapping_piece *piece, uint64_t bytes,
                         struct site_account *account) {
  piece->resident_bytes = bytes;
  piece->inherited_bytes = smaller(piece->inherited_bytes, bytes);
  uint64_t held_bytes = smaller(piece->held_bytes, bytes - piece->inherited_bytes);
  if (held_bytes < piece->held_bytes) {
    site_account_release(account, piece->owner.site, piece->held_bytes - held_bytes);
    piece->held_bytes = held_bytes;
  }
}

/* Brings the figures of the piece at `position` up to date. If it is empty, only its part in
 * `range` is searched, and it may be cut short: what is cut off becomes the next piece. */
static void measure_piece(struct mapping_table *table, size_t position, struct address_range range,
                          enum mapping_scan scan, struct site_account *account) {
  struct mapping_piece *piece = &table->pieces[position];
  if (scan != MAPPING_SCAN_ALL && piece->resident_bytes == piece->range.end - piece->range.start) {
    return;
  }
  if (piece->owner.allocator != 0 && !sandbox_allows(SANDBOX_MINCORE)) {
    return; /* The program has installed a filter since it mapped this reserve. */
  }
  if (piece->resident_bytes == 0) {
    uintptr_t unit = (uintptr_t)LEAST_PIECE_BYTES << table->count / PIECES_PER_DOUBLING;
    uintptr_t start = range.start > piece->range.start ? range.start : piece->range.start;
    uintptr_t end = scan == MAPPING_SCAN_EDGES ? next_boundary(start, unit) : range.end;
    uintptr_t found = find_resident(table, start, smaller(end, piece->range.end));
    if (found == 0) {
      return;
    }
    bool is_at_start = found < next_boundary(piece->range.start, unit);
    uintptr_t cut = is_at_start ? next_boundary(found, unit) : round_down(found, unit);
    if (cut < piece->range.end) {
      split(table, cut);
    }
    if (found >= piece->range.end) {
      return;
    }
  }
  set_resident(piece, count_resident(table, piece->range.start, piece->range.end), account);
}

void mapping_table_measure(struct mapping_table *table, struct address_range range,
                           enum mapping_scan scan, struct site_account *account) {
  table->window_range.end = 0;
  for (size_t i = position_of(table, range.start); starts_before(table, i, range.end); i++) {
    measure_piece(table, i, range, scan, account);
    struct mapping_piece *piece = &table->pieces[i];
    if (unclaimed_bytes(piece) > 0 && piece->owner.allocator == 0) {
      charge(piece, piece->owner.site, account);
    }
    table->has_unclaimed |= unclaimed_bytes(piece) > 0;
  }
  if (scan == MAPPING_SCAN_ALL) {
    join_empty(table, range);
  }
}

void mapping_table_claim(struct mapping_table *table, struct address_range range,
                         mapping_claimant *claimant, void *context, struct site_account *account) {
  if (!table->has_unclaimed) {
    return;
  }
  table->has_unclaimed = range.start > 0 || range.end < UINTPTR_MAX;
  struct mapping_owner latest = {0};
  for (size_t i = position_of(table, range.start); starts_before(table, i, range.end); i++) {
    struct mapping_piece *piece = &table->pieces[i];
    if (unclaimed_bytes(piece) == 0) {
      continue;
    }
    if (piece->owner.allocator != latest.allocator) {
      latest.allocator = piece->owner.allocator;
      latest.site = claimant(latest.allocator, context);
    }
    if (latest.site != 0) {
      charge(piece, latest.site, account);
    } else {
      table->has_unclaimed = true;
    }
  }
}

void mapping_table_restore(struct mapping_table *table, struct address_range range,
                           struct mapping_owner owner, struct site_account *account) {
  mapping_table_add(table, range, owner);
  table->window_range.end = 0;
  for (size_t i = position_of(table, range.start); starts_before(table, i, range.end); i++) {
    measure_piece(table, i, range, MAPPING_SCAN_ALL, account);
    hold_unclaimed(&table->pieces[i], account);
  }
}

void mapping_table_remove(struct mapping_table *table, struct address_range range,
                          struct site_account *account) {
  split(table, range.start);
  split(table, range.end);
  size_t first = position_of(table, range.start);
  size_t end = first;
  for (; starts_before(table, end, range.end); end++) {
    set_resident(&table->pieces[end], 0, account);
  }
  table->is_changing = true;
  move_rest(table, end, first);
  table->is_changing = false;
}

void mapping_table_inherit(struct mapping_table *table) {
  size_t count = table->is_changing ? 0 : table->count;
  table->is_changing = false;
  table->has_unclaimed = false;
  table->count = 0;
  for (size_t i = 0; i < count; i++) {
    struct mapping_piece piece = {.range = table->pieces[i].range, .owner = table->pieces[i].owner};
    piece.owner.site = RECORD_SITE_UNKNOWN_NATIVE;
    if (piece.owner.allocator != 0) {
      table->pieces[table->count++] = piece;
    }
  }
  table->window_range.end = 0;
  for (size_t i = 0; i < table->count; i++) {
    /* Nothing is held, so nothing is released to an account. */
    measure_piece(table, i, ADDRESS_RANGE_ALL, MAPPING_SCAN_ALL, NULL);
    table->pieces[i].inherited_bytes = table->pieces[i].resident_bytes;
  }
}
