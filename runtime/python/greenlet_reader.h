/* Reads the objects of the greenlet package, from its version 2 on. Their layout is private, and
 * differs with its release and with Python's, so each offset is found by trying, and checked.
 * Until that has succeeded nothing is read.
 *
 * Needs no GIL, survives any address, and may run in a signal handler. Each function that gives an
 * object's address gives 0 for none. */
#ifndef PROFPYTHON_PYTHON_GREENLET_READER_H
#define PROFPYTHON_PYTHON_GREENLET_READER_H

#include "runtime/python/object_reader.h"
#include "runtime/python/raw_stack.h"

struct frame_visitor {
  void (*visit)(void *context, struct raw_frame frame);
  void *context;
};

/* Whether instances of greenlet's base type have the size that this reader expects. */
bool greenlet_reader_fits_type(uintptr_t type);

/* Takes a greenlet that the caller has just allocated, and not yet initialised. Learns the layout
 * from the first. Gives the main greenlet of the calling thread. */
uintptr_t greenlet_reader_main_of_new(uintptr_t greenlet);

/* The main greenlet of the thread in which this one has been started. */
uintptr_t greenlet_reader_main(struct object_reader *reader, uintptr_t greenlet);

/* The greenlet that runs in the thread of this main greenlet. 0 once that thread has ended. */
uintptr_t greenlet_reader_current(struct object_reader *reader, uintptr_t main);

uintptr_t greenlet_reader_parent(struct object_reader *reader, uintptr_t greenlet);

/* These two are for a suspended greenlet. The frames come from the innermost outwards. The second
 * is false, and visits none, if the greenlet is not suspended or its frames make no sense. */
uintptr_t greenlet_reader_context(struct object_reader *reader, uintptr_t greenlet);
bool greenlet_reader_visit_frames(struct object_reader *reader, uintptr_t greenlet,
                                  struct frame_visitor visitor);

#endif
