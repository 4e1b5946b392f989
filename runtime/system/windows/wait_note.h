/* Windows does not tell what a thread waits for, so the thread leaves a note. */
#ifndef PROFPYTHON_SYSTEM_WINDOWS_WAIT_NOTE_H
#define PROFPYTHON_SYSTEM_WINDOWS_WAIT_NOTE_H

#include <stdint.h>

/* The caller is about to wait on this handle or address. 0 once the wait is over. */
void wait_note_leave(uintptr_t object);

#endif
