/* The threads, suspended tasks and unprofiled processes of a run, in groups that have one stack and
 * do the same. The group that most likely explains a stall comes first. */
#ifndef PROFPYTHON_REPORT_TEXT_STACK_GROUPS_H
#define PROFPYTHON_REPORT_TEXT_STACK_GROUPS_H

#include "profiler/report/stacks/shown_frames.h"
#include "profiler/report/stacks/thread_states.h"

enum member_kind {
  MEMBER_THREAD,
  MEMBER_TASKS, /* Those of one process that are suspended at one stack. */
  MEMBER_UNPROFILED,
};

struct stack_member {
  enum member_kind kind;
  uint32_t process;
  uint32_t thread; /* Or 0. */
  uint32_t count;
  bool is_idle; /* It waits for work. */
  /* The rest are ids in the tables of `stack_groups`. */
  uint32_t frames;
  uint32_t doing; /* Words for what it does, without the length of time. */
  uint32_t place; /* Equal for members that may share a group. */
  uint32_t peers; /* Equal for members that have the same job, and so would be expected to. */
  uint32_t group;
};

/* In the order in which they are shown. */
enum group_rank {
  RANK_ALARMING, /* Stopped, or dead. */
  RANK_ODD,      /* Most of their peers are elsewhere. */
  RANK_ORDINARY,
  RANK_UNPROFILED,
  RANK_IDLE,
  RANK_HELPER,
  RANK_ENDED,
};

struct stack_group {
  const struct stack_member *members;
  size_t member_count;
  uint64_t count; /* Of threads, tasks or processes. */
  enum group_rank rank;
  bool is_main;    /* The main thread of the main process. */
  bool does_alike; /* Otherwise the members wait for different things of one kind. */
};

struct stack_groups {
  struct thread_states states;
  struct stack_group *items;
  size_t count;
  size_t ended_thread_count; /* Of those that are left out. */
  struct stack_member *members;
  size_t member_count;
  size_t member_capacity;
  struct intern_table frames; /* Arrays of `shown_frame`. */
  struct intern_table keys;   /* The other texts and keys of the members. */
};

/* Borrows the analysis. Free the groups even if memory ran out, which gives false. */
bool stack_groups_build(struct stack_groups *groups, const struct analysis *analysis,
                        bool keeps_all_frames);

/* The outermost first. */
const struct shown_frame *stack_group_frames(const struct stack_groups *groups,
                                             const struct stack_group *group, size_t *count);

void stack_groups_free(struct stack_groups *groups);

#endif
