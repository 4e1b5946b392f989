#include "runtime/system/thread_identity.h"

#include <pthread.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"

enum {
  USUAL_STACK_BYTES = 8 * 1024 * 1024,
  /* What the callers of thread_identity_of_caller may have used. */
  STACK_IN_USE_BYTES = 1024,
};

void thread_identity_of_caller(struct thread_identity *thread, size_t stack_size) {
  uint32_t native_id = (uint32_t)kernel_call(SYS_gettid);
  *thread = (struct thread_identity){
      .native_id = native_id,
      .handle = (uintptr_t)pthread_self(),
      .stack_top = (uintptr_t)__builtin_frame_address(0) + STACK_IN_USE_BYTES,
      /* Thread-local storage takes some of it, and the next thread's stack may lie just below. */
      .stack_size = (stack_size != 0 ? stack_size : USUAL_STACK_BYTES) / 8 * 7,
      .is_main = native_id == thread_identity_process_id(),
  };
}

bool thread_identity_is_caller(const struct thread_identity *thread) {
  return !thread->is_foreign && thread->handle == (uintptr_t)pthread_self();
}

/* libfaketime can fake getpid too. */
uint32_t thread_identity_process_id(void) {
  return (uint32_t)kernel_call(SYS_getpid);
}

uint32_t thread_identity_parent_process_id(void) {
  return (uint32_t)getppid();
}
