/* What a pidfd tells of its process. */
#ifndef PROFPYTHON_SYSTEM_LINUX_PROCESS_DESCRIPTOR_H
#define PROFPYTHON_SYSTEM_LINUX_PROCESS_DESCRIPTOR_H

#include <stdbool.h>

/* The status, as `wait` gives it, of a process that has been waited for. False before Linux 6.15.
 */
bool process_descriptor_status(int descriptor, int *status);

#endif
