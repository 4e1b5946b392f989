#include "profiler/model/reading/party_index.h"

#include <stdlib.h>

/* A process, with `owner` 0 and its pid, or a thread, with its process and its tid. */
struct party_entry {
  uint32_t owner;
  uint32_t system_id;
  uint64_t start_unix_us;
  uint32_t id;
};

static int compare_entries(const void *one, const void *other) {
  const struct party_entry *first = one;
  const struct party_entry *second = other;
  if (first->owner != second->owner) {
    return first->owner < second->owner ? -1 : 1;
  }
  if (first->system_id != second->system_id) {
    return first->system_id < second->system_id ? -1 : 1;
  }
  if (first->start_unix_us != second->start_unix_us) {
    return first->start_unix_us < second->start_unix_us ? -1 : 1;
  }
  return (first->id > second->id) - (first->id < second->id);
}

bool party_index_build(struct party_index *index, const struct profile *profile,
                       uint32_t first_process) {
  uint32_t first_thread = profile->thread_count + 1;
  while (first_thread > 1 && profile_thread(profile, first_thread - 1)->process >= first_process) {
    first_thread--;
  }
  size_t most = (size_t)(profile->process_count + 1 - first_process) +
                (profile->thread_count + 1 - first_thread);
  *index = (struct party_index){profile, calloc(most + 1, sizeof(*index->entries)), 0};
  if (index->entries == NULL) {
    return false;
  }
  for (uint32_t id = first_process; id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    index->entries[index->count++] =
        (struct party_entry){0, process->pid, process->start_unix_us, id};
  }
  for (uint32_t id = first_thread; id <= profile->thread_count; id++) {
    const struct profile_thread *thread = profile_thread(profile, id);
    index->entries[index->count++] =
        (struct party_entry){thread->process, thread->native_id, thread->start_unix_us, id};
  }
  qsort(index->entries, index->count, sizeof(*index->entries), compare_entries);
  return true;
}

/* The last to have started with this id by that time, or 0. */
static uint32_t find(const struct party_index *index, uint32_t owner, uint32_t system_id,
                     uint64_t unix_us) {
  const struct party_entry wanted = {owner, system_id, unix_us, UINT32_MAX};
  size_t low = 0;
  size_t high = index->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (compare_entries(&index->entries[middle], &wanted) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const struct party_entry *entry = low > 0 ? &index->entries[low - 1] : NULL;
  return entry != NULL && entry->owner == owner && entry->system_id == system_id ? entry->id : 0;
}

void party_index_complete(const struct party_index *index, uint32_t own_process, uint64_t unix_us,
                          struct wait_party *party) {
  if (party->thread != 0) {
    party->process = profile_thread(index->profile, party->thread)->process;
    party->tid = profile_thread(index->profile, party->thread)->native_id;
  } else if (party->pid != 0) {
    party->process = find(index, 0, party->pid, unix_us);
  } else if (party->tid != 0) {
    party->process = own_process;
  }
  if (party->process == 0) {
    return;
  }
  party->pid = profile_process(index->profile, party->process)->pid;
  if (party->thread == 0 && party->tid != 0) {
    party->thread = find(index, party->process, party->tid, unix_us);
  }
}

void party_index_free(struct party_index *index) {
  free(index->entries);
  *index = (struct party_index){0};
}
