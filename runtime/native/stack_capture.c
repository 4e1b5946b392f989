#include "runtime/native/stack_capture.h"

#include "runtime/native/library_table.h"
#include "runtime/system/safe_memory.h"

enum {
  PAGE_BYTES = 4096,
  /* OpenBLAS has frames of half a megabyte. */
  MAX_STACK_BYTES = 2 * 1024 * 1024,
  /* For a stack that the program made itself, whose end is unknown. */
  FOREIGN_STACK_BYTES = 128 * 1024,
  /* Recording starts some way down the main thread's stack. */
  MAIN_THREAD_SLACK_BYTES = 16 * 1024,
  /* A deep stack is cut at a round address, so that the next sample shares its outer end. */
  CUT_STEP_BYTES = 64 * 1024,
  /* A function that calls nothing may keep saved registers below the stack pointer. */
  RED_ZONE_BYTES = 128,
};

static size_t read_step(memory_reader *read, uintptr_t start, uintptr_t end,
                        char window[RAW_STACK_WINDOW_BYTES]) {
  static const size_t steps[] = {RAW_STACK_WINDOW_BYTES, PAGE_BYTES};
  for (size_t i = 0; start < end && i < sizeof(steps) / sizeof(*steps); i++) {
    size_t size = steps[i] - start % steps[i];
    size = size < end - start ? size : end - start;
    if (read(window, start, size)) {
      return size / sizeof(uint64_t);
    }
  }
  return 0;
}

size_t stack_capture_read(uintptr_t start, uintptr_t end, char window[RAW_STACK_WINDOW_BYTES]) {
  return read_step(safe_memory_read, start, end, window);
}

/* Nothing frees a thread's stack while it runs on it, so it reads its own in the cheap way. */
static size_t read_stack(const struct thread_identity *thread, uintptr_t start, uintptr_t end,
                         char window[RAW_STACK_WINDOW_BYTES]) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  uintptr_t top = thread->stack_top;
  bool is_own = top - here < thread->stack_size && here <= start && start < top;
  return is_own ? read_step(safe_memory_read_steady, start, top < end ? top : end, window)
                : stack_capture_read(start, end, window);
}

static uintptr_t find_end(const struct thread_identity *thread, uintptr_t stack_pointer) {
  uintptr_t top = thread->stack_top + (thread->is_main ? MAIN_THREAD_SLACK_BYTES : 0);
  if (top - stack_pointer > thread->stack_size) {
    return stack_pointer + FOREIGN_STACK_BYTES;
  }
  return top - stack_pointer < MAX_STACK_BYTES ? top : stack_pointer + MAX_STACK_BYTES;
}

static inline bool is_of_use(uint64_t value, uintptr_t address, uintptr_t end) {
  return value - address < end - address || library_table_may_be_code(value);
}

static void keep_words(struct stack_capture *capture, uintptr_t address, uintptr_t end,
                       const char *window, size_t count) {
  size_t kept_count = capture->word_count;
  for (size_t i = 0; i < count && kept_count < NATIVE_MAX_WORDS; i++) {
    struct native_word word = {.address = address + i * sizeof(uint64_t)};
    memcpy(&word.value, window + i * sizeof(uint64_t), sizeof(uint64_t));
    if (is_of_use(word.value, word.address, end)) {
      capture->words[kept_count++] = word;
    }
  }
  capture->word_count = kept_count;
}

void stack_capture_take(struct stack_capture *capture, const struct thread_identity *thread,
                        char window[RAW_STACK_WINDOW_BYTES]) {
  struct machine_state *machine = &capture->machine;
  uintptr_t end = find_end(thread, machine->stack_pointer);
  uintptr_t address = (machine->stack_pointer - RED_ZONE_BYTES) & ~(sizeof(uint64_t) - 1);
  library_table_refresh();
  /* The program's data stays in the program. The instruction comes last. */
  for (size_t i = 0; i + 1 < machine->register_count; i++) {
    if (!is_of_use(machine->registers[i], address, end)) {
      machine->registers[i] = 0;
    }
  }
  capture->word_count = 0;
  size_t count;
  while (capture->word_count < NATIVE_MAX_WORDS &&
         (capture->word_count < NATIVE_MAX_WORDS / 2 || address % CUT_STEP_BYTES != 0) &&
         (count = read_stack(thread, address, end, window)) > 0) {
    keep_words(capture, address, end, window, count);
    address += count * sizeof(uint64_t);
  }
}
