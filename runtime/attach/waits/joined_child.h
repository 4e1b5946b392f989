/* A child of multiprocessing's fork server is joined by a wait on a pipe that leads to the server.
 * Only the frames say which child is meant. */
#ifndef PROFPYTHON_ATTACH_WAITS_JOINED_CHILD_H
#define PROFPYTHON_ATTACH_WAITS_JOINED_CHILD_H

#include "runtime/threads/thread_table.h"

/* For a thread that is blocked in `poll`: the pid of such a child, as the target knows it, or 0. */
uint32_t joined_child_find(struct sampled_thread *thread);

#endif
