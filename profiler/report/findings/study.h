/* What all kinds of finding start from: the graph of the run, what each of its nodes was for, and
 * which of its lanes did the same job.
 *
 * A node's length is as recorded. Its cost is what it takes on a quiet machine. */
#ifndef PROFPYTHON_REPORT_FINDINGS_STUDY_H
#define PROFPYTHON_REPORT_FINDINGS_STUDY_H

#include "profiler/report/analysis/launches.h"
#include "profiler/report/findings/curve.h"
#include "profiler/report/graph/graph.h"

enum use {
  USE_NONE,
  USE_WORK,    /* A task or the program's own code, also while it sleeps or reads. */
  USE_GIL,     /* Such work waits for the GIL. */
  USE_WAIT,    /* For another part of the program. */
  USE_LIBRARY, /* A thread of a native library computes. */
  USE_START,   /* A child starts, imports or exits, or its parent starts or ends it. */
  USE_SEND,    /* Pickling, or handing tasks and results on. */
};

struct node_facts {
  enum use use;
  float company;     /* How many of its group were busy meanwhile, with its own lane. */
  float full_share;  /* Of its length, for which all of them were. */
  bool is_explained; /* An earlier finding is about its time. */
};

struct lane_facts {
  uint32_t group; /* An index. */
  uint32_t entry; /* A frame of the user's outermost function, where it worked longest. Or 0. */
  uint64_t last_work_us;
  double cpu_us;
  double work_cpu_us; /* These two are the cost of its USE_WORK. */
  double work_delay_us;
  bool is_in_child;
  bool is_in_pool;
  bool is_in_service;
  bool is_in_event_loop;
  bool takes_from_queue; /* The user's code in it waits for items. */
  bool leads_children;
};

enum group_kind {
  GROUP_OTHER,  /* One lane that is none of the below. */
  GROUP_LEADER, /* The main thread of the program, or of a script that is a step of it. */
  GROUP_POOL,
  GROUP_BY_HAND, /* The user's threads or processes that run the same function. */
  GROUP_SCRIPTS, /* Python commands that work side by side. */
  GROUP_SERVICE, /* Meant to be idle until they are asked, as a server's workers are. */
};

/* Lanes that do the same job, and whose lives overlap. */
struct group {
  enum group_kind kind;
  uint32_t job;   /* Groups that follow each other in the same job share it, and are neighbours. */
  uint32_t first; /* Its lanes, as indexes into `members`. */
  uint32_t end;
  uint32_t width;  /* The most that were alive at once. */
  uint32_t leader; /* The index of the lane that they work for. */
  uint32_t pool;   /* The id of the graph's pool that has its tasks, or 0. */
  struct stretch life;
  uint64_t last_work_us;
  double work_cpu_us;
  double work_delay_us;
  bool is_of_threads;
  bool takes_from_queue;
  bool has_workers; /* They do a share of the work, and should be kept busy. */
};

struct study {
  const struct profile *profile;
  struct code_index code;
  struct roles roles;
  struct launch *launches; /* By process. */
  struct place *places;    /* By stack. */
  struct graph graph;
  struct node_facts *nodes; /* These two are by the graph's indexes. */
  struct lane_facts *lanes;
  uint32_t *main_lanes; /* By process: the id of its main lane, or 0. */
  struct group *groups;
  uint32_t group_count;
  uint32_t *members;    /* Indexes of lanes, by group and start. */
  struct curve waiting; /* 1 while a leader waits for other parts of the program. */
};

/* Borrows the profile. Free the study even if memory ran out, which gives false. */
bool study_build(struct study *study, const struct profile *profile);

/* A part of study_build. */
bool groups_find(struct study *study);

/* The record of the wait that a blocked node is a part of, or NULL. */
const struct profile_wait *study_wait_of(const struct study *study, uint32_t index);

/* The user's innermost frame, or failing that the innermost one of a package, or 0. */
uint32_t study_frame_of(const struct study *study, uint32_t stack);

/* The user's frame that called this one, or 0. */
uint32_t study_caller_of(const struct study *study, uint32_t frame);

/* The node that another lane was at in the middle of this one. */
const struct node *study_node_beside(const struct study *study, uint32_t lane,
                                     const struct node *node);

/* By stack: whether a task of the process was suspended further in. A task that waits there waits
 * for that one. The caller frees it. NULL if memory ran out. */
bool *study_find_outer_awaits(const struct study *study, uint32_t process);

void study_free(struct study *study);

/* USE_NONE if a finding has explained the node. */
static inline enum use study_open_use(const struct study *study, uint32_t index) {
  return study->nodes[index].is_explained ? USE_NONE : study->nodes[index].use;
}

static inline const struct group *study_group_of(const struct study *study, uint32_t lane) {
  return &study->groups[study->lanes[lane].group];
}

static inline struct stretch node_stretch(const struct node *node) {
  return (struct stretch){node->start_us, node->end_us};
}

static inline double node_cost_us(const struct node *node) {
  return node->cpu_us + node->delay_us;
}

/* On a core, or waiting for one. */
static inline bool node_is_running(const struct node *node) {
  return node->activity == ACTIVITY_UNKNOWN ? node->cpu_us > 0
                                            : !activity_is_waiting(node->activity);
}

static inline double group_cost_us(const struct group *group) {
  return group->work_cpu_us + group->work_delay_us;
}

static inline double lesser(double one, double other) {
  return one < other ? one : other;
}

static inline double greater(double one, double other) {
  return one > other ? one : other;
}

#endif
