#include "runtime/python/python_internals.h"

#include "runtime/python/entry_reader.h"

#include "runtime/system/safe_memory.h"

uintptr_t entry_reader_interpreter_address(void) {
  /* A function named here could be a stub in the executable. */
  return (uintptr_t)PyFrame_Type.tp_repr;
}

#if PYTHON_SINCE(12)

/* The walk has met them: each is a frame that lies on the machine stack. */
void entry_reader_locate(struct raw_stack *stack, size_t count) {
  (void)stack;
  (void)count;
}

#else

#if !PYTHON_SINCE(11)
typedef CFrame _PyCFrame;
#endif

enum {
  PAGE_BYTES = 4096
};

/* Neighbours share a page, which `window` holds if `page` says so. */
static uintptr_t read_outer_link(uintptr_t link, uintptr_t *page, char *window) {
  uintptr_t address = link + offsetof(_PyCFrame, previous);
  uintptr_t offset = address % PAGE_BYTES;
  uintptr_t outer = 0;
  if (offset % sizeof(outer) == 0 &&
      (*page == address - offset || safe_memory_read(window, address - offset, PAGE_BYTES))) {
    *page = address - offset;
    memcpy(&outer, window + offset, sizeof(outer));
  }
  return outer;
}

/* Each call of the interpreter keeps a link on the machine stack. The last link is the thread's. */
void entry_reader_locate(struct raw_stack *stack, size_t count) {
  uintptr_t link = safe_memory_read_word(stack->thread_state + offsetof(PyThreadState, cframe));
  uintptr_t last = stack->thread_state + offsetof(PyThreadState, root_cframe);
  uintptr_t page = UINTPTR_MAX;
  size_t found_count = 0;
  count = count < stack->entry_count ? count : stack->entry_count;
  for (; found_count < count && link != 0 && link != last; found_count++) {
    stack->entries[found_count].address = link;
    link = found_count + 1 < count ? read_outer_link(link, &page, stack->window) : 0;
  }
  /* A call that is returning takes its link away before its frame. */
  size_t shift = link == last && found_count + 1 == count;
  for (size_t i = count; i-- > 0;) {
    stack->entries[i].address = i - shift < found_count ? stack->entries[i - shift].address : 0;
  }
}

#endif
