/* What each stack says about the role of its thread in parallel work. A stack's place
 * follows from its parent's. Frames are named by the stack that ends in them, and 0 is none. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_PLACES_H
#define PROFPYTHON_REPORT_ANALYSIS_PLACES_H

#include "profiler/report/analysis/roles.h"

/* Frames that a forked worker has inherited do not count. */
struct place {
  uint32_t outer_frame; /* The user's outermost frame. */
  uint32_t inner_frame; /* The user's innermost. */
  uint32_t step_frame;  /* The user's line that starts, imports or sends. */
  bool is_users : 1;    /* The stack's innermost frame is the user's. */
  bool is_in_child : 1; /* Of multiprocessing, or of the like. */
  bool is_in_pool : 1;
  bool is_in_service : 1;
  bool is_in_plumbing : 1;
  bool is_in_worker_loop : 1; /* Running there is a task in C, and waiting there is idling. */
  bool is_in_event_loop : 1;
  bool is_in_coroutine : 1; /* Under a frame of the user's that an event loop has called. */
  bool is_in_library_thread : 1;
  bool is_launching : 1;
  bool is_booting : 1;
  bool is_importing : 1;
  bool is_pickling : 1;
  bool is_passing : 1;
  bool is_in_proxy : 1;
  bool is_downloading : 1;
  bool is_unknown : 1; /* It was not sampled. */
};

/* The places by stack, which the caller frees, or NULL if memory ran out. */
struct place *places_find(const struct profile *profile, const struct code_index *code,
                          const struct roles *roles);

#endif
