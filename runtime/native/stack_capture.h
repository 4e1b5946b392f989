/* Copies what an unwinder needs of a thread's machine stack. It runs none of the program's code,
 * takes no lock and survives any stack pointer, so it may run in a signal handler that has
 * interrupted anything. The thread must stand still meanwhile. */
#ifndef PROFPYTHON_NATIVE_STACK_CAPTURE_H
#define PROFPYTHON_NATIVE_STACK_CAPTURE_H

#include "runtime/native/machine.h"
#include "runtime/python/raw_stack.h"
#include "runtime/system/thread_identity.h"

struct stack_capture {
  struct machine_state machine; /* The caller's to fill. */
  size_t word_count;
  struct native_word words[NATIVE_MAX_WORDS]; /* Innermost first. */
};

/* Reads on from `start` towards `end`, as far as `window` holds. Returns the count of words read,
 * which is 0 at the end of the readable memory. */
size_t stack_capture_read(uintptr_t start, uintptr_t end, char window[RAW_STACK_WINDOW_BYTES]);

void stack_capture_take(struct stack_capture *capture, const struct thread_identity *thread,
                        char window[RAW_STACK_WINDOW_BYTES]);

#endif
