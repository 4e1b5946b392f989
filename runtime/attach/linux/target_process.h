/* What the files of this folder share. */
#ifndef PROFPYTHON_ATTACH_LINUX_TARGET_PROCESS_H
#define PROFPYTHON_ATTACH_LINUX_TARGET_PROCESS_H

#include "runtime/attach/target_process.h"

/* The target's folder in /proc. It stays that process's, whoever takes its pid. */
int target_process_folder(void);

uint32_t target_process_pid(void);

/* The top of the main thread's machine stack. */
uintptr_t target_process_stack_top(void);

#endif
