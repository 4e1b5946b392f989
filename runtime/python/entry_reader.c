#include "runtime/python/entry_reader.h"

#include "runtime/python/layout.h"
#include "runtime/system/safe_memory.h"

enum {
  PAGE_BYTES = 4096
};

/* Follows a link to the next outer one. Links often share a page, so `window` keeps a copy of the
 * page whose address is in `page`. */
static uintptr_t read_outer_link(uintptr_t link, uintptr_t *page, char *window) {
  uintptr_t address = link + python_layout.link.previous;
  uintptr_t offset = address % PAGE_BYTES;
  uintptr_t outer = 0;
  if (offset % sizeof(outer) == 0 &&
      (*page == address - offset || safe_memory_read(window, address - offset, PAGE_BYTES))) {
    *page = address - offset;
    memcpy(&outer, window + offset, sizeof(outer));
  }
  return outer;
}

/* Before 3.12 each entry into the interpreter keeps a _PyCFrame on the machine stack, linked to the
 * next outer one. The chain ends at the thread state's own. */
void entry_reader_locate(struct raw_stack *stack, size_t count) {
  if (python_layout.thread.last_link == 0) {
    return; /* Each entry is a frame on the machine stack, and the walk has noted its address. */
  }
  uintptr_t link = safe_memory_read_word(stack->thread_state + python_layout.thread.link);
  uintptr_t last = stack->thread_state + python_layout.thread.last_link;
  uintptr_t page = UINTPTR_MAX;
  size_t found_count = 0;
  count = count < stack->entry_count ? count : stack->entry_count;
  for (; found_count < count && link != 0 && link != last; found_count++) {
    stack->entries[found_count].address = link;
    link = found_count + 1 < count ? read_outer_link(link, &page, stack->window) : 0;
  }
  /* A returning call unlinks its _PyCFrame before its Python frame. The innermost entry then has no
   * address. */
  size_t shift = link == last && found_count + 1 == count;
  for (size_t i = count; i-- > 0;) {
    stack->entries[i].address = i - shift < found_count ? stack->entries[i - shift].address : 0;
  }
}
