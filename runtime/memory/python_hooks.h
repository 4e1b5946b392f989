/* Hooks for Python's three allocators: raw, memory and object. */
#ifndef PROFPYTHON_MEMORY_PYTHON_HOOKS_H
#define PROFPYTHON_MEMORY_PYTHON_HOOKS_H

/* Call it once, with the GIL, when there is a heap. That is before tracemalloc can start, so its
 * hooks wrap these, and it can start and stop without removing them. */
void python_hooks_install(void);

#endif
