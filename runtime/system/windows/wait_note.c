#include "runtime/system/windows/wait_note.h"

#include <stdatomic.h>
#include <windows.h>

#include "profiler/system/clock.h"
#include "runtime/system/thread_probe.h"

enum {
  NOTE_COUNT = 16384,
  THREAD_ID_STEP = 4,
};

/* `began_us` is 0 while the rest is written. */
struct shared_note {
  _Atomic uint64_t began_us;
  _Atomic uint64_t ended_us;
  atomic_uintptr_t object;
  atomic_uint flags;
  _Atomic uint32_t native_id;
};

/* Two threads may share a note, which then tells only of the later wait. */
static struct shared_note notes[NOTE_COUNT];

static struct shared_note *note_of(uint32_t native_id) {
  return &notes[native_id / THREAD_ID_STEP % NOTE_COUNT];
}

void wait_note_begin(uintptr_t object, unsigned flags) {
  uint32_t native_id = GetCurrentThreadId();
  struct shared_note *note = note_of(native_id);
  atomic_store_explicit(&note->began_us, 0, memory_order_release);
  atomic_store_explicit(&note->ended_us, 0, memory_order_release);
  atomic_store_explicit(&note->object, object, memory_order_release);
  atomic_store_explicit(&note->flags, flags, memory_order_release);
  atomic_store_explicit(&note->native_id, native_id, memory_order_release);
  atomic_store_explicit(&note->began_us, clock_monotonic_us(), memory_order_release);
}

void wait_note_end(void) {
  DWORD error = GetLastError();
  uint32_t native_id = GetCurrentThreadId();
  struct shared_note *note = note_of(native_id);
  if (note->native_id == native_id) {
    atomic_store_explicit(&note->ended_us, clock_monotonic_us(), memory_order_release);
  }
  SetLastError(error);
}

struct wait_note wait_note_read(uint32_t native_id) {
  const struct shared_note *note = note_of(native_id);
  struct wait_note copy = {.began_us = note->began_us};
  copy.ended_us = note->ended_us;
  copy.object = note->object;
  copy.flags = note->flags;
  bool is_whole = note->native_id == native_id && note->began_us == copy.began_us;
  return is_whole ? copy : (struct wait_note){0};
}

uintptr_t thread_probe_wait_address(uint32_t native_id) {
  struct wait_note note = wait_note_read(native_id);
  return note.ended_us == 0 ? note.object : 0;
}
