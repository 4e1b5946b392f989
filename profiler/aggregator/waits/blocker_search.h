/* Asks the kernel who could end a wait for pipes, sockets, file locks or children. Pids are the
 * aggregator's own, unless a comment says otherwise. */
#ifndef PROFPYTHON_AGGREGATOR_WAITS_BLOCKER_SEARCH_H
#define PROFPYTHON_AGGREGATOR_WAITS_BLOCKER_SEARCH_H

#include "profiler/aggregator/processes/process_table.h"

enum {
  BLOCKERS_MAX_COUNT = RECORD_MAX_NUMBERS / RECORD_BLOCKER_WIDTH,
  BLOCKERS_NAME_SIZE = 256,
};

struct wait_question {
  uint32_t pid;
  bool shares_pids; /* The pids that it names mean the same here. */
  uint64_t began_us;
  const struct wait_object *objects;
  size_t object_count;
};

struct wait_answer {
  /* What all of the objects have in common. */
  enum target_kind kind;
  char name[BLOCKERS_NAME_SIZE];
  size_t name_size;
  uint32_t pids[BLOCKERS_MAX_COUNT]; /* In rising order. */
  size_t pid_count;
  uint32_t tid; /* Of the only pid, if its thread is known. */
  bool is_complete;
};

/* Keeps what it has read of the kernel's tables, for all the questions of one moment. */
struct blocker_search;

/* Notes which pipes and sockets the root has inherited. NULL if memory ran out, or the system
 * tells nothing. */
struct blocker_search *blocker_search_create(const struct process_table *processes);

/* False if the process cannot be seen, as when it is ending. */
bool blocker_search_answer(struct blocker_search *search, const struct wait_question *question,
                           struct wait_answer *answer);

/* Drops what has been read, so that the next answer is up to date. */
void blocker_search_forget(struct blocker_search *search);

void blocker_search_free(struct blocker_search *search);

#endif
