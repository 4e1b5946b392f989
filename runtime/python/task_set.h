/* Lists tasks that are kept in a Python set. See task_kind.h. */
#ifndef PROFPYTHON_PYTHON_TASK_SET_H
#define PROFPYTHON_PYTHON_TASK_SET_H

#include "runtime/python/task_kind.h"

/* What the visitor gets as an entry. */
enum task_set_entry {
  TASK_SET_KEYS,
  TASK_SET_HASHES,
};

/* An address at which there is no set gives an empty listing. */
struct task_listing task_set_list(struct object_reader *reader, uintptr_t address,
                                  enum task_set_entry entry, const struct task_visitor *visitor);

enum task_outlook task_set_foresee(struct object_reader *reader,
                                   const struct task_listing *listing);

#endif
