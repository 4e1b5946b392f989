/* Reaches the files of a process that has another root folder, as in a container. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_PROCESS_ROOT_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_PROCESS_ROOT_H

#include <stddef.h>
#include <stdint.h>

/* What to put before the process's absolute paths, which is empty if they mean the same here. It
 * is the same for processes with the same root, and holds after they have ended. */
const char *process_root_prefix(uint32_t pid);

/* How much of the path is such a prefix. */
size_t process_root_prefix_length(const char *path);

#endif
