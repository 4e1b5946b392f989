/* The root's standard error, which the aggregator holds in case the root is killed. Whoever reads
 * the other end waits for all holders, so the aggregator must let go when the root does. Windows
 * passes none.
 *
 * Until it is written to, the descriptor lies unread in a socket, its slot. The root has the slot
 * too, and by reading it can close the descriptor even while the aggregator is stopped. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_ROOT_CONSOLE_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_ROOT_CONSOLE_H

#include "profiler/system/run_pipe.h"

/* Takes over RUN_CONSOLE_DESCRIPTOR. False if it has closed that instead. */
bool root_console_open(void);

/* Borrowed. Negative unless it is open. */
run_pipe_t root_console_slot(void);

/* True if the root goes on without it, under any number, or if that cannot be told. */
bool root_console_is_given_up(uint32_t root_pid);

/* Gives up on a reader that takes nothing for a second. */
void root_console_write(const char *text);

void root_console_close(void);

#endif
