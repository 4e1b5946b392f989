#include "profiler/model/reading/wait_joining.h"

#include <stdlib.h>

enum {
  /* A release is stamped a little before or after the call that wakes the waiter. */
  RELEASE_SLACK_US = 200,
  FIRST_LEAST_WEIGHT_US = 1024,
};

static int compare(uint64_t first, uint64_t second) {
  return (first > second) - (first < second);
}

static int compare_places(const struct profile_wait *first, const struct profile_wait *second) {
  int order = compare(first->thread, second->thread);
  return order != 0 ? order : compare(first->start_unix_us, second->start_unix_us);
}

static int compare_waits(const void *one, const void *other) {
  const struct loaded_wait *first = one;
  const struct loaded_wait *second = other;
  int order = compare_places(&first->wait, &second->wait);
  return order != 0 ? order : compare(first->order, second->order);
}

static int compare_release_times(const void *one, const void *other) {
  const struct loaded_release *first = one;
  const struct loaded_release *second = other;
  int order = compare(first->unix_us, second->unix_us);
  return order != 0 ? order : compare(first->thread, second->thread);
}

static int compare_releases(const void *one, const void *other) {
  const struct loaded_release *first = one;
  const struct loaded_release *second = other;
  int order = compare(first->key, second->key);
  return order != 0 ? order : compare_release_times(one, other);
}

static void drop_blockers(struct wait_loader *loader, struct profile_wait *wait) {
  loader->blocker_count -= wait->blocker_count;
  free(wait->blockers);
}

/* A poll's record of an open wait may arrive after the thread's own record of its end. */
static void merge(struct wait_loader *loader, struct loaded_wait *kept, struct loaded_wait *later) {
  if (!later->is_wait && later->wait.blocker_count == 0 && kept->wait.blocker_count > 0) {
    kept->has_lost_blockers = true;
    return;
  }
  kept->has_lost_blockers &= !later->has_blockers;
  bool is_stale =
      kept->is_wait && kept->wait.outcome != WAIT_OPEN && later->wait.outcome == WAIT_OPEN;
  struct profile_wait merged = later->is_wait && !is_stale ? later->wait : kept->wait;
  const struct profile_wait *listed = later->has_blockers ? &later->wait : &kept->wait;
  merged.stack = merged.stack != 0 ? merged.stack : kept->wait.stack;
  merged.flags |= (kept->wait.flags | later->wait.flags) & WAIT_IS_HELD_ACROSS_FORK;
  merged.blockers = listed->blockers;
  merged.blocker_count = listed->blocker_count;
  merged.has_all_blockers = listed->has_all_blockers;
  drop_blockers(loader, later->has_blockers ? &kept->wait : &later->wait);
  kept->wait = merged;
  kept->is_wait |= later->is_wait;
  kept->has_blockers |= later->has_blockers;
}

