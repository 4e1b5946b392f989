#include "profiler/model/reading/wait_loader.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/reading/loaded_run.h"
#include "profiler/model/reading/party_index.h"
#include "profiler/model/reading/wait_joining.h"

static uint64_t unix_us_of(const struct run_loader *run, uint64_t time_us) {
  return loaded_run(run)->start_unix_us + time_us;
}

static enum profile_error add_target(struct run_loader *run,
                                     const struct record_wait_target *record) {
  struct wait_loader *loader = &run->waits;
  if (loader->target_count >= PROFILE_MAX_DEFINITIONS) {
    return PROFILE_TOO_MANY_DEFINITIONS;
  }
  if (!array_reserve(&loader->targets, &loader->target_capacity, loader->target_count + 1,
                     sizeof(*loader->targets))) {
    return PROFILE_NO_MEMORY;
  }
  struct loaded_target *target = &loader->targets[loader->target_count++];
  *target = (struct loaded_target){
      .kind = record->kind < TARGET_KIND_COUNT ? (enum target_kind)record->kind : TARGET_UNKNOWN};
  return record->name.size > 0 ? code_loader_add_text(run->profile, record->name, &target->name)
                               : PROFILE_OK;
}

static void make_room(struct wait_loader *loader) {
  if (loader->wait_count >= WAITS_MAX_COUNT || loader->release_count >= WAITS_MAX_COUNT) {
    wait_joining_join(loader);
    wait_joining_thin(loader);
  }
}

/* A new entry for this thread and start, or NULL if memory ran out. */
static struct loaded_wait *add_entry(struct run_loader *run, uint32_t thread, uint64_t began_us) {
  struct wait_loader *loader = &run->waits;
  make_room(loader);
  if (!array_reserve(&loader->waits, &loader->wait_capacity, loader->wait_count + 1,
                     sizeof(*loader->waits))) {
    return NULL;
  }
  struct loaded_wait *entry = &loader->waits[loader->wait_count++];
  *entry =
      (struct loaded_wait){.wait = {.thread = thread, .start_unix_us = unix_us_of(run, began_us)},
                           .order = loader->record_count++};
  return entry;
}

static enum profile_error add_wait(struct run_loader *run, const struct record_wait *record) {
  uint32_t thread = sample_loader_thread_id(&run->samples, record->thread);
  struct stack_time context;
  if (thread == 0 || record->target > run->waits.target_count ||
      !code_loader_find_context(&run->code, record->context, &context)) {
    return PROFILE_BAD_REFERENCE;
  }
  uint64_t length_us =
      record->ended_us > record->began_us ? record->ended_us - record->began_us : 0;
  uint64_t weight_us = record->weight_us > length_us ? record->weight_us : length_us;
  if (record->began_us > PROFILE_MAX_NUMBER ||
      !profile_add_to_grand_total(run->profile, weight_us)) {
    return PROFILE_BAD_NUMBER;
  }
  struct loaded_wait *entry = add_entry(run, thread, record->began_us);
  if (entry == NULL) {
    return PROFILE_NO_MEMORY;
  }
  struct profile_wait *wait = &entry->wait;
  entry->is_wait = true;
  if (record->target != 0) {
    wait->kind = run->waits.targets[record->target - 1].kind;
    wait->name = run->waits.targets[record->target - 1].name;
  }
  wait->stack = context.stack;
  wait->label = context.label;
  wait->outcome = record->outcome < WAIT_OUTCOME_UNKNOWN ? (enum wait_outcome)record->outcome
                                                         : WAIT_OUTCOME_UNKNOWN;
  wait->flags = (uint32_t)record->flags;
  wait->key = record->key;
  wait->end_unix_us = wait->start_unix_us + length_us;
  wait->weight_us = weight_us;
  wait->ender =
      (struct wait_party){.pid = (uint32_t)record->other_pid, .tid = (uint32_t)record->other_tid};
  return PROFILE_OK;
}

static enum profile_error add_release(struct run_loader *run, const struct record_release *record) {
  struct wait_loader *loader = &run->waits;
  uint32_t thread = sample_loader_thread_id(&run->samples, record->thread);
  struct stack_time context;
  if (thread == 0 || !code_loader_find_context(&run->code, record->context, &context)) {
    return PROFILE_BAD_REFERENCE;
  }
  if (record->time_us > PROFILE_MAX_NUMBER) {
    return PROFILE_BAD_NUMBER;
  }
  make_room(loader);
  if (!array_reserve(&loader->releases, &loader->release_capacity, loader->release_count + 1,
                     sizeof(*loader->releases))) {
    return PROFILE_NO_MEMORY;
  }
  bool has_hold = record->held_since_us != 0 && record->held_since_us <= record->time_us;
  loader->releases[loader->release_count++] = (struct loaded_release){
      .key = record->key,
      .unix_us = unix_us_of(run, record->time_us),
      .held_since_unix_us = has_hold ? unix_us_of(run, record->held_since_us) : 0,
      .thread = thread,
      .tid = profile_thread(run->profile, thread)->native_id,
      .stack = context.stack,
  };
  return PROFILE_OK;
}

