#include "runtime/runtime_state.h"

struct runtime_state *_Atomic runtime_state_current;
THREAD_LOCAL struct sampled_thread *volatile runtime_state_caller;
atomic_bool runtime_state_is_confined;

struct runtime_state *runtime_state_if_own(void) {
  struct runtime_state *state = runtime_state_current;
  bool is_usable =
      state != NULL && state->pid == thread_identity_process_id() && !lock_is_in_use_by_caller();
  return is_usable ? state : NULL;
}

struct runtime_state *runtime_state_if_usable(void) {
  return runtime_state_if_recording() != NULL ? runtime_state_if_own() : NULL;
}

struct runtime_state *runtime_state_enter(void) {
  struct runtime_state *state = runtime_state_if_recording();
  if (state == NULL || lock_is_in_use_by_caller()) {
    return NULL;
  }
  if (!lock_try_acquire(&state->sink.lock)) {
    if (runtime_state_if_usable() == NULL) {
      return NULL;
    }
    lock_acquire(&state->sink.lock);
  }
  return state;
}
