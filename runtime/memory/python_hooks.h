/* Stands before Python's three allocators. */
#ifndef PROFPYTHON_MEMORY_PYTHON_HOOKS_H
#define PROFPYTHON_MEMORY_PYTHON_HOOKS_H

/* Call it once, with the GIL, when there is a heap. That is before tracemalloc can start, which
 * then lies over these hooks and may come and go. */
void python_hooks_install(void);

#endif
