#include "runtime/memory/linux/mapping_table.h"

#include <sys/mman.h>
#include <unistd.h>

/* A larger mapping only reserves addresses, as for a sanitizer's shadow memory or a JavaScript
 * engine's sandbox. Measuring it would take too long. */
#define MAX_MAPPING_BYTES (UINT64_C(256) << 30)

enum {
  LEAST_PIECE_BYTES = 1024 * 1024,
  MOST_PIECES_PER_MAPPING = 2048,
};

static uintptr_t page_bytes(void) {
  return (uintptr_t)sysconf(_SC_PAGESIZE);
}

static uintptr_t round_up(uintptr_t size) {
  return (size + page_bytes() - 1) / page_bytes() * page_bytes();
}

/* The position of the first piece that ends after `address`. */
static size_t position_of(const struct mapping_table *table, uintptr_t address) {
  size_t low = 0;
  size_t high = table->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (table->pieces[middle].end <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static bool open_gap(struct mapping_table *table, size_t position, size_t count) {
  if (table->count + count > MAPPING_TABLE_CAPACITY) {
    return false;
  }
  memmove(table->pieces + position + count, table->pieces + position,
          (table->count - position) * sizeof(table->pieces[0]));
  table->count += count;
  return true;
}

struct mapping_span mapping_table_add(struct mapping_table *table, struct mapping_piece mapping) {
  uintptr_t size = round_up(mapping.end - mapping.start);
  uintptr_t piece_bytes = round_up(size / MOST_PIECES_PER_MAPPING);
  piece_bytes = piece_bytes > LEAST_PIECE_BYTES ? piece_bytes : LEAST_PIECE_BYTES;
  size_t count = (size + piece_bytes - 1) / piece_bytes;
  size_t first = position_of(table, mapping.start);
  if (size > MAX_MAPPING_BYTES || !open_gap(table, first, count)) {
    return (struct mapping_span){0};
  }
  for (size_t i = 0; i < count; i++) {
    struct mapping_piece *piece = &table->pieces[first + i];
    *piece = mapping;
    piece->start = mapping.start + i * piece_bytes;
    piece->end = i + 1 < count ? piece->start + piece_bytes : mapping.start + size;
  }
  return (struct mapping_span){first, first + count};
}

/* The resident bytes from `start` to `end`. The kernel may be asked about everything up to `limit`
 * at once, which serves the next pieces too. */
static uint64_t resident_bytes(struct mapping_table *table, uintptr_t start, uintptr_t end,
                               uintptr_t limit) {
  uintptr_t page = page_bytes();
  uint64_t page_count = 0;
  while (start < end) {
    if (start < table->window_start || start >= table->window_end) {
      uintptr_t most = MAPPING_TABLE_WINDOW_PAGES * page;
      table->window_start = start;
      table->window_end = limit - start < most ? limit : start + most;
      if (mincore((void *)start, table->window_end - start, table->window) != 0) {
        /* The range was unmapped in a way that no hook saw. */
        memset(table->window, 0, sizeof(table->window));
      }
    }
    uintptr_t stop = end < table->window_end ? end : table->window_end;
    const unsigned char *flags = table->window + (start - table->window_start) / page;
    size_t count = (stop - start) / page;
    size_t i = 0;
    for (uint64_t word; i + sizeof(word) <= count; i += sizeof(word)) {
      const uint64_t ones = UINT64_C(0x0101010101010101);
      memcpy(&word, flags + i, sizeof(word));
      /* Sums the lowest bits of the word's eight bytes. */
      page_count += (word & ones) * ones >> 56;
    }
    for (; i < count; i++) {
      page_count += flags[i] & 1U;
    }
    start = stop;
  }
  return page_count * page;
}

static void split(struct mapping_table *table, uintptr_t address) {
  size_t position = position_of(table, address);
  if (position == table->count || table->pieces[position].start >= address ||
      !open_gap(table, position, 1)) {
    return;
  }
  struct mapping_piece *left = &table->pieces[position];
  struct mapping_piece *right = left + 1;
  table->window_end = 0;
  uint64_t bytes = left->held_bytes > 0 ? resident_bytes(table, left->start, address, address) : 0;
  left->held_bytes = bytes < left->held_bytes ? bytes : left->held_bytes;
  right->held_bytes -= left->held_bytes;
  left->end = address;
  right->start = address;
}

struct mapping_span mapping_table_find(const struct mapping_table *table, uintptr_t start,
                                       size_t size) {
  struct mapping_span span = {.first = position_of(table, start)};
  span.end = span.first;
  while (span.end < table->count && table->pieces[span.end].start < start + size) {
    span.end++;
  }
  return span;
}

struct mapping_span mapping_table_isolate(struct mapping_table *table, uintptr_t start,
                                          size_t size) {
  if (size == 0 || start % page_bytes() != 0) {
    return (struct mapping_span){0}; /* The kernel will refuse such a range. */
  }
  split(table, start);
  split(table, start + round_up(size));
  return mapping_table_find(table, start, size);
}

static bool is_full(const struct mapping_piece *piece) {
  return piece->held_bytes == piece->end - piece->start;
}

/* Where the unbroken run of pieces to be measured ends, or at least a window's worth of it. */
static uintptr_t end_of_run(const struct mapping_table *table, size_t position, size_t end,
                            bool is_growth_only) {
  const struct mapping_piece *piece = &table->pieces[position];
  uintptr_t enough = piece->end + MAPPING_TABLE_WINDOW_PAGES * page_bytes();
  while (++position < end && piece->end < enough && piece[1].start == piece->end &&
         !(is_growth_only && is_full(piece + 1))) {
    piece++;
  }
  return piece->end;
}

static void settle_guess(struct mapping_piece *piece, struct site_account *account, uint32_t site) {
  site_account_release(account, piece->site, piece->held_bytes);
  site_account_hold(account, site, piece->held_bytes, piece->held_bytes);
  piece->site = site;
  piece->is_guess = false;
}

/* The growth of a piece whose site is only a guess counts as allocated later, in settle_guess. */
static void set_held(struct mapping_piece *piece, struct site_account *account, uint64_t bytes) {
  if (bytes > piece->held_bytes) {
    uint64_t growth = bytes - piece->held_bytes;
    site_account_hold(account, piece->site, growth, piece->is_guess ? 0 : growth);
  } else if (bytes < piece->held_bytes) {
    site_account_release(account, piece->site, piece->held_bytes - bytes);
  }
  piece->held_bytes = bytes;
}

bool mapping_table_measure(struct mapping_table *table, struct mapping_span span,
                           struct site_account *account, struct mapping_toucher toucher,
                           bool is_growth_only) {
  bool has_reserve_grown = false;
  table->window_end = 0;
  for (size_t i = span.first; i < span.end; i++) {
    struct mapping_piece *piece = &table->pieces[i];
    if (piece->is_guess && !toucher.is_guess) {
      settle_guess(piece, account, toucher.site);
      has_reserve_grown = true;
    }
    if (is_growth_only && is_full(piece)) {
      continue;
    }
    uintptr_t limit = piece->end > table->window_end
                          ? end_of_run(table, i, span.end, is_growth_only)
                          : table->window_end;
    uint64_t bytes = resident_bytes(table, piece->start, piece->end, limit);
    if (piece->is_reserve && bytes > 0 && piece->held_bytes == 0) {
      piece->site = toucher.site;
      piece->is_guess = toucher.is_guess;
    }
    has_reserve_grown |= piece->is_reserve && bytes > piece->held_bytes;
    set_held(piece, account, bytes);
  }
  return has_reserve_grown;
}

void mapping_table_restore(struct mapping_table *table, struct mapping_span span,
                           struct site_account *account) {
  table->window_end = 0;
  for (size_t i = span.first; i < span.end; i++) {
    struct mapping_piece *piece = &table->pieces[i];
    uintptr_t limit = table->pieces[span.end - 1].end;
    piece->held_bytes = resident_bytes(table, piece->start, piece->end, limit);
    site_account_hold(account, piece->site, piece->held_bytes, 0);
  }
}

void mapping_table_remove(struct mapping_table *table, struct mapping_span span,
                          struct site_account *account) {
  if (span.first == span.end) {
    return;
  }
  for (size_t i = span.first; i < span.end; i++) {
    set_held(&table->pieces[i], account, 0);
  }
  memmove(table->pieces + span.first, table->pieces + span.end,
          (table->count - span.end) * sizeof(table->pieces[0]));
  table->count -= span.end - span.first;
}
