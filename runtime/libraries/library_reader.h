/* Adds to a stack what the frames of known libraries hold: the request or task that it serves, and
 * the places in templates. Call it straight after the walk, while the frames are as they were. It
 * uses the stack's window. Needs no GIL, and may run in a signal handler. */
#ifndef PROFPYTHON_LIBRARIES_LIBRARY_READER_H
#define PROFPYTHON_LIBRARIES_LIBRARY_READER_H

#include "runtime/python/object_reader.h"
#include "runtime/python/raw_stack.h"
#include "runtime/system/thread_identity.h"

/* For the stack of the calling thread. One that is short of machine stack gets only what follows
 * from the code. */
void library_reader_read_own(const struct thread_identity *caller, struct raw_stack *stack);

/* Adds only what follows from the code, for a stack that will stand for all others with the same
 * instructions. */
void library_reader_read_code(struct raw_stack *stack);

/* For the stack of another thread. False if it has added nothing. */
bool library_reader_read_other(struct raw_stack *stack);

/* For the stack of a suspended task. It may reset `reader`. */
void library_reader_read_suspended(struct object_reader *reader, struct raw_stack *stack);

#endif
