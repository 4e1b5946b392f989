#include "runtime/python/layout.h"

#include "runtime/python/layout_table.h"

struct python_layout python_layout;

static size_t larger(size_t a, size_t b) {
  return a > b ? a : b;
}

static void apply(struct python_layout *layout, const struct layout_row *row, size_t number,
                  const void *published) {
  if (row->kind == LAYOUT_ROW_OPCODE) {
    layout->opcodes[number] = (uint8_t)row->subject;
    return;
  }
  size_t *member = (size_t *)((char *)layout + row->subject);
  if (row->kind == LAYOUT_ROW_VALUE) {
    *member += number;
  } else if (published != NULL) {
    *member += layout_word(published, number);
  }
}

/* Whether every member of one of the layout's groups is an offset inside a head's buffer. */
static bool fits_head(const void *group, size_t size) {
  for (size_t offset = 0; offset < size; offset += sizeof(size_t)) {
    if (layout_word(group, offset) > LAYOUT_HEAD_BYTES - sizeof(uintptr_t)) {
      return false;
    }
  }
  return true;
}

bool layout_load(struct python_layout *layout, unsigned minor, bool is_free_threaded,
                 const void *published) {
  size_t column = 0;
  while (layout_columns[column].minor != minor ||
         layout_columns[column].is_free_threaded != is_free_threaded) {
    if (layout_columns[column++].minor == 0) {
      return false;
    }
  }
  *layout = (struct python_layout){.is_free_threaded = is_free_threaded};
  for (const struct layout_row *row = layout_rows; row->kind != LAYOUT_ROW_END; row++) {
    if (row->numbers[column] != 0) {
      apply(layout, row, (size_t)row->numbers[column], published);
    }
  }
  size_t last =
      larger(layout->thread.id, larger(layout->thread.chunk_limit, layout->thread.executor));
  layout->thread.size = last + sizeof(uintptr_t);
  return fits_head(&layout->thread, sizeof(layout->thread)) &&
         fits_head(&layout->frame, sizeof(layout->frame)) &&
         fits_head(&layout->code, sizeof(layout->code));
}
