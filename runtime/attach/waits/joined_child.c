#include "runtime/attach/waits/joined_child.h"

#include "runtime/python/frame_walker.h"
#include "runtime/python/layout.h"
#include "runtime/python/string_reader.h"
#include "runtime/python/value_reader.h"

enum {
  POPEN_LEVEL = 2, /* Popen.poll calls connection.wait, and that calls a selector. */
  ROOM_BYTES = OBJECT_READER_BLOCKS * 256,
};

uint32_t joined_child_find(struct sampled_thread *thread) {
  static struct raw_stack stack;
  static char room[ROOM_BYTES];
  struct object_reader reader;
  frame_walker_walk(&thread->identity, &thread->polls.hint, &stack);
  if (stack.kind != RAW_STACK_PYTHON || stack.depth <= POPEN_LEVEL) {
    return 0;
  }
  object_reader_start(&reader, safe_memory_read, room, sizeof(room));
  struct raw_frame frame = stack.frames[POPEN_LEVEL];
  uintptr_t name = object_reader_word(&reader, frame.code + python_layout.code.name);
  uintptr_t popen = string_reader_equals(&reader, name, record_text("poll"))
                        ? value_reader_local(&reader, frame, record_text("self"))
                        : 0;
  uintptr_t method = value_reader_attribute(&reader, popen, record_text("method"));
  return method != 0 && string_reader_equals(&reader, method, record_text("forkserver"))
             ? value_reader_number(&reader,
                                   value_reader_attribute(&reader, popen, record_text("pid")))
             : 0;
}
