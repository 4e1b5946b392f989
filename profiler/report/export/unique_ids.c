#include "profiler/report/export/unique_ids.h"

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
  ids->is_new_process = track->process != ids->process;
  if (ids->is_new_process) {
    ids->process = track->process;
    ids->pid = claim(&ids->pids, profile_process(profile, track->process)->pid);
  }
  ids->tid =
      claim(&ids->tids,
            track->thread != 0 ? profile_thread(profile, track->thread)->native_id : ids->pid);
  return ids->pid != 0 && ids->tid != 0;
}

void unique_ids_free(struct unique_ids *ids) {
  intern_table_free(&ids->pids);
  intern_table_free(&ids->tids);
}
