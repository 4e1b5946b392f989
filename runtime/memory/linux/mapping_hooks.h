/* Hooks for mmap, munmap, mremap and madvise, and for the calls by which a library releases the GIL
 * and takes it back. */
#ifndef PROFPYTHON_MEMORY_LINUX_MAPPING_HOOKS_H
#define PROFPYTHON_MEMORY_LINUX_MAPPING_HOOKS_H

#include "runtime/system/loaded_code.h"

/* Mappings that the code of `interpreter` or `allocator` makes are left out, since other hooks
 * count the blocks handed out from them. False on failure. */
bool mapping_hooks_install(struct code_range interpreter, struct code_range allocator);

#endif
