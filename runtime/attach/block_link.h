/* The leader's link to a program that has attached the profiler to itself, for profpython.record.
 * The other side is python/profpython/_attachment.py.
 *
 * The leader prints its pid, and gets a byte on standard input once it is allowed to read the
 * program. It prints the aggregator's pid when the watchers are at work, or 0. A second byte, or
 * the end of the input, stops the run. Standard error ends when the profile is whole. */
#ifndef PROFPYTHON_ATTACH_BLOCK_LINK_H
#define PROFPYTHON_ATTACH_BLOCK_LINK_H

#include <stdbool.h>

/* The launcher's first operand. The second is the address that the run is to have. */
#define BLOCK_LINK_OPERAND "--for-block"

/* Goes on in a new process, which is not the program's child, and returns once that may begin.
 * False if the program has gone. */
bool block_link_open(void);

/* Does not wait. */
bool block_link_is_released(void);

#endif
