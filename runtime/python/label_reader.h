/* Finds the label of a thread or of a task, without running Python. A label is kept in a context
 * variable, so it follows a task as any context variable does. The label_reader_of_ functions need
 * no GIL, may run in a signal handler, and cost nothing until the program has made a label. */
#ifndef PROFPYTHON_PYTHON_LABEL_READER_H
#define PROFPYTHON_PYTHON_LABEL_READER_H

#include "runtime/python/label.h"
#include "runtime/system/safe_memory.h"

/* What follows the object's head in each value of the variable. */
struct label_mark {
  const struct label *label;
  /* The label's address with all bits flipped. It tells a mark from stray memory. */
  uintptr_t seal;
};

/* Names the contextvars.ContextVar, which must never be freed, and gives its hash. */
void label_reader_watch(uintptr_t variable, uint64_t hash);

/* For a watcher of another process, which has to copy each label: `read_value` gives the label
 * that a value of the variable stands for. */
void label_reader_read_values_with(const struct label *(*read_value)(uintptr_t value));

/* Sets the ambient label: that of all work that has no label of its own. NULL for none. It covers
 * the running time of every thread, but only the waiting of `thread_state`: an idle thread is not
 * read again, and would keep a label that has since changed. */
void label_reader_set_ambient(const struct label *label, uintptr_t thread_state);
const struct label *label_reader_ambient(void);

/* Both give NULL for no label. `context` is a contextvars.Context, or 0. */
const struct label *label_reader_of_thread(memory_reader *read, uintptr_t thread_state);
const struct label *label_reader_of_context(memory_reader *read, uintptr_t context);

/* The label for a thread's waiting: `label`, or NULL if that is an ambient label which another
 * thread has set. */
const struct label *label_reader_for_waiting(const struct label *label, uintptr_t thread_state);

#endif
