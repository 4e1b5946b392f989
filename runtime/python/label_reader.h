/* Finds the label of a thread or of a task, from outside. A label lies in a context variable, so
 * it follows a task as any other does. The two readers need no GIL, may run in a signal handler,
 * and cost nothing until the program has made a label. */
#ifndef PROFPYTHON_PYTHON_LABEL_READER_H
#define PROFPYTHON_PYTHON_LABEL_READER_H

#include "runtime/module/label.h"
#include "runtime/system/safe_memory.h"

/* What follows the object's head in each value of the variable. */
struct label_mark {
  const struct label *label;
  uintptr_t seal; /* The label's address with all bits flipped, which stray memory is not. */
};

/* Names the contextvars.ContextVar, which must never be freed. */
void label_reader_watch(uintptr_t variable);

/* A label for all that has none of its own, or NULL. It takes the running time of every thread, but
 * the waiting of `thread_state` alone: an idle thread is not read again, and would keep it. */
void label_reader_set_ambient(const struct label *label, uintptr_t thread_state);
const struct label *label_reader_ambient(void);

/* Both give NULL for no label. `context` is a contextvars.Context, or 0. */
const struct label *label_reader_of_thread(memory_reader *read, uintptr_t thread_state);
const struct label *label_reader_of_context(memory_reader *read, uintptr_t context);

/* What is left of a thread's label once it is known to be waiting. */
const struct label *label_reader_for_waiting(const struct label *label, uintptr_t thread_state);

#endif
