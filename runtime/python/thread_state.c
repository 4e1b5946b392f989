/* The interpreter's own thread-local pointer serves only the thread itself, and only for one
 * interpreter. So the interpreters' lists of thread states are searched, while other threads change
 * and free them. */
#include "runtime/python/thread_state.h"

#include "runtime/python/gil_reader.h"
#include "runtime/python/python_api.h"

enum {
  MAX_LIST_LENGTH = 16384,
  /* A thread state is listed before it is bound to its thread, so one failed search proves
   * nothing. */
  MISSES_BEFORE_TRUST = 3,
  MISSES_PER_SEARCH = 16,
  THREAD_ATTACHED = 1,
  MAX_LINK_WORDS = 3,
};

/* Each `copy` in this file is the head of a thread's state. */
static bool read_state(uintptr_t address, char *copy) {
  return address != 0 && safe_memory_read(copy, address, python_layout.thread.size);
}

static uintptr_t first_state(uintptr_t interpreter) {
  return safe_memory_read_word(interpreter + python_layout.interpreter.threads);
}

static uintptr_t next_state(const char *copy) {
  return layout_word(copy, python_layout.thread.next);
}

static bool belongs_to(const char *copy, const struct thread_identity *thread) {
  unsigned long handle;
  memcpy(&handle, copy + python_layout.thread.handle, sizeof(handle));
  return handle == thread->handle;
}

static void find_frame(const char *copy, struct thread_state *state) {
  const struct python_layout *layout = &python_layout;
  uintptr_t link[MAX_LINK_WORDS];
  if (layout->thread.frame != 0) {
    uintptr_t frame = layout_word(copy, layout->thread.frame);
    bool is_base =
        layout->thread.base_frame != 0 && frame == layout_word(copy, layout->thread.base_frame);
    state->frame = is_base ? 0 : frame;
  } else if (state->read(link, layout_word(copy, layout->thread.link),
                         layout->link.previous + sizeof(uintptr_t))) {
    state->frame = layout_word(link, layout->link.frame);
    state->outer_frame_address = layout_word(link, layout->link.previous) + layout->link.frame;
  }
}

static struct thread_state describe(uintptr_t address, const char *copy, memory_reader *read) {
  const struct python_layout *layout = &python_layout;
  struct thread_state state = {
      .address = address,
      .interpreter = layout_word(copy, layout->thread.interpreter),
      .executor = layout->thread.executor != 0 ? layout_word(copy, layout->thread.executor) : 0,
      .is_attached = layout->thread.attachment != 0 &&
                     layout_int(copy, layout->thread.attachment) == THREAD_ATTACHED,
      .read = read,
  };
  find_frame(copy, &state);
  if (layout->thread.chunk != 0) {
    state.chunk = layout_word(copy, layout->thread.chunk);
    state.chunk_top = layout_word(copy, layout->thread.chunk_top);
    state.chunk_limit = layout_word(copy, layout->thread.chunk_limit);
  }
  return state;
}

static bool runs_in_subinterpreter(const struct thread_identity *thread, const char *copy) {
  if (python_layout.thread.link == 0) {
    return belongs_to(copy, thread);
  }
  /* Before 3.13 any thread may borrow a subinterpreter's state, which keeps its creator's id. So
   * the state is taken to belong to the thread on whose machine stack it runs. */
  return thread->stack_top - layout_word(copy, python_layout.thread.link) < thread->stack_size;
}

