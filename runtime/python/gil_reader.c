#include "runtime/python/python_internals.h"

#include "runtime/python/gil_reader.h"

static bool knows_gil;
static const struct _gil_runtime_state *main_gil;
/* Of the collector's flag in an interpreter's state. 0 if unknown. */
static size_t collecting_offset;

/* Reads an interpreter's state or its GIL. The main interpreter's are never unmapped, and so can be
 * read directly. */
static bool read_shared(const struct thread_state_hint *thread, void *copy, uintptr_t address,
                        size_t size) {
  if (!PYTHON_SINCE(11) || thread->interpreter != (uintptr_t)PyInterpreterState_Main()) {
    return safe_memory_read(copy, address, size);
  }
  memcpy(copy, (const void *)address, size);
  return true;
}

static uintptr_t find_gil(const struct thread_state_hint *thread) {
#if PYTHON_SINCE(12)
  uintptr_t gil = 0;
  (void)read_shared(thread, &gil, thread->interpreter + offsetof(PyInterpreterState, ceval.gil),
                    sizeof(gil));
  return gil;
#else
  (void)thread;
  return (uintptr_t)&_PyRuntime.ceval.gil;
#endif
}

/* The thread state that holds the GIL, or 0. */
static uintptr_t read_holder(const struct _gil_runtime_state *gil) {
  uintptr_t holder;
  int is_locked;
  memcpy(&holder, &gil->last_holder, sizeof(holder));
  memcpy(&is_locked, &gil->locked, sizeof(is_locked));
  return is_locked > 0 ? holder : 0;
}

static uintptr_t find_holder(const struct thread_state_hint *thread) {
  struct _gil_runtime_state gil;
  bool is_read = knows_gil && read_shared(thread, &gil, find_gil(thread),
                                          offsetof(struct _gil_runtime_state, cond));
  return is_read ? read_holder(&gil) : 0;
}

static size_t find_collecting_flag(const PyInterpreterState *interpreter) {
#if PYTHON_SINCE(13)
  const _Py_DebugOffsets *offsets = &_PyRuntime.debug_offsets;
  size_t offset = offsets->interpreter_state.gc + offsets->gc.collecting;
  bool is_sound = offsets->gc.collecting < offsets->gc.size && offset < sizeof(*interpreter);
  return is_sound ? offset : 0;
#else
  bool is_sound = interpreter->gc.generation0 == &interpreter->gc.generations[0].head;
  return is_sound ? offsetof(PyInterpreterState, gc.collecting) : 0;
#endif
}

void gil_reader_start(const struct thread_state_hint *caller) {
  struct _gil_runtime_state gil;
  bool is_read = safe_memory_read(&gil, find_gil(caller), sizeof(gil));
#ifdef Py_GIL_DISABLED
  knows_gil = is_read && caller->is_attached; /* Importing an extension may yet turn the GIL on. */
#else
  knows_gil = is_read && read_holder(&gil) == caller->found;
  main_gil = knows_gil ? (const struct _gil_runtime_state *)find_gil(caller) : NULL;
#endif
  collecting_offset = find_collecting_flag((const PyInterpreterState *)caller->interpreter);
  if (gil_reader_is_collecting(caller)) {
    collecting_offset = 0;
  }
}

bool gil_reader_is_holder(const struct thread_state_hint *thread) {
  return !knows_gil ||
         (PYTHON_SINCE(13) ? thread->is_attached : find_holder(thread) == thread->found);
}

bool gil_reader_is_held_by(uintptr_t thread_state) {
  return main_gil != NULL && thread_state != 0 && read_holder(main_gil) == thread_state;
}

bool gil_reader_is_collecting(const struct thread_state_hint *thread) {
  int is_collecting = 0;
  return collecting_offset != 0 &&
         read_shared(thread, &is_collecting, thread->interpreter + collecting_offset,
                     sizeof(is_collecting)) &&
         is_collecting != 0 && gil_reader_is_holder(thread);
}

bool gil_reader_is_in_main_gil(uintptr_t address) {
  return main_gil != NULL && address - (uintptr_t)main_gil < sizeof(*main_gil);
}

bool gil_reader_has_address(const struct thread_state_hint *thread, uintptr_t address) {
#if defined(_PY_EMULATED_WIN_CV) && _PY_EMULATED_WIN_CV
  struct _gil_runtime_state gil;
  return knows_gil && read_shared(thread, &gil, find_gil(thread), sizeof(gil)) &&
         (address == (uintptr_t)gil.cond.sem || address == (uintptr_t)gil.switch_cond.sem);
#else
  return knows_gil && address - find_gil(thread) < sizeof(struct _gil_runtime_state);
#endif
}
