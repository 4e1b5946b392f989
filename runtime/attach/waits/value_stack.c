#include "runtime/attach/waits/value_stack.h"

#include "runtime/accounting/amounts.h"
#include "runtime/python/code_reader.h"
#include "runtime/python/frame_reader.h"

enum {
  MAX_TABLE_BYTES = 16 * 1024,
  MAX_BLOCKS = 20, /* CO_MAXBLOCKS of 3.10. */
  /* A number of the exception table has six bits in each byte, the highest first. */
  NUMBER_BITS = 6,
  NUMBER_GOES_ON = 1 << NUMBER_BITS,
};

/* PyTryBlock of 3.10. */
struct try_block {
  int32_t kind;
  int32_t handler;
  int32_t depth;
};

struct table_cursor {
  const uint8_t *at;
  const uint8_t *end;
};

uintptr_t value_stack_start(struct object_reader *reader, struct raw_frame frame) {
  const struct python_layout *layout = &python_layout;
  if (frame_reader_has_objects()) {
    return object_reader_word(reader, frame.address + layout->frame.stack_pointer);
  }
  uintptr_t names = object_reader_word(reader, frame.code + layout->code.local_names);
  size_t count = object_reader_word(reader, names + layout->object.item_count);
  return frame.address + layout->frame.locals + count * sizeof(uintptr_t);
}

/* On 3.10 a frame ends its head with a list of blocks, whose count lies before its state. */
static size_t read_innermost_block(struct object_reader *reader, uintptr_t frame) {
  const struct python_layout *layout = &python_layout;
  int32_t count = 0;
  struct try_block block = {0};
  bool is_read =
      object_reader_copy(reader, &count, frame + layout->frame.state - sizeof(count),
                         sizeof(count)) &&
      count > 0 && count <= MAX_BLOCKS &&
      object_reader_copy(reader, &block,
                         frame + layout->frame.size + (size_t)(count - 1) * sizeof(block),
                         sizeof(block));
  return is_read && block.depth > 0 ? (size_t)block.depth : 0;
}

static uint32_t take_number(struct table_cursor *cursor) {
  uint32_t number = 0;
  for (bool goes_on = true; goes_on && cursor->at < cursor->end; cursor->at++) {
    number = number << NUMBER_BITS | (*cursor->at & (NUMBER_GOES_ON - 1));
    goes_on = (*cursor->at & NUMBER_GOES_ON) != 0;
  }
  return number;
}

/* Later versions have a table in the code instead, just before its flags. An entry covers some
 * instructions, and gives the depth to which an exception there cuts the stack. */
static size_t search_exception_table(struct object_reader *reader, struct raw_frame frame) {
  static uint8_t bytes[MAX_TABLE_BYTES];
  const struct python_layout *layout = &python_layout;
  uintptr_t table = object_reader_word(reader, frame.code + layout->code.flags - sizeof(table));
  size_t size =
      smaller(object_reader_word(reader, table + layout->object.item_count), sizeof(bytes));
  struct code_info code;
  if (size == 0 || !object_reader_is_a(reader, table, "bytes") ||
      !object_reader_copy(reader, bytes, table + layout->bytes.data, size) ||
      !code_reader_describe(frame.code, &code)) {
    return 0;
  }
  size_t unit = code_reader_offset(&code, frame.instruction) / RAW_FRAME_CODE_UNIT_BYTES;
  for (struct table_cursor cursor = {bytes, bytes + size}; cursor.at < cursor.end;) {
    size_t first = take_number(&cursor);
    size_t count = take_number(&cursor);
    (void)take_number(&cursor); /* The handler. */
    size_t depth = take_number(&cursor) >> 1;
    if (unit >= first && unit - first < count) {
      return depth;
    }
  }
  return 0;
}

size_t value_stack_block_depth(struct object_reader *reader, struct raw_frame frame) {
  return frame_reader_has_objects() ? read_innermost_block(reader, frame.address)
                                    : search_exception_table(reader, frame);
}

uintptr_t value_stack_item(struct object_reader *reader, uintptr_t start, size_t index) {
  return frame_reader_untag(object_reader_word(reader, start + index * sizeof(uintptr_t)));
}
