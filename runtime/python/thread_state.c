/* The interpreter's own thread-local pointer serves only the thread itself, and only for one
 * interpreter. So the interpreters' lists of thread states are searched, while other threads change
 * and free them. */
#include "runtime/python/python_internals.h"

#include "runtime/python/thread_state.h"

#include "runtime/python/gil_reader.h"

enum {
  MAX_LIST_LENGTH = 16384,
  /* A thread state is listed before it is bound to its thread, so one failed search proves
   * nothing. */
  MISSES_BEFORE_TRUST = 3,
  MISSES_PER_SEARCH = 16,
};

static bool read_state(uintptr_t address, PyThreadState *copy) {
  return address != 0 && safe_memory_read(copy, address, sizeof(*copy));
}

static uintptr_t first_state(uintptr_t interpreter) {
  return safe_memory_read_word(interpreter +
                               offsetof(PyInterpreterState, INTERPRETER_FIRST_THREAD));
}

static struct thread_state describe(uintptr_t address, const PyThreadState *copy,
                                    memory_reader *read) {
  struct thread_state state = {
      .address = address, .interpreter = (uintptr_t)copy->interp, .read = read};
#if PYTHON_SINCE(13)
  state.is_attached = copy->state == _Py_THREAD_ATTACHED;
#endif
#if PYTHON_SINCE(15)
  state.frame = copy->current_frame != copy->base_frame ? (uintptr_t)copy->current_frame : 0;
#elif PYTHON_SINCE(13)
  state.frame = (uintptr_t)copy->current_frame;
#elif PYTHON_SINCE(11)
  _PyCFrame link;
  if (read(&link, (uintptr_t)copy->cframe, sizeof(link))) {
    state.frame = (uintptr_t)link.current_frame;
    state.outer_frame_address = (uintptr_t)link.previous + offsetof(_PyCFrame, current_frame);
  }
#else
  state.frame = (uintptr_t)copy->frame;
#endif
#if PYTHON_SINCE(11)
  state.chunk = (uintptr_t)copy->datastack_chunk;
  state.chunk_top = (uintptr_t)copy->datastack_top;
  state.chunk_limit = (uintptr_t)copy->datastack_limit;
#endif
  return state;
}

static bool runs_in_subinterpreter(const struct thread_identity *thread,
                                   const PyThreadState *copy) {
#if PYTHON_SINCE(13)
  return copy->thread_id == thread->handle;
#else
  /* Before 3.13 any thread may borrow a subinterpreter's state, which keeps its creator's id. So
   * the state is taken to belong to the thread on whose machine stack it runs. */
  return thread->stack_top - (uintptr_t)copy->cframe < thread->stack_size;
#endif
}

static bool find_in_subinterpreters(const struct thread_identity *thread, uintptr_t main,
                                    struct thread_state *state) {
  uintptr_t interpreter = (uintptr_t)PyInterpreterState_Head();
  for (size_t steps = 0; interpreter != 0 && interpreter != main && steps < MAX_LIST_LENGTH;
       steps++) {
    PyThreadState copy;
    for (uintptr_t address = first_state(interpreter);
         steps++ < MAX_LIST_LENGTH && read_state(address, &copy); address = (uintptr_t)copy.next) {
      if (runs_in_subinterpreter(thread, &copy)) {
        *state = describe(address, &copy, safe_memory_read);
        if (state->frame != 0) {
          return true;
        }
      }
    }
    interpreter = safe_memory_read_word(interpreter + offsetof(PyInterpreterState, next));
  }
  return false;
}

/* Spares threads that run no Python a search of the whole list for each sample. */
static bool is_known_miss(struct thread_state_hint *hint, uint64_t newest_id) {
  if (hint->newest_id != newest_id) {
    hint->newest_id = newest_id;
    hint->miss_count = 0;
  }
  hint->miss_count++;
  return hint->miss_count > MISSES_BEFORE_TRUST && hint->miss_count % MISSES_PER_SEARCH != 0;
}

static bool find_in_main(const struct thread_identity *thread, uintptr_t main,
                         struct thread_state_hint *hint, struct thread_state *state) {
  bool is_found = false;
  PyThreadState copy;
  uintptr_t address = first_state(main);
  for (size_t steps = 0; steps < MAX_LIST_LENGTH && read_state(address, &copy); steps++) {
    if (steps == 0 && is_known_miss(hint, copy.id)) {
      return false;
    }
    /* A state without frames may be one that this thread has prepared for another. */
    if (copy.thread_id == thread->handle) {
      *hint = (struct thread_state_hint){.address = address, .younger = (uintptr_t)copy.prev};
      *state = describe(address, &copy, safe_memory_read);
      is_found = true;
      if (state->frame != 0) {
        break;
      }
    }
    address = (uintptr_t)copy.next;
  }
  return is_found;
}

/* The calling thread's state, or 0 if that cannot be told. Before 3.15 this only reads a pthread
 * key, which a signal handler may do. */
static uintptr_t state_of_caller(void) {
  return PYTHON_SINCE(15) ? 0 : (uintptr_t)PyGILState_GetThisThreadState();
}

/* Whether the caller's state cannot be freed under it. At shutdown the main thread frees the other
 * threads' states, for which it needs the GIL. The main thread's own is never freed by another. */
static bool is_safe_from_shutdown(const struct thread_identity *caller, uintptr_t address) {
  return caller->is_main ||
         (address == state_of_caller() && gil_reader_is_held_by(address) && Py_IsInitialized());
}

/* Whether the state is really running. While another thread takes the GIL, its last holder still
 * seems to hold it. */
static bool is_current(uintptr_t address, const PyThreadState *copy) {
#if PYTHON_SINCE(12)
  (void)address;
  return copy->_status.active;
#else
  (void)copy;
  return (uintptr_t)_PyThreadState_UncheckedGet() == address;
#endif
}

static bool find_anywhere(const struct thread_identity *thread, struct thread_state_hint *hint,
                          struct thread_state *state) {
  uintptr_t main = (uintptr_t)PyInterpreterState_Main();
  if (main == 0) {
    return false;
  }
  if (find_in_subinterpreters(thread, main, state)) {
    return true;
  }
  bool is_caller = thread_identity_is_caller(thread);
  if (hint->address == 0 && is_caller) {
    hint->address = state_of_caller();
  }
  bool is_steady = is_caller && is_safe_from_shutdown(thread, hint->address);
  memory_reader *read = is_steady ? safe_memory_read_steady : safe_memory_read;
  PyThreadState copy;
  if (read(&copy, hint->address, sizeof(copy)) && copy.thread_id == thread->handle &&
      (uintptr_t)copy.interp == main) {
    read = thread->is_main || is_current(hint->address, &copy) ? read : safe_memory_read;
    *state = describe(hint->address, &copy, read);
    hint->younger = (uintptr_t)copy.prev;
    if (state->frame != 0) {
      return true;
    }
  }
  hint->address = 0;
  return find_in_main(thread, main, hint, state);
}

bool thread_state_find(const struct thread_identity *thread, struct thread_state_hint *hint,
                       struct thread_state *state) {
  if (!find_anywhere(thread, hint, state)) {
    return false;
  }
  hint->found = state->address;
  hint->interpreter = state->interpreter;
  hint->is_attached = state->is_attached;
  return true;
}
