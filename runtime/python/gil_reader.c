#include "runtime/python/gil_reader.h"

#include "runtime/python/python_api.h"

static bool is_outside; /* The addresses are another process's. */
static bool knows_gil;
static uintptr_t main_gil; /* 0 in a free-threaded build. */
/* Of the collector's flag in an interpreter's state. 0 if unknown. */
static size_t collecting_offset;

/* Reads an interpreter's state or its GIL. The main interpreter's are never unmapped, and so can be
 * read directly. */
static bool read_shared(const struct thread_state_hint *thread, void *copy, uintptr_t address,
                        size_t size) {
  if (is_outside || !python_layout.runtime.holds_main_interpreter ||
      thread->interpreter != (uintptr_t)python.PyInterpreterState_Main()) {
    return safe_memory_read(copy, address, size);
  }
  memcpy(copy, (const void *)address, size);
  return true;
}

static uintptr_t read_shared_word(const struct thread_state_hint *thread, uintptr_t address) {
  uintptr_t word = 0;
  return read_shared(thread, &word, address, sizeof(word)) ? word : 0;
}

static uintptr_t find_gil(const struct thread_state_hint *thread) {
  return python_layout.runtime.gil != 0
             ? python._PyRuntime + python_layout.runtime.gil
             : read_shared_word(thread, thread->interpreter + python_layout.interpreter.gil);
}

/* The thread state that holds the GIL, or 0. */
static uintptr_t read_holder(const void *gil) {
  bool is_locked = layout_int(gil, python_layout.gil.is_locked) > 0;
  return is_locked ? layout_word(gil, python_layout.gil.holder) : 0;
}

static uintptr_t find_holder(const struct thread_state_hint *thread) {
  char gil[LAYOUT_HEAD_BYTES];
  size_t size = python_layout.gil.is_locked + sizeof(int);
  return read_shared(thread, gil, find_gil(thread), size) ? read_holder(gil) : 0;
}

/* Before its offset is published, the collector's state is known by its pointer into itself. */
static bool is_collector_in_place(uintptr_t interpreter) {
  size_t pointer = python_layout.interpreter.first_generation;
  return pointer == 0 || safe_memory_read_word(interpreter + pointer) ==
                             interpreter + python_layout.interpreter.generations;
}

void gil_reader_start(const struct thread_state_hint *caller) {
  char gil[LAYOUT_HEAD_BYTES];
  bool is_read = safe_memory_read(gil, find_gil(caller), python_layout.gil.size);
  if (python_layout.is_free_threaded) {
    knows_gil = is_read; /* Importing an extension may yet turn the GIL on. */
  } else if (is_read && read_holder(gil) == caller->found) {
    knows_gil = true;
    main_gil = find_gil(caller);
  }
  collecting_offset = python_layout.interpreter.is_collecting;
  if (!is_collector_in_place(caller->interpreter) || gil_reader_is_collecting(caller)) {
    collecting_offset = 0;
  }
}

void gil_reader_start_outside(uintptr_t interpreter) {
  char gil[LAYOUT_HEAD_BYTES];
  is_outside = true;
  uintptr_t address = find_gil(&(struct thread_state_hint){.interpreter = interpreter});
  knows_gil = safe_memory_read(gil, address, python_layout.gil.size) &&
              (unsigned)layout_int(gil, python_layout.gil.is_locked) <= 1;
  main_gil = knows_gil && !python_layout.is_free_threaded ? address : 0;
  collecting_offset =
      is_collector_in_place(interpreter) ? python_layout.interpreter.is_collecting : 0;
}

bool gil_reader_is_holder(const struct thread_state_hint *thread) {
  if (python_layout.thread.attachment != 0) {
    return thread->is_attached;
  }
  return !knows_gil || find_holder(thread) == thread->found;
}

bool gil_reader_is_held_by(uintptr_t thread_state) {
  return main_gil != 0 && thread_state != 0 && read_holder((const void *)main_gil) == thread_state;
}

bool gil_reader_is_collecting(const struct thread_state_hint *thread) {
  int is_collecting = 0;
  return collecting_offset != 0 &&
         read_shared(thread, &is_collecting, thread->interpreter + collecting_offset,
                     sizeof(is_collecting)) &&
         is_collecting != 0 && gil_reader_is_holder(thread);
}

bool gil_reader_is_in_main_gil(uintptr_t address) {
  return main_gil != 0 && address - main_gil < python_layout.gil.size;
}

static uintptr_t read_main_gil(size_t offset) {
  return is_outside ? safe_memory_read_word(main_gil + offset)
                    : layout_word((const void *)main_gil, offset);
}

uintptr_t gil_reader_last_holder(void) {
  uintptr_t state = read_main_gil(python_layout.gil.holder);
  return safe_memory_read_word(state + python_layout.thread.handle);
}

/* The count is the next word after the flag. */
uintptr_t gil_reader_switch_count(void) {
  return read_main_gil(python_layout.gil.is_locked + sizeof(uintptr_t));
}

bool gil_reader_has_address(const struct thread_state_hint *thread, uintptr_t address) {
  if (!knows_gil) {
    return false;
  }
  uintptr_t gil = find_gil(thread);
  if (python_layout.gil.semaphore == 0) {
    return address - gil < python_layout.gil.size;
  }
  return address == read_shared_word(thread, gil + python_layout.gil.semaphore) ||
         address == read_shared_word(thread, gil + python_layout.gil.switch_semaphore);
}
