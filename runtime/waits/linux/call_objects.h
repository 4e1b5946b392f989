/* Reads from a call's arguments which descriptors, file lock or child it waits for. */
#ifndef PROFPYTHON_WAITS_LINUX_CALL_OBJECTS_H
#define PROFPYTHON_WAITS_LINUX_CALL_OBJECTS_H

#include "runtime/waits/wait_target.h"

/* Of a call that has ended: what ended it, or else the only thing that it waited for. Of one that
 * goes on: the first. Its kind is WAIT_OBJECT_OTHERS if there is no such thing. `has_others` is set
 * if the call waited for more. */
struct wait_object call_objects_choose(const struct wait_call *call, bool *has_others);

/* The range that a `struct flock` describes. Its kind is WAIT_OBJECT_OTHERS unless the command of
 * `fcntl` sets a lock, and the range counts from the start of the file. */
struct flock;
struct wait_object call_objects_of_range(int descriptor, int command, const struct flock *range);

struct wait_object call_objects_of_flock(int descriptor, int operation);

/* Of a call of wait4 or waitid. */
struct wait_object call_objects_of_child(const struct wait_call *call);

bool call_objects_sets_lock(int command);

#endif
