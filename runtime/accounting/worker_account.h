/* Turns glances at a pool's worker into rows of tasks.
 *
 * A glance is cheap, and tells only whether the worker is idle and whether its task has changed.
 * Reading which task it is costs more, so a brief one is read only while a budget lasts. The others
 * are counted, and share a row. The items of a chunk share one too, except those that are long
 * enough for the glances to measure.
 *
 * Only the worker's own thread may use its account, which starts zeroed. All of this may run in a
 * signal handler. */
#ifndef PROFPYTHON_ACCOUNTING_WORKER_ACCOUNT_H
#define PROFPYTHON_ACCOUNTING_WORKER_ACCOUNT_H

#include <stdatomic.h>

#include "profiler/format/record.h"

enum {
  WORKER_BRIEF_TASK_US = 5000, /* A shorter one may fall between two glances. */
  WORKER_MAX_ROWS = 6,
  WORKER_NAMED_FUNCTION = 1, /* In a row: the function of the task that was last read. */
};

enum worker_state {
  WORKER_UNKNOWN,
  WORKER_IDLE,
  WORKER_RUNNING,
  WORKER_SENDING, /* Its task has returned. */
};

struct worker_glance {
  enum worker_state state;
  uintptr_t task;     /* Differs from one task to the next, unless the worker is idle in between. */
  uintptr_t argument; /* Differs from one item of a chunk to the next. 0 if none is running. */
};

struct task_details {
  uint64_t job;
  uint64_t item_count;
  uint64_t finished_count; /* Of the worker's earlier tasks, if its pool counts them. */
};

enum task_reading {
  TASK_READ,
  TASK_UNREADABLE, /* For now. */
  TASK_IS_NONE,    /* The frame runs something else than a pool's task. */
};

/* What the account may ask about the task that the glance has found. */
struct task_questions {
  enum task_reading (*read_task)(void *context, struct task_details *details);
  /* Moves `index` on to the first item from there that has the glance's argument. */
  bool (*find_item)(void *context, uint64_t *index);
  void *context;
};

/* One for the process, which starts zeroed. Its lead over the clock is the debt. */
struct worker_budget {
  _Atomic uint64_t paid_until_us;
};

/* From one item of a chunk on. */
struct chunk_place {
  uint64_t index;
  uint64_t start_us;
};

struct current_task {
  uintptr_t token; /* As the glances have it, or 0 while the worker is idle. */
  bool is_read;
  bool is_over;
  uint64_t start_us;
  struct chunk_place row; /* What is before this has been reported. */
  struct chunk_place item;
  uint64_t item_doubt_us; /* By how much that item's start may be wrong. */
  uintptr_t argument;
  unsigned missed_items;
};

struct worker_account {
  uint64_t glanced_us; /* The last glance held until then. */
  struct current_task task;
  struct task_details details; /* Of the last task that was read. */
  bool has_named_function;     /* A row has named that task's. */
  bool was_brief;              /* Of the last task. */
  uint64_t task_count;
  uint64_t unseen_count;    /* Of calls that only the pool's counter has told of. */
  struct record_task brief; /* The tasks that were not read, since the last that was. */
  size_t row_count;         /* The caller takes these away. They lack their thread. */
  struct record_task rows[WORKER_MAX_ROWS];
};

void worker_account_observe(struct worker_account *account, struct worker_budget *budget,
                            struct worker_glance glance, uint64_t now_us,
                            const struct task_questions *questions);

/* Whether the task has become too long to go unread. */
static inline bool worker_account_wants_glance(const struct worker_account *account,
                                               uint64_t now_us) {
  const struct current_task *task = &account->task;
  return task->token != 0 && !task->is_read && !task->is_over &&
         now_us >= task->start_us + WORKER_BRIEF_TASK_US;
}

/* Makes a row of the brief tasks that have none yet. */
void worker_account_settle(struct worker_account *account);

#endif
