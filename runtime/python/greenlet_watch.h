/* Keeps track of greenlets, since their package has no list of them. It wraps the C constructor and
 * destructor of their type, which no Python code can see. A switch runs none of this. */
#ifndef PROFPYTHON_PYTHON_GREENLET_WATCH_H
#define PROFPYTHON_PYTHON_GREENLET_WATCH_H

#include <stdbool.h>
#include <stdint.h>

enum {
  GREENLET_WATCH_ADDRESS_UNIT = 8 /* Numbers that all end in zeros would collide in a set. */
};

struct greenlet_thread {
  uintptr_t main; /* Its main greenlet. 0 if it has made no greenlet. */
  uintptr_t hub;  /* The greenlet that runs gevent's or eventlet's event loop in it, or 0. */
};

/* With the GIL, and no exception set. True if it starts now: the package has been imported, and is
 * of a version that can be read. */
bool greenlet_watch_try_to_start(void);

/* With the GIL, in a forked child. Forgets all greenlets but the one that forked. */
void greenlet_watch_follow_fork(void);

/* The rest needs no GIL, and may run in a signal handler. */

/* A Python set of the addresses of the greenlets that count as tasks, each divided by the unit. */
uintptr_t greenlet_watch_tasks(void);

/* By what the interpreter calls the thread's id, and by its main greenlet. */
struct greenlet_thread greenlet_watch_thread(uintptr_t handle);
uintptr_t greenlet_watch_hub(uintptr_t main);

#endif
