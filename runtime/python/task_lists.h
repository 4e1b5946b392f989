/* Lists asyncio's tasks since 3.14. Each thread has a list of its own, which runs through the tasks
 * themselves. See task_kind.h. */
#ifndef PROFPYTHON_PYTHON_TASK_LISTS_H
#define PROFPYTHON_PYTHON_TASK_LISTS_H

#include "runtime/python/task_kind.h"

/* Finds where a thread's state keeps its list. It can fail while the newest
 * thread's tasks change. */
bool task_lists_locate(void);

/* The address of the head of the list in a thread's state. */
uintptr_t task_lists_head(uintptr_t thread);

/* An entry is the link inside a task. */
struct task_listing task_lists_list(struct object_reader *reader,
                                    const struct task_visitor *visitor);

enum task_outlook task_lists_foresee(struct object_reader *reader,
                                     const struct task_listing *listing);

#endif