static enum profile_error add_blockers(struct run_loader *run,
                                       const struct record_blockers *record) {
  uint32_t thread = sample_loader_thread_id(&run->samples, record->thread);
  size_t count = record->values.count / RECORD_BLOCKER_WIDTH;
  if (thread == 0) {
    return PROFILE_BAD_REFERENCE;
  }
  if (record->values.count % RECORD_BLOCKER_WIDTH != 0) {
    return PROFILE_BAD_RECORD;
  }
  if (record->began_us > PROFILE_MAX_NUMBER) {
    return PROFILE_BAD_NUMBER;
  }
  struct loaded_wait *entry = add_entry(run, thread, record->began_us);
  if (entry == NULL) {
    return PROFILE_NO_MEMORY;
  }
  entry->has_blockers = true;
  if (run->waits.blocker_count + count > WAITS_MAX_BLOCKERS) {
    return PROFILE_OK;
  }
  struct profile_wait *wait = &entry->wait;
  wait->has_all_blockers = record->is_complete != 0;
  wait->blockers = count > 0 ? calloc(count, sizeof(*wait->blockers)) : NULL;
  if (count > 0 && wait->blockers == NULL) {
    return PROFILE_NO_MEMORY;
  }
  wait->blocker_count = (uint32_t)count;
  run->waits.blocker_count += count;
  for (size_t i = 0; i < count; i++) {
    const uint64_t *values = &record->values.values[i * RECORD_BLOCKER_WIDTH];
    struct stack_time context;
    if (!code_loader_find_context(&run->code, values[2], &context)) {
      return PROFILE_BAD_REFERENCE;
    }
    wait->blockers[i] = (struct wait_party){
        .pid = (uint32_t)values[0], .tid = (uint32_t)values[1], .stack = context.stack};
  }
  return PROFILE_OK;
}

/* Past the limit, releases with these keys end no wait. */
static enum profile_error add_aliases(struct wait_loader *loader, struct record_numbers keys) {
  if (keys.count % RECORD_ALIAS_WIDTH != 0) {
    return PROFILE_BAD_RECORD;
  }
  for (size_t i = 0; i < keys.count && loader->alias_count < WAITS_MAX_COUNT;
       i += RECORD_ALIAS_WIDTH) {
    if (!array_reserve(&loader->aliases, &loader->alias_capacity, loader->alias_count + 1,
                       sizeof(*loader->aliases))) {
      return PROFILE_NO_MEMORY;
    }
    loader->aliases[loader->alias_count++] =
        (struct loaded_alias){keys.values[i], keys.values[i + 1]};
  }
  return PROFILE_OK;
}

enum profile_error wait_loader_add(struct run_loader *run, const struct record *record) {
  switch (record->type) {
    case RECORD_WAIT_TARGET:
      return add_target(run, &record->wait_target);
    case RECORD_WAIT:
      return add_wait(run, &record->wait);
    case RECORD_RELEASE:
      return add_release(run, &record->release);
    case RECORD_KEY_ALIASES:
      return add_aliases(&run->waits, record->key_aliases.values);
    default:
      return add_blockers(run, &record->blockers);
  }
}

/* Gives an open wait its end. `next` is the thread's next wait, or NULL. False on an overflow. */
static bool end_open_wait(struct profile *profile, struct profile_wait *wait,
                          const struct profile_wait *next) {
  uint64_t end_unix_us = profile_thread(profile, wait->thread)->end_unix_us;
  if (next != NULL) {
    wait->outcome = WAIT_OUTCOME_UNKNOWN;
    end_unix_us = next->start_unix_us;
  }
  wait->end_unix_us = end_unix_us > wait->start_unix_us ? end_unix_us : wait->start_unix_us;
  wait->weight_us = wait->end_unix_us - wait->start_unix_us;
  return profile_add_to_grand_total(profile, wait->weight_us);
}

/* False if the wait lies outside the span. One that goes on past the span is open at its end. */
static bool cut_to_span(const struct time_window *window, struct profile_wait *wait) {
  if (window->until_us != 0 && wait->end_unix_us > window->until_us) {
    if (wait->start_unix_us > window->until_us) {
      return false;
    }
    wait->weight_us -= wait->end_unix_us - window->until_us;
    wait->end_unix_us = window->until_us;
  }
  return wait->end_unix_us >= window->from_us;
}

