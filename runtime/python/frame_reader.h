/* Reads one frame's head, for whatever follows frames. It touches no memory but the head, which may
 * be a copy, and may hold nonsense. */
#ifndef PROFPYTHON_PYTHON_FRAME_READER_H
#define PROFPYTHON_PYTHON_FRAME_READER_H

#include "runtime/python/python_api.h"
#include "runtime/python/raw_stack.h"

enum frame_owner {
  FRAME_OWNER_THREAD,
  FRAME_OWNER_GENERATOR,
  FRAME_OWNER_OBJECT, /* It has returned. Any higher owner marks an entry from C, and no code. */
};

struct frame {
  struct raw_frame raw;
  uintptr_t previous;
  bool runs_code;
  bool is_entry; /* C code entered the interpreter here, as at the outer end of a whole stack. */
  bool is_in_chunk;
};

/* Since 3.14 a frame's references have flags in their lowest bits. */
static inline uintptr_t frame_reader_untag(uintptr_t reference) {
  return reference & ~(uintptr_t)3;
}

static inline bool frame_reader_has_objects(void) {
  return python_layout.frame.owner == 0;
}

static inline struct frame frame_reader_decode(const void *head) {
  const struct python_layout *layout = &python_layout;
  struct frame frame = {.raw.code = frame_reader_untag(layout_word(head, layout->frame.code)),
                        .previous = layout_word(head, layout->frame.previous)};
  if (frame_reader_has_objects()) {
    int32_t index = layout_int(head, layout->frame.instruction);
    frame.raw.instruction = index > 0 ? (uintptr_t)index * RAW_FRAME_CODE_UNIT_BYTES : 0;
    frame.runs_code = layout_word(head, layout->object.type) == python.PyFrame_Type;
    frame.is_entry = frame.runs_code;
    return frame;
  }
  unsigned owner = layout_byte(head, layout->frame.owner);
  frame.raw.instruction = layout_word(head, layout->frame.instruction);
  frame.runs_code = owner <= FRAME_OWNER_GENERATOR;
  frame.is_in_chunk = owner == FRAME_OWNER_THREAD;
  frame.is_entry = layout->frame.is_entry != 0
                       ? frame.runs_code && layout_byte(head, layout->frame.is_entry) == 1
                       : owner > FRAME_OWNER_OBJECT;
  return frame;
}

#endif
