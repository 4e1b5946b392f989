/* On Windows only Python's allocators are followed. */
#include "runtime/memory/native_hooks.h"

bool native_hooks_install(void) {
  return true;
}

void native_hooks_restart(void) {
}

void native_hooks_measure(struct heap *heap, bool is_last) {
  (void)heap;
  (void)is_last;
}

void native_hooks_note_activity(void) {
}

void native_hooks_note_allocation(void) {
}
