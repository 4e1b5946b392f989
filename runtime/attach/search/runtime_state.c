#include "runtime/attach/search/runtime_state.h"

#include "runtime/attach/search/image_scan.h"
#include "runtime/attach/search/target_memory.h"
#include "runtime/python/layout.h"

enum {
  /* Without published offsets, only flags and a lock come before the list. */
  UNPUBLISHED_HEAD_BYTES = 64,
  MAX_INTERPRETERS = 4096,
};

/* The main interpreter is the oldest, and its threads point back at it. */
static bool is_list(struct interpreters list) {
  const struct python_layout *layout = &python_layout;
  if (!runtime_state_is_address(list.main)) {
    return false;
  }
  uintptr_t oldest = list.newest;
  for (size_t i = 0;
       i < MAX_INTERPRETERS && runtime_state_is_address(oldest) && oldest != list.main; i++) {
    oldest = target_memory_word(oldest + layout->interpreter.next);
  }
  if (oldest != list.main || target_memory_word(oldest + layout->interpreter.next) != 0) {
    return false;
  }
  uintptr_t thread = target_memory_word(list.main + layout->interpreter.threads);
  return thread != 0 && target_memory_word(thread + layout->thread.interpreter) == list.main;
}

uintptr_t runtime_state_interpreters(uintptr_t runtime, unsigned minor) {
  char head[RUNTIME_STATE_HEAD_BYTES];
  struct interpreters list;
  size_t size =
      minor >= RUNTIME_STATE_FIRST_PUBLISHING_MINOR ? sizeof(head) : UNPUBLISHED_HEAD_BYTES;
  if (!target_memory_read(head, runtime, size)) {
    return 0;
  }
  for (size_t offset = 0; offset + sizeof(list) <= size; offset += sizeof(uintptr_t)) {
    memcpy(&list, head + offset, sizeof(list));
    if (is_list(list)) {
      return runtime + offset;
    }
  }
  return 0;
}

/* The offsets follow a cookie and the version, whose third byte is the minor one. */
static bool is_runtime(const char *window, uintptr_t address, void *context) {
  static const char cookie[8] = {'x', 'd', 'e', 'b', 'u', 'g', 'p', 'y'};
  /* Which steps of the start are under way or done. 3.10 lacks the first. */
  static const int32_t started[] = {1, 0, 1, 1, 1};
  unsigned minor = *(const unsigned *)context;
  if (minor >= RUNTIME_STATE_FIRST_PUBLISHING_MINOR) {
    return memcmp(window, cookie, sizeof(cookie)) == 0 &&
           layout_byte(window, sizeof(cookie) + 2) == minor;
  }
  size_t lacked = python_layout.runtime.holds_main_interpreter ? 0 : 1;
  return memcmp(window, started + lacked, sizeof(started) - lacked * sizeof(*started)) == 0 &&
         runtime_state_interpreters(address, minor) != 0;
}

uintptr_t runtime_state_recover(const struct loaded_image *image, unsigned minor) {
  return image_scan(image, sizeof(uintptr_t), is_runtime, &minor);
}
