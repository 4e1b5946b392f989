#include "runtime/python/line_table.h"

enum {
  PAIR_WITHOUT_LINE = 0x80,

  /* Only the first byte of a location entry has the top bit set. The rest of that byte is four bits
   * of form, and three of length. */
  LOCATION_START_BIT = 0x80,
  LOCATION_FORM_SHIFT = 3,
  LOCATION_FORM_MASK = 15,
  LOCATION_LENGTH_MASK = 7,
  FORM_SAME_LINE = 10, /* Forms 11 and 12 advance by one line and by two. */
  FORM_WITHOUT_COLUMNS = 13,
  FORM_LONG = 14,

  VARINT_BITS = 6,
  VARINT_MORE_BIT = 1 << VARINT_BITS,
  VARINT_MAX_SHIFT = 30,
  CODE_UNIT_BYTES = 2,
};

static void start_pair(struct line_search *search, uint8_t byte) {
  search->end_offset += byte;
  search->is_in_delta = true;
}

static void finish_pair(struct line_search *search, uint8_t byte) {
  if (byte != PAIR_WITHOUT_LINE) {
    search->line += byte < PAIR_WITHOUT_LINE ? byte : byte - (UINT8_MAX + 1);
  }
  search->is_in_delta = false;
}

static void start_location(struct line_search *search, uint8_t byte) {
  unsigned form = byte >> LOCATION_FORM_SHIFT & LOCATION_FORM_MASK;
  search->end_offset += (size_t)((byte & LOCATION_LENGTH_MASK) + 1) * CODE_UNIT_BYTES;
  search->is_in_delta = form == FORM_WITHOUT_COLUMNS || form == FORM_LONG;
  search->delta = 0;
  search->delta_shift = 0;
  if (form > FORM_SAME_LINE && form < FORM_WITHOUT_COLUMNS) {
    search->line += form - FORM_SAME_LINE;
  }
}

/* Takes one byte of a variable-length line delta. The lowest bit of the whole number is its
 * sign. */
static void continue_delta(struct line_search *search, uint8_t byte) {
  search->delta |= (uint64_t)(byte & (VARINT_MORE_BIT - 1)) << search->delta_shift;
  search->is_in_delta = (byte & VARINT_MORE_BIT) != 0 && search->delta_shift < VARINT_MAX_SHIFT;
  search->delta_shift += VARINT_BITS;
  if (!search->is_in_delta) {
    int64_t size = (int64_t)(search->delta >> 1);
    search->line += (search->delta & 1) != 0 ? -size : size;
  }
}

static void feed_byte(struct line_search *search, uint8_t byte) {
  if (search->format == LINE_TABLE_PAIRS) {
    (search->is_in_delta ? finish_pair : start_pair)(search, byte);
  } else if (search->is_in_delta) {
    continue_delta(search, byte);
  } else if ((byte & LOCATION_START_BIT) != 0) {
    start_location(search, byte);
  }
}

bool line_search_feed(struct line_search *search, const uint8_t *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    feed_byte(search, bytes[i]);
    if (!search->is_in_delta && search->end_offset > search->wanted_offset) {
      return true;
    }
  }
  return false;
}
