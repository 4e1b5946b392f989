/* The names by which the system and the interpreter know a thread. */
#ifndef PROFPYTHON_SYSTEM_THREAD_IDENTITY_H
#define PROFPYTHON_SYSTEM_THREAD_IDENTITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct thread_identity {
  uint32_t native_id;
  uintptr_t handle; /* What the interpreter calls the thread's id. It survives a fork. */
  uintptr_t stack_top;
  size_t stack_size;
  bool is_main;
  bool is_foreign; /* It is of another process. */
};

/* Call it from near the top of the stack. `stack_size` is 0 for the system's usual size. */
void thread_identity_of_caller(struct thread_identity *thread, size_t stack_size);

/* These two may run in a signal handler. */
bool thread_identity_is_caller(const struct thread_identity *thread);
uint32_t thread_identity_process_id(void);

uint32_t thread_identity_parent_process_id(void);

#endif
