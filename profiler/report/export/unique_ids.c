#include "profiler/report/export/unique_ids.h"

#include <stdlib.h>

enum {
  FIRST_MADE_UP_ID = 1000000000
};

/* 0 if memory ran out. */
static uint32_t claim(struct intern_table *taken, uint32_t id) {
  if (id == 0 || id >= FIRST_MADE_UP_ID || intern_table_find(taken, &id, sizeof(id)) != 0) {
    id = FIRST_MADE_UP_ID + taken->count;
  }
  return intern_table_add(taken, &id, sizeof(id)) != 0 ? id : 0;
}

bool unique_ids_assign(struct unique_ids *ids, const struct profile *profile,
                       const struct export_track *track) {
  if (ids->by_process == NULL) {
    ids->by_process = calloc((size_t)profile->process_count + 1, sizeof(*ids->by_process));
    ids->by_thread = calloc((size_t)profile->thread_count + 1, sizeof(*ids->by_thread));
  }
  if (ids->by_process == NULL || ids->by_thread == NULL) {
    return false;
  }
  ids->is_new_process = track->process != ids->process;
  if (ids->is_new_process) {
    ids->process = track->process;
    ids->pid = claim(&ids->pids, profile_process(profile, track->process)->pid);
  }
  ids->tid =
      claim(&ids->tids,
            track->thread != 0 ? profile_thread(profile, track->thread)->native_id : ids->pid);
  ids->by_thread[track->thread] = (struct track_ids){ids->pid, ids->tid};
  if (ids->is_new_process) {
    ids->by_process[track->process] = ids->by_thread[track->thread];
  }
  return ids->pid != 0 && ids->tid != 0;
}

struct track_ids unique_ids_find(const struct unique_ids *ids, uint32_t process, uint32_t thread) {
  if (ids->by_process == NULL) {
    return (struct track_ids){0};
  }
  return thread != 0 ? ids->by_thread[thread] : ids->by_process[process];
}

uint32_t unique_ids_make_up_tid(struct unique_ids *ids) {
  return claim(&ids->tids, 0);
}

void unique_ids_free(struct unique_ids *ids) {
  intern_table_free(&ids->pids);
  intern_table_free(&ids->tids);
  free(ids->by_process);
  free(ids->by_thread);
}
