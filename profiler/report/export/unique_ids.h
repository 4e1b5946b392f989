/* Pids and thread ids for viewers that need them unique, which they are not across an exec, across
 * hosts, or in a long run. Zeroed, the set is empty. */
#ifndef PROFPYTHON_REPORT_EXPORT_UNIQUE_IDS_H
#define PROFPYTHON_REPORT_EXPORT_UNIQUE_IDS_H

#include "profiler/report/export/track.h"

struct track_ids {
  uint32_t pid;
  uint32_t tid;
};

struct unique_ids {
  struct intern_table pids;
  struct intern_table tids;
  uint32_t process; /* Of the last track, like the next two. */
  uint32_t pid;
  uint32_t tid;
  bool is_new_process;
  struct track_ids *by_process; /* Those of its first track. */
  struct track_ids *by_thread;
};

/* The first track with a pid or thread id keeps it. Later ones get a number above any that a system
 * gives out. False if memory ran out. */
bool unique_ids_assign(struct unique_ids *ids, const struct profile *profile,
                       const struct export_track *track);

/* Those that were assigned to the thread, or for thread 0 to the first track of the process. Zeros
 * if there is no such track. */
struct track_ids unique_ids_find(const struct unique_ids *ids, uint32_t process, uint32_t thread);

/* For a track that is no thread. 0 if memory ran out. */
uint32_t unique_ids_make_up_tid(struct unique_ids *ids);

void unique_ids_free(struct unique_ids *ids);

#endif