static void complete_parties(const struct party_index *index, struct profile_wait *wait) {
  uint32_t process = profile_thread(index->profile, wait->thread)->process;
  /* A process that ends a wait by exiting writes no release, nor does any of an attached run. */
  bool is_attached =
      index->profile->runs[profile_process(index->profile, process)->run].is_attached;
  bool lacks_release =
      wait->kind == TARGET_CHILD || wait->kind == TARGET_PIPE ||
      (is_attached && (wait->kind == TARGET_LOCK || wait->kind == TARGET_FILE_LOCK));
  if (wait->outcome == WAIT_SATISFIED && wait->ender.thread == 0 && wait->ender.pid == 0 &&
      lacks_release && wait->has_all_blockers && wait->blocker_count == 1) {
    wait->ender.pid = wait->blockers[0].pid;
    wait->ender.tid = wait->blockers[0].tid;
  }
  party_index_complete(index, process, wait->end_unix_us, &wait->ender);
  for (uint32_t i = 0; i < wait->blocker_count; i++) {
    party_index_complete(index, process, wait->end_unix_us, &wait->blockers[i]);
  }
}

static enum profile_error move_waits(struct run_loader *run, const struct party_index *index) {
  struct wait_loader *loader = &run->waits;
  struct wait_list *list = &run->profile->waits;
  if (!array_reserve(&list->items, &list->capacity, list->count + loader->wait_count,
                     sizeof(*list->items))) {
    return PROFILE_NO_MEMORY;
  }
  for (size_t i = 0; i < loader->wait_count; i++) {
    struct profile_wait *wait = &loader->waits[i].wait;
    const struct profile_wait *next =
        i + 1 < loader->wait_count ? &loader->waits[i + 1].wait : NULL;
    if (!loader->waits[i].is_wait) {
      continue;
    }
    if (wait->outcome == WAIT_OPEN && loader->waits[i].has_lost_blockers) {
      wait->blocker_count = 0;
      wait->has_all_blockers = false;
    }
    if (wait->outcome == WAIT_OPEN &&
        !end_open_wait(run->profile, wait,
                       next != NULL && next->thread == wait->thread ? next : NULL)) {
      return PROFILE_BAD_NUMBER;
    }
    complete_parties(index, wait);
    if (cut_to_span(&run->samples.window, wait)) {
      list->items[list->count++] = *wait;
      wait->blockers = NULL;
    }
  }
  return PROFILE_OK;
}

enum profile_error wait_loader_finish(struct run_loader *run) {
  if (run->waits.wait_count == 0) {
    return PROFILE_OK;
  }
  wait_joining_join(&run->waits);
  struct party_index index;
  enum profile_error error = party_index_build(&index, run->profile, loaded_run_process_id(run, 1))
                                 ? move_waits(run, &index)
                                 : PROFILE_NO_MEMORY;
  party_index_free(&index);
  return error;
}

void wait_loader_fold(struct wait_loader *loader, const struct fold *fold) {
  size_t count = 0;
  for (size_t i = 0; i < loader->wait_count; i++) {
    struct profile_wait *wait = &loader->waits[i].wait;
    wait->thread = fold->threads[wait->thread];
    wait->ender.thread = fold->threads[wait->ender.thread];
    if (wait->thread != 0) {
      loader->waits[count++] = loader->waits[i];
    } else {
      loader->blocker_count -= wait->blocker_count;
      free(wait->blockers);
    }
  }
  loader->wait_count = count;
  count = 0;
  for (size_t i = 0; i < loader->release_count; i++) {
    struct loaded_release *release = &loader->releases[i];
    release->thread = fold->threads[release->thread];
    if (release->thread != 0 && release->unix_us >= fold->before_unix_us) {
      loader->releases[count++] = *release;
    }
  }
  loader->release_count = count;
}

void wait_loader_walk(struct wait_loader *loader, struct block_walk *walk) {
  BLOCK_WALK_ARRAY(walk, loader->targets, loader->target_count, loader->target_capacity);
  BLOCK_WALK_ARRAY(walk, loader->releases, loader->release_count, loader->release_capacity);
  BLOCK_WALK_ARRAY(walk, loader->aliases, loader->alias_count, loader->alias_capacity);
  BLOCK_WALK_ARRAY(walk, loader->waits, loader->wait_count, loader->wait_capacity);
  for (size_t i = 0; i < loader->wait_count; i++) {
    struct profile_wait *wait = &loader->waits[i].wait;
    BLOCK_WALK_ARRAY(walk, wait->blockers, wait->blocker_count, wait->blocker_count);
  }
}

void wait_loader_free(struct wait_loader *loader) {
  for (size_t i = 0; i < loader->wait_count; i++) {
    free(loader->waits[i].wait.blockers);
  }
  free(loader->targets);
  free(loader->waits);
  free(loader->releases);
  free(loader->aliases);
}
