/* Makes this process fit to outlive the program that started it. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_DAEMON_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_DAEMON_H

#include <stdbool.h>
#include <stdint.h>

/* Lifts the soft limits that were meant for the program, and ignores the signals that a scheduler
 * sends to a whole job: the aggregator ends when its run does. The working folder must stay, since
 * the run may name the runtime library through it. */
void daemon_prepare(void);

/* Whether the root is part of a container's own command. When that container's first process ends,
 * the kernel kills the aggregator with all the others, and gives no notice. */
bool daemon_ends_with_container(uint32_t root_pid);

#endif