static bool find_in_subinterpreters(const struct thread_identity *thread, uintptr_t main,
                                    struct thread_state *state) {
  uintptr_t interpreter = (uintptr_t)python.PyInterpreterState_Head();
  for (size_t steps = 0; interpreter != 0 && interpreter != main && steps < MAX_LIST_LENGTH;
       steps++) {
    char copy[LAYOUT_HEAD_BYTES];
    for (uintptr_t address = first_state(interpreter);
         steps++ < MAX_LIST_LENGTH && read_state(address, copy); address = next_state(copy)) {
      if (runs_in_subinterpreter(thread, copy)) {
        *state = describe(address, copy, safe_memory_read);
        if (state->frame != 0) {
          return true;
        }
      }
    }
    interpreter = safe_memory_read_word(interpreter + python_layout.interpreter.next);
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
  char copy[LAYOUT_HEAD_BYTES];
  uintptr_t address = first_state(main);
  for (size_t steps = 0; steps < MAX_LIST_LENGTH && read_state(address, copy); steps++) {
    if (steps == 0 && is_known_miss(hint, layout_word(copy, python_layout.thread.id))) {
      return false;
    }
    /* A state without frames may be one that this thread has prepared for another. */
    if (belongs_to(copy, thread)) {
      *hint = (struct thread_state_hint){
          .address = address, .younger = layout_word(copy, python_layout.thread.previous)};
      *state = describe(address, copy, safe_memory_read);
      is_found = true;
      if (state->frame != 0) {
        break;
      }
    }
    address = next_state(copy);
  }
  return is_found;
}

/* The calling thread's state, or 0 if that cannot be told. Before 3.15 this only reads a pthread
 * key, which a signal handler may do. */
static uintptr_t state_of_caller(void) {
  return python_layout.runtime.has_thread_key ? (uintptr_t)python.PyGILState_GetThisThreadState()
                                              : 0;
}

/* Whether the caller's state cannot be freed under it. At shutdown the main thread frees the other
 * threads' states, for which it needs the GIL. The main thread's own is never freed by another. */
static bool is_safe_from_shutdown(const struct thread_identity *caller, uintptr_t address) {
  return caller->is_main || (address == state_of_caller() && gil_reader_is_held_by(address) &&
                             python.Py_IsInitialized());
}

/* Whether the state is really running. While another thread takes the GIL, its last holder still
 * seems to hold it. */
static bool is_current(uintptr_t address, const char *copy) {
  size_t bit = python_layout.thread.is_active_bit;
  return bit != 0 ? layout_bits(copy, bit, 1)
                  : (uintptr_t)python._PyThreadState_UncheckedGet() == address;
}

static bool find_anywhere(const struct thread_identity *thread, struct thread_state_hint *hint,
                          struct thread_state *state) {
  uintptr_t main = (uintptr_t)python.PyInterpreterState_Main();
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
  char copy[LAYOUT_HEAD_BYTES];
  if (read(copy, hint->address, python_layout.thread.size) && belongs_to(copy, thread) &&
      layout_word(copy, python_layout.thread.interpreter) == main) {
    read =
        !is_steady || thread->is_main || is_current(hint->address, copy) ? read : safe_memory_read;
    *state = describe(hint->address, copy, read);
    hint->younger = layout_word(copy, python_layout.thread.previous);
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
  hint->executor = state->executor;
  hint->is_attached = state->is_attached;
  return true;
}

static bool is_chunk_sound(const struct thread_state *state) {
  return python_layout.thread.chunk == 0 ||
         (state->chunk < state->frame && state->frame < state->chunk_top &&
          state->chunk_top <= state->chunk_limit);
}

bool thread_state_passes_self_test(void) {
  void *own = python.PyThreadState_Get();
  uintptr_t address = (uintptr_t)own;
  uintptr_t main = (uintptr_t)python.PyInterpreterState_Main();
  char copy[LAYOUT_HEAD_BYTES];
  if (first_state(main) != address || !read_state(address, copy)) {
    return false;
  }
  struct thread_state state = describe(address, copy, safe_memory_read_steady);
  return state.interpreter == main && next_state(copy) == 0 && is_current(address, copy) &&
         layout_word(copy, python_layout.thread.id) == python.PyThreadState_GetID(own) &&
         state.is_attached == (python_layout.thread.attachment != 0) && is_chunk_sound(&state);
}
