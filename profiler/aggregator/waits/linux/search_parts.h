/* What the files of the search share. */
#ifndef PROFPYTHON_AGGREGATOR_WAITS_LINUX_SEARCH_PARTS_H
#define PROFPYTHON_AGGREGATOR_WAITS_LINUX_SEARCH_PARTS_H

#include "profiler/aggregator/waits/blocker_search.h"
#include "profiler/aggregator/waits/linux/open_files.h"

/* The locks on files that have been read so far. Zeroed, it is empty. */
struct lock_list {
  struct held_lock *items;
  size_t count;
  size_t capacity;
  bool has_machine_locks; /* Those of /proc/locks. */
};

/* The living processes of the run, with the parents that they have now. Zeroed, it is unread. */
struct child_list {
  struct listed_child *items;
  size_t count;
};

/* Keeps the pids in order, each once. */
void wait_answer_add_pid(struct wait_answer *answer, uint32_t pid);

/* These two add pids to the answer, and return whether nobody else can end the wait. */
bool child_search_run(struct child_list *children, const struct process_table *processes,
                      const struct wait_question *question, const struct wait_object *object,
                      struct wait_answer *answer);
bool lock_search_run(struct lock_list *locks, const struct open_files *files,
                     const struct open_file *waiter, const struct wait_object *object,
                     struct wait_answer *answer);

void child_list_free(struct child_list *children);
void lock_list_free(struct lock_list *locks);

#endif
