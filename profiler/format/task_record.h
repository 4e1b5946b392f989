/* The fields of the records that say which tasks a pool's workers ran, and who submitted them.
 * Each side writes what it sees, and the reader joins the two by pool and job. */
#ifndef PROFPYTHON_FORMAT_TASK_RECORD_H
#define PROFPYTHON_FORMAT_TASK_RECORD_H

#include <stdint.h>

/* The numbers are part of the format. */
enum task_flag {
  TASK_HAS_ENDED = 1 << 0,
  TASK_IS_ESTIMATE = 1 << 1,
  TASK_CONTINUES_CHUNK = 1 << 2, /* The worker got it together with the one before. */
};

/* One task, or several calls of one function that followed each other. */
struct record_task {
  uint64_t thread;
  uint64_t function; /* 0 for that of the thread's task before. */
  uint64_t job;      /* The number of its submission, or 0. */
  uint64_t start_us;
  uint64_t length_us;
  uint64_t idle_us; /* The part of that which lay between the calls. */
  uint64_t count;
  uint64_t flags;
};

/* `count` submissions from one place, whose jobs are numbered on from `job`. */
struct record_submission {
  uint64_t thread;
  uint64_t context;
  uint64_t pool;
  uint64_t job;
  uint64_t count;
  uint64_t time_us;   /* Of the first. */
  uint64_t length_us; /* From then until the last. */
  uint64_t function;  /* Of the first. Only where nothing else counts the jobs that run unseen. */
};

/* A thread takes tasks from a pool. */
struct record_worker {
  uint64_t thread;
  uint64_t pool; /* Names it in the whole run. 0 stands for the children of one process. */
};

#endif
