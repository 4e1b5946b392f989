#include "runtime/system/windows/wait_note.h"

#include <stdatomic.h>
#include <windows.h>

#include "runtime/system/thread_probe.h"

enum {
  NOTE_COUNT = 16384,
  THREAD_ID_STEP = 4,
};

/* Two threads may share a note, which at worst gives one wait the other's kind. */
static atomic_uintptr_t notes[NOTE_COUNT];

static atomic_uintptr_t *note_of(uint32_t native_id) {
  return &notes[native_id / THREAD_ID_STEP % NOTE_COUNT];
}

void wait_note_leave(uintptr_t object) {
  atomic_store_explicit(note_of(GetCurrentThreadId()), object, memory_order_relaxed);
}

uintptr_t thread_probe_wait_address(uint32_t native_id) {
  return atomic_load_explicit(note_of(native_id), memory_order_relaxed);
}
