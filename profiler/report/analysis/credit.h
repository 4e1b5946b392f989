/* Decides which frame of a stack is credited with its time, which is how text reports fold library
 * frames and plumbing away. docs/attribution.md gives the rules. Each stack's credit follows from
 * its parent's, so the cost does not depend on depth. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_CREDIT_H
#define PROFPYTHON_REPORT_ANALYSIS_CREDIT_H

#include "profiler/report/analysis/code_index.h"

/* The facts about a process that change what its stacks mean. They combine as bits. */
enum credit_mode {
  CREDIT_MODE_FORKED = 1,
  CREDIT_MODE_USERS_COMMAND = 2,
  CREDIT_MODE_COUNT = 4,
};

/* In rising order of priority: an inner frame takes the credit from an owner of a lower kind. */
enum owner_kind {
  OWNER_PLUMBING, /* No task is running. */
  OWNER_IMPORT,   /* The top level of a library's module, which plumbing imports. */
  OWNER_LIBRARY,  /* The task is a library's, and this is its innermost frame in that library. */
  OWNER_USER,
  /* Only rows of reports have this kind. Their credits have OWNER_PLUMBING and `is_compiled_task`.
   */
  OWNER_COMPILED_TASK,
};

/* Frames are named by the stack that ends in them. */
struct credit {
  uint32_t owner;
  uint32_t call; /* The frame that names what the owner called, or 0. */
  enum owner_kind owner_kind;
  bool is_importing; /* Somewhere inside the owner. */
  bool is_in_worker; /* In a worker process or a thread, and so off the main program's path. */
  bool is_in_thread;
  bool is_idle; /* Waiting here holds nothing up. */
  bool is_in_native_thread;
  bool is_at_task_call;  /* The innermost Python frame is plumbing that calls tasks. */
  bool is_compiled_task; /* And its time is the task's. The analysis decides that by the samples. */
  bool is_in_event_loop; /* Waiting here stands for the awaits of its tasks. */
};

/* The credits by stack, which the caller frees, or NULL if memory ran out. */
struct credit *credit_assign(const struct profile *profile, const struct code_index *code,
                             unsigned mode, bool keeps_all_frames);

#endif
