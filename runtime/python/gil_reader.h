/* Who holds the GIL, who waits for it, and who is collecting garbage. All functions except
 * gil_reader_start need no GIL and may run in a signal handler. Each takes a hint with which
 * thread_state_find has just succeeded.
 *
 * Where a patch release has moved the fields, every thread seems to hold the GIL, and none to wait
 * for it or to collect. */
#ifndef PROFPYTHON_PYTHON_GIL_READER_H
#define PROFPYTHON_PYTHON_GIL_READER_H

#include "runtime/python/thread_state.h"

/* Call once, with the GIL. */
void gil_reader_start(const struct thread_state_hint *caller);

/* Instead, for the main interpreter of another process. */
void gil_reader_start_outside(uintptr_t interpreter);

/* In a free-threaded build: whether the thread may touch Python's objects. */
bool gil_reader_is_holder(const struct thread_state_hint *thread);

/* Whether this thread state holds the main interpreter's GIL. False in a free-threaded build. Only
 * for a thread of this process. */
bool gil_reader_is_held_by(uintptr_t thread_state);

bool gil_reader_is_collecting(const struct thread_state_hint *thread);

/* Whether an address lies in the main interpreter's GIL. This needs no hint, and reads nothing. */
bool gil_reader_is_in_main_gil(uintptr_t address);

/* These two are for a thread that waits in the main interpreter's GIL. The first is the handle of
 * the thread that took it last, or 0. The second changes whenever another thread takes it. */
uintptr_t gil_reader_last_holder(void);
uintptr_t gil_reader_switch_count(void);

/* Whether a thread that waits on this address waits for its GIL. */
bool gil_reader_has_address(const struct thread_state_hint *thread, uintptr_t address);

#endif
