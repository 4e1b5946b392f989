/* Stands before mmap and its kin. */
#ifndef PROFPYTHON_MEMORY_LINUX_MAPPING_HOOKS_H
#define PROFPYTHON_MEMORY_LINUX_MAPPING_HOOKS_H

#include "runtime/system/loaded_code.h"

/* What these two map is handed out through other hooks, and so is left out. False on failure. */
bool mapping_hooks_install(struct code_range interpreter, struct code_range allocator);

#endif
