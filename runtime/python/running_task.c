#include "runtime/python/running_task.h"

#include "runtime/python/dict_reader.h"
#include "runtime/python/layout.h"
#include "runtime/python/task_lists.h"
#include "runtime/python/value_path.h"

enum {
  MAX_ENTRIES = 64
};

/* Before 3.14 one dictionary has the running task of each loop. A task runs in its own context,
 * which tells whose thread it is on. */
static uintptr_t find_by_context(struct object_reader *reader, uintptr_t thread_state) {
  uintptr_t context = object_reader_word(reader, thread_state + python_layout.thread.context);
  if (context == 0) {
    return 0;
  }
  struct dict_table tasks =
      dict_reader_table(reader, value_path_of(reader, 0, "asyncio.tasks:_current_tasks"));
  size_t count = dict_reader_entry_count(reader, tasks);
  for (size_t i = 1; i <= count && i <= MAX_ENTRIES; i++) {
    uintptr_t task = dict_reader_entry_value(reader, tasks, count - i);
    if (task != 0 && asyncio_set_tasks.context(reader, task) == context) {
      return task;
    }
  }
  return 0;
}

uintptr_t running_task_find(struct object_reader *reader, uintptr_t thread_state) {
  size_t distance = python_layout.asyncio.running_task_before_list;
  return distance != 0 ? object_reader_word(reader, task_lists_head(thread_state) - distance)
                       : find_by_context(reader, thread_state);
}
