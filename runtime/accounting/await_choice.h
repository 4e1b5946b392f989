/* Chooses the tasks that a scan reads, so that each has the same chance, and weights them to stand
 * for all. A task is known here only by a number, such as its address.
 *
 * The task that waits for a crowd is one in thousands, yet its await matters. So a parent of
 * several chosen tasks is read as well, and stands for itself alone.
 *
 * Reads no clock and makes no system call. Starts zeroed. Its user serialises access. */
#ifndef PROFPYTHON_ACCOUNTING_AWAIT_CHOICE_H
#define PROFPYTHON_ACCOUNTING_AWAIT_CHOICE_H

#include <stddef.h>
#include <stdint.h>

#include "runtime/accounting/await_account.h"

enum {
  AWAIT_CHOICE_MAX_LISTED = 1024,
  AWAIT_CHOICE_MAX_CHOSEN = 192,
  AWAIT_CHOICE_MAX_PARENTS = 32,
};

struct await_task {
  uintptr_t id;
  bool is_suspended; /* Its reader fills in these two. */
  struct context context;
  size_t child_count; /* Of a parent: the chosen tasks below it. */
};

struct await_choice {
  /* The listing. Of too many tasks it keeps those whose hash has no bit of `mask`. */
  size_t task_count;
  uint64_t seed;
  uint64_t mask;
  size_t listed_count;
  uintptr_t listed[AWAIT_CHOICE_MAX_LISTED];

  uint64_t scan_count;
  size_t chosen_count;
  struct await_task chosen[AWAIT_CHOICE_MAX_CHOSEN];
  size_t parent_count;
  struct await_task parents[AWAIT_CHOICE_MAX_PARENTS];
  /* The parent of the last crowd, or 0. It is read even when few of its children are left. */
  uintptr_t main_parent;
};

/* A listing gives every task, or a random part of them. `task_count` is the number of all. */
void await_choice_begin_listing(struct await_choice *choice, uint64_t seed);
void await_choice_list(struct await_choice *choice, uintptr_t id);
void await_choice_end_listing(struct await_choice *choice, size_t task_count);

/* Fills `chosen` from the last listing, with other tasks each time. */
void await_choice_choose(struct await_choice *choice, size_t count);

/* Takes each ancestor of each chosen task, from the nearest outwards. */
void await_choice_note_ancestor(struct await_choice *choice, uintptr_t id);

/* Leaves in `parents` those that are to be read. */
void await_choice_select_parents(struct await_choice *choice);

/* Once `chosen` and `parents` have been read. */
void await_choice_add_to(const struct await_choice *choice, struct await_account *account);

#endif
