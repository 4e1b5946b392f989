#include "runtime/waits/linux/descriptor_notes.h"

enum {
  CAPACITY = 1024
};

static struct descriptor_notes table[CAPACITY];
static atomic_size_t used_count;

struct descriptor_notes *descriptor_notes_find(int descriptor) {
  struct descriptor_notes *notes = &table[(unsigned)descriptor % CAPACITY];
  return descriptor >= 0 && notes->number_plus_one - 1 == descriptor ? notes : NULL;
}

struct descriptor_notes *descriptor_notes_take(int descriptor) {
  size_t index = (unsigned)descriptor % CAPACITY;
  struct descriptor_notes *notes = &table[index];
  if (notes->number_plus_one - 1 != descriptor) {
    descriptor_notes_drop(notes);
    atomic_store_explicit(&notes->number_plus_one, descriptor + 1, memory_order_release);
    if (index >= used_count) {
      used_count = index + 1;
    }
  }
  return notes;
}

void descriptor_notes_drop(struct descriptor_notes *notes) {
  atomic_store_explicit(&notes->number_plus_one, 0, memory_order_relaxed);
  atomic_store_explicit(&notes->used_us[0], 0, memory_order_relaxed);
  atomic_store_explicit(&notes->used_us[1], 0, memory_order_relaxed);
  atomic_store_explicit(&notes->locked_us, 0, memory_order_relaxed);
  atomic_store_explicit(&notes->child_pid, 0, memory_order_relaxed);
  atomic_store_explicit(&notes->reach, REACH_UNKNOWN, memory_order_relaxed);
  atomic_store_explicit(&notes->has_opaque_events, false, memory_order_relaxed);
}

struct descriptor_notes *descriptor_notes_list(size_t *count) {
  *count = used_count;
  return table;
}
