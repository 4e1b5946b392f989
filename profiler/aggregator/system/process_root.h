/* Reaches the files of a process that has another root folder, as in a container, or another user,
 * whose rights then apply. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_PROCESS_ROOT_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_PROCESS_ROOT_H

#include <stddef.h>
#include <stdint.h>

/* What to put before the process's absolute paths, which is empty if they mean the same here. It
 * is the same for processes with the same root, and holds after they have ended. A process that
 * has already gone is taken to have had its parent's root. */
const char *process_root_prefix(uint32_t pid, uint32_t parent_pid);

/* How much of the path is such a prefix. */
size_t process_root_prefix_length(const char *path);

/* The path by which to read a file, valid until the next call. Read by its prefixed path, a link
 * in a container would lead to the host's files. */
const char *process_root_resolve(const char *path);

#endif
