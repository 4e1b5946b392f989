/* A greenlet points to a C++ object, here called its body. These are the parts in use:
 *
 *   any body       its table of virtual functions, ..., context, innermost frame, ...
 *   an ordinary    ..., main greenlet, function, parent
 *   a main one     ..., thread state
 *   thread state   main greenlet, current greenlet, ...
 */
#include "runtime/python/greenlet_reader.h"

#include <stdatomic.h>

#include "runtime/python/frame_reader.h"

enum {
  WORD_BYTES = sizeof(uintptr_t),
  BODY_FIELD = 2 * WORD_BYTES, /* After the object's head, its weak references and dictionary. */
  MAIN_BEFORE_PARENT = 2 * WORD_BYTES,
  MAX_BODY_BYTES = 64 * WORD_BYTES,
  MAX_DEPTH = 16 * RAW_STACK_MAX_FRAMES,
  LEARNING_ROOM_BYTES = OBJECT_READER_BLOCKS * WORD_BYTES,
};

static _Atomic uintptr_t ordinary_functions; /* Tells an ordinary body from a main one. */
static atomic_size_t parent_offset;
static atomic_size_t state_offset; /* Is set last, once these three are known to be right. */
static atomic_size_t frame_offset; /* Only a suspended greenlet shows this one. */

bool greenlet_reader_fits_type(uintptr_t type) {
  return layout_word((const void *)type, python_layout.type.basic_size) ==
         python_layout.object.size + BODY_FIELD + WORD_BYTES;
}

static uintptr_t read_body(struct object_reader *reader, uintptr_t greenlet) {
  return greenlet != 0
             ? object_reader_word(reader, greenlet + python_layout.object.size + BODY_FIELD)
             : 0;
}

static uintptr_t read_field(struct object_reader *reader, uintptr_t greenlet, size_t offset) {
  return object_reader_word(reader, read_body(reader, greenlet) + offset);
}

static bool is_ordinary(struct object_reader *reader, uintptr_t greenlet) {
  return read_field(reader, greenlet, 0) == ordinary_functions;
}

uintptr_t greenlet_reader_parent(struct object_reader *reader, uintptr_t greenlet) {
  return is_ordinary(reader, greenlet) ? read_field(reader, greenlet, parent_offset) : 0;
}

uintptr_t greenlet_reader_main(struct object_reader *reader, uintptr_t greenlet) {
  return is_ordinary(reader, greenlet)
             ? read_field(reader, greenlet, parent_offset - MAIN_BEFORE_PARENT)
             : greenlet;
}

static uintptr_t read_current(struct object_reader *reader, uintptr_t main, size_t offset) {
  uintptr_t state = read_field(reader, main, offset);
  return state != 0 && object_reader_word(reader, state) == main
             ? object_reader_word(reader, state + WORD_BYTES)
             : 0;
}

uintptr_t greenlet_reader_current(struct object_reader *reader, uintptr_t main) {
  return state_offset != 0 ? read_current(reader, main, state_offset) : 0;
}

/* A new greenlet points to no other but its parent, which is the current one. That must lead to a
 * thread state which says the same. */
static void learn_layout(uintptr_t greenlet) {
  char room[LEARNING_ROOM_BYTES];
  struct object_reader reader;
  object_reader_start(&reader, safe_memory_read, room, sizeof(room));
  size_t offset = MAIN_BEFORE_PARENT;
  uintptr_t parent = 0;
  while (parent == greenlet || !object_reader_is_a(&reader, parent, "greenlet.greenlet")) {
    offset += WORD_BYTES;
    if (offset >= MAX_BODY_BYTES) {
      return;
    }
    parent = read_field(&reader, greenlet, offset);
  }
  ordinary_functions = read_field(&reader, greenlet, 0);
  parent_offset = offset;
  uintptr_t main = greenlet_reader_main(&reader, parent);
  for (offset = WORD_BYTES; state_offset == 0 && offset < MAX_BODY_BYTES; offset += WORD_BYTES) {
    if (read_current(&reader, main, offset) == parent) {
      state_offset = offset;
    }
  }
}

/* For a greenlet that is known to be alive. This runs for each new one, and makes no system call.
 */
static const void *body_of(uintptr_t greenlet) {
  return (const void *)layout_word(python_body_of((PyObject *)greenlet), BODY_FIELD);
}

uintptr_t greenlet_reader_main_of_new(uintptr_t greenlet) {
  static atomic_bool has_tried;
  if (state_offset == 0 && !has_tried) {
    learn_layout(greenlet);
    has_tried = true;
  }
  if (state_offset == 0 || layout_word(body_of(greenlet), 0) != ordinary_functions) {
    return 0;
  }
  uintptr_t parent = layout_word(body_of(greenlet), parent_offset);
  return parent != 0 && layout_word(body_of(parent), 0) == ordinary_functions
             ? layout_word(body_of(parent), parent_offset - MAIN_BEFORE_PARENT)
             : parent;
}

/* Since 3.11 a frame object only points to the frame proper, from its second field. */
static uintptr_t open_frame_object(struct object_reader *reader, uintptr_t object) {
  if (object == 0 || object_reader_type(reader, object) != python.PyFrame_Type) {
    return 0;
  }
  return frame_reader_has_objects()
             ? object
             : object_reader_word(reader, object + python_layout.object.size + WORD_BYTES);
}

/* As a greenlet switches away, it links its frames so that they can be followed without its machine
 * stack. False unless they lead to an end. */
static bool walk(struct object_reader *reader, uintptr_t address, struct frame_visitor visitor) {
  char head[LAYOUT_HEAD_BYTES];
  for (size_t depth = 0; depth < MAX_DEPTH; depth++) {
    if (!object_reader_copy(reader, head, address, python_layout.frame.size)) {
      return false;
    }
    struct frame frame = frame_reader_decode(head);
    if (!frame.runs_code) {
      return false;
    }
    if (visitor.visit != NULL) {
      frame.raw.address = address;
      visitor.visit(visitor.context, frame.raw);
    }
    if (frame.previous == 0) {
      return true;
    }
    address = frame.previous;
  }
  return false;
}

static bool has_sound_frames(struct object_reader *reader, uintptr_t object) {
  return walk(reader, open_frame_object(reader, object), (struct frame_visitor){0});
}

static void learn_frame_offset(struct object_reader *reader, uintptr_t greenlet) {
  for (size_t offset = (size_t)2 * WORD_BYTES; frame_offset == 0 && offset < state_offset;
       offset += WORD_BYTES) {
    uintptr_t context = read_field(reader, greenlet, offset - WORD_BYTES);
    if (has_sound_frames(reader, read_field(reader, greenlet, offset)) &&
        (context == 0 || object_reader_type(reader, context) == python.PyContext_Type)) {
      frame_offset = offset;
    }
  }
}

uintptr_t greenlet_reader_context(struct object_reader *reader, uintptr_t greenlet) {
  return frame_offset != 0 ? read_field(reader, greenlet, frame_offset - WORD_BYTES) : 0;
}

bool greenlet_reader_visit_frames(struct object_reader *reader, uintptr_t greenlet,
                                  struct frame_visitor visitor) {
  learn_frame_offset(reader, greenlet);
  uintptr_t field = read_body(reader, greenlet) + frame_offset;
  uintptr_t object = frame_offset != 0 ? object_reader_word(reader, field) : 0;
  /* The reader's copies are of different ages, so this asks afresh whether it has been resumed. */
  uintptr_t latest = 0;
  return has_sound_frames(reader, object) && reader->read(&latest, field, sizeof(latest)) &&
         latest == object && walk(reader, open_frame_object(reader, object), visitor);
}
