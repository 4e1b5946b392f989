/* Preloaded, it makes Python 3.13 or newer publish wrong offsets, as if its fields had moved. */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

enum {
  /* In each version's _Py_DebugOffsets, these words are about thread states. */
  FIRST_WORD = 23,
  LAST_WORD = 26,
};

extern uint64_t _PyRuntime[] __attribute__((weak));

__attribute__((constructor)) static void move_fields(void) {
  const char *distance = getenv("MOVED_BY");
  for (size_t i = FIRST_WORD; _PyRuntime != NULL && distance != NULL && i <= LAST_WORD; i++) {
    _PyRuntime[i] += strtoul(distance, NULL, 10);
  }
}
