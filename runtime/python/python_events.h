/* What the interpreter tells the runtime. No Python code can see these hooks. All of these
 * functions need the GIL. */
#ifndef PROFPYTHON_PYTHON_PYTHON_EVENTS_H
#define PROFPYTHON_PYTHON_PYTHON_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

/* `callback` gets each code object while it is still whole, just before it is freed. Call once. */
void python_events_on_code_free(void (*callback)(uintptr_t code));

/* `callback` runs in a forked child that goes on running Python, and so not in one that is about to
 * exec. Call once, when `posix` can be imported. */
bool python_events_on_fork(void (*callback)(void));

/* Removes the first audit hook, if it was added with `context`. No API does that, and while any
 * hook exists each audited call pays to build its arguments. */
void python_events_remove_audit_hook(const void *context);

#endif
