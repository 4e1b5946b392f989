#include "runtime/python/greenlet_stack.h"

enum {
  MAX_PARENTS = 32
};

static uintptr_t find_caller(struct object_reader *reader, struct greenlet_thread thread,
                             uintptr_t greenlet) {
  uintptr_t parent = greenlet != thread.hub ? greenlet_reader_parent(reader, greenlet) : 0;
  return parent != thread.hub ? parent : 0;
}

void greenlet_stack_visit_callers(struct object_reader *reader, struct greenlet_thread thread,
                                  struct frame_visitor visitor) {
  uintptr_t greenlet = greenlet_reader_current(reader, thread.main);
  for (size_t i = 0; i < MAX_PARENTS && (greenlet = find_caller(reader, thread, greenlet)) != 0;
       i++) {
    /* One that has ended has no frames, and passes its children on to its own parent. */
    (void)greenlet_reader_visit_frames(reader, greenlet, visitor);
  }
}

bool greenlet_stack_includes(struct object_reader *reader, struct greenlet_thread thread,
                             uintptr_t greenlet) {
  uintptr_t member = greenlet_reader_current(reader, thread.main);
  for (size_t i = 0; i < MAX_PARENTS && member != 0 && member != greenlet; i++) {
    member = find_caller(reader, thread, member);
  }
  return member == greenlet;
}
