/* Continues the stack of a running greenlet through its parents, which wait for it as callers do.
 * That ends at gevent's or eventlet's hub: it only dispatches, and its own parent is wherever the
 * program first happened to wait.
 *
 * Needs no GIL, survives any address, and may run in a signal handler. */
#ifndef PROFPYTHON_PYTHON_GREENLET_STACK_H
#define PROFPYTHON_PYTHON_GREENLET_STACK_H

#include "runtime/python/greenlet_reader.h"
#include "runtime/python/greenlet_watch.h"

/* Visits the frames that lie outside the thread's own, from the innermost outwards. */
void greenlet_stack_visit_callers(struct object_reader *reader, struct greenlet_thread thread,
                                  struct frame_visitor visitor);

/* Whether the greenlet runs in this thread, or its frames are among those callers. */
bool greenlet_stack_includes(struct object_reader *reader, struct greenlet_thread thread,
                             uintptr_t greenlet);

#endif
