/* What can be learnt of a process from outside, beyond its `process_info`. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_PROCESS_VIEW_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_PROCESS_VIEW_H

#include <stddef.h>

#include "profiler/system/process_info.h"

/* Far cheaper than reading a `process_info`. False if no process has this pid. */
bool process_view_cpu_us(uint32_t pid, uint64_t *cpu_us);

/* Whether a process has this pid, and yet its `process_info` cannot be read. */
bool process_view_is_hidden(uint32_t pid);

uint64_t process_view_children_cpu_us(const struct process_info *info);

/* On the monotonic clock. It may be early by one of the kernel's units. */
uint64_t process_view_birth_us(const struct process_info *info);

/* Reads as many of its arguments as fit, each ended by a zero byte but perhaps the last. Returns
 * their size, which is 0 if they cannot be seen. */
size_t process_view_arguments(uint32_t pid, char *text, size_t capacity);

/* Whether a process can go on as another program, as after `exec`. */
bool process_view_can_change_program(void);

#endif