/* How many releases come before those of the key that are later than this time. */
static size_t count_releases_until(const struct wait_loader *loader, uint64_t key,
                                   uint64_t unix_us) {
  size_t low = 0;
  size_t high = loader->release_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    const struct loaded_release *release = &loader->releases[middle];
    if (release->key < key || (release->key == key && release->unix_us <= unix_us)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/* The last release of its key up to this time, if that is inside the wait and another thread's.
 * Releases can be left out, so it must not contradict a waker that the writer knew. */
static const struct loaded_release *
find_release(const struct wait_loader *loader, const struct profile_wait *wait, uint64_t unix_us) {
  size_t count = count_releases_until(loader, wait->key, unix_us);
  const struct loaded_release *last = count > 0 ? &loader->releases[count - 1] : NULL;
  bool is_inside = last != NULL && last->key == wait->key && last->unix_us >= wait->start_unix_us;
  return is_inside && last->thread != wait->thread &&
                 (wait->ender.tid == 0 || wait->ender.tid == last->tid)
             ? last
             : NULL;
}

static void join_release(const struct wait_loader *loader, struct profile_wait *wait) {
  if (wait->outcome != WAIT_SATISFIED || wait->key == 0) {
    return;
  }
  const struct loaded_release *release = find_release(loader, wait, wait->end_unix_us);
  if (release == NULL && wait->release_unix_us == 0) {
    release = find_release(loader, wait, wait->end_unix_us + RELEASE_SLACK_US);
  }
  if (release != NULL && release->unix_us >= wait->release_unix_us) {
    wait->ender = (struct wait_party){.thread = release->thread, .stack = release->stack};
    wait->release_unix_us = release->unix_us;
    wait->held_since_unix_us = release->held_since_unix_us;
  }
}

static int compare_aliases(const void *one, const void *other) {
  const struct loaded_alias *first = one;
  const struct loaded_alias *second = other;
  return compare(first->release_key, second->release_key);
}

static void apply_aliases(struct wait_loader *loader) {
  if (loader->alias_count == 0) {
    return;
  }
  qsort(loader->aliases, loader->alias_count, sizeof(*loader->aliases), compare_aliases);
  for (size_t i = 0; i < loader->release_count; i++) {
    struct loaded_release *release = &loader->releases[i];
    const struct loaded_alias *alias =
        bsearch(&(struct loaded_alias){.release_key = release->key}, loader->aliases,
                loader->alias_count, sizeof(*alias), compare_aliases);
    release->key = alias != NULL ? alias->wait_key : release->key;
  }
}

void wait_joining_join(struct wait_loader *loader) {
  apply_aliases(loader);
  if (loader->wait_count > 0) {
    qsort(loader->waits, loader->wait_count, sizeof(*loader->waits), compare_waits);
  }
  if (loader->release_count > 0) {
    qsort(loader->releases, loader->release_count, sizeof(*loader->releases), compare_releases);
  }
  size_t count = 0;
  for (size_t i = 0; i < loader->wait_count; i++) {
    if (count > 0 && compare_places(&loader->waits[count - 1].wait, &loader->waits[i].wait) == 0) {
      merge(loader, &loader->waits[count - 1], &loader->waits[i]);
    } else {
      loader->waits[count++] = loader->waits[i];
    }
  }
  loader->wait_count = count;
  for (size_t i = 0; i < count; i++) {
    join_release(loader, &loader->waits[i].wait);
  }
}

/* Of the waits that weigh less than `least_us`, keeps one for each `least_us` of their weight, so
 * that each has a chance in proportion to its own. A thread's last wait is its present state. */
static void drop_light_waits(struct wait_loader *loader, uint64_t least_us, bool keeps_last) {
  size_t count = 0;
  uint64_t owed_us = 0;
  for (size_t i = 0; i < loader->wait_count; i++) {
    struct loaded_wait entry = loader->waits[i];
    bool is_last =
        i + 1 == loader->wait_count || loader->waits[i + 1].wait.thread != entry.wait.thread;
    if (entry.wait.weight_us < least_us && !(keeps_last && is_last)) {
      owed_us += entry.wait.weight_us;
      if (owed_us < least_us) {
        drop_blockers(loader, &entry.wait);
        continue;
      }
      owed_us -= least_us;
      entry.wait.weight_us = least_us;
    }
    loader->waits[count++] = entry;
  }
  loader->wait_count = count;
}

static size_t count_threads(const struct wait_loader *loader) {
  size_t count = 0;
  for (size_t i = 0; i < loader->wait_count; i++) {
    count += i == 0 || loader->waits[i].wait.thread != loader->waits[i - 1].wait.thread;
  }
  return count;
}

void wait_joining_thin(struct wait_loader *loader) {
  const size_t most = WAITS_MAX_COUNT / 2;
  bool keeps_last = count_threads(loader) <= most / 2;
  /* All weights together are within the profile's grand total, so this ends before it overflows. */
  for (uint64_t least_us = FIRST_LEAST_WEIGHT_US; loader->wait_count > most; least_us *= 2) {
    drop_light_waits(loader, least_us, keeps_last);
  }
  /* Only the newest releases can belong to waits that are still to come. */
  if (loader->release_count > most) {
    qsort(loader->releases, loader->release_count, sizeof(*loader->releases),
          compare_release_times);
    memmove(loader->releases, &loader->releases[loader->release_count - most],
            most * sizeof(*loader->releases));
    loader->release_count = most;
  }
}
