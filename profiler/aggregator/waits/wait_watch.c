#include "profiler/aggregator/waits/wait_watch.h"

#include <stdlib.h>

#include "profiler/aggregator/waits/blocked_call.h"
#include "profiler/aggregator/waits/blocker_search.h"
#include "profiler/containers/array.h"
#include "profiler/system/clock.h"

enum {
  /* The period doubles after each look that finds no change. */
  SHORTEST_PERIOD_US = 100 * US_PER_MS,
  LONGEST_PERIOD_US = 2 * US_PER_S,
  LEAST_STILL_US = 300 * US_PER_MS,
  /* A report does not wait for a look that costs more, unless a wait is new. */
  QUICK_LOOK_US = 20 * US_PER_MS,
  MAX_WAITS = 16 * 1024,
};

/* Looks take at most one part in `rest_factor` of a core, apart from a burst. Urgent ones need a
 * limit too, since a live view asks again and again. */
static const struct {
  uint64_t rest_factor;
  uint64_t burst_us;
} budgets[2] = {
    [false] = {.rest_factor = 200, .burst_us = UINT64_C(2) * US_PER_S},
    [true] = {.rest_factor = 20, .burst_us = UINT64_C(20) * US_PER_S},
};

struct blocker_list {
  uint32_t *pids;
  size_t count;
  uint32_t tid;
  bool is_complete;
};

struct watched_wait {
  uint32_t pid;
  uint32_t program; /* Its number in the profile. */
  uint32_t thread;  /* Likewise. 0 for a process that is not profiled, until it has waited. */
  bool shares_pids;
  uint64_t began_us; /* 0 while a process that is not profiled is in no known wait. */
  struct wait_object *objects;
  size_t object_count;
  /* A wait's end is heard of late, so what was written last may have been seen after it. */
  struct blocker_list written;
  struct blocker_list earlier;
  uint64_t written_us;
  /* Of a profiled process. */
  uint64_t slot;
  enum target_kind kind;
  bool is_named;
  /* Of any other. */
  bool is_observed;
  uint64_t cpu_us;
  uint64_t still_since_us; /* Since when its CPU clock has stood at `cpu_us`. */
  struct record_wait record;
};

void wait_watch_start(struct wait_watch *watch, struct process_source *processes) {
  *watch = (struct wait_watch){.processes = processes,
                               .search = blocker_search_create(&processes->table)};
}

static struct catalog *catalog_of(const struct wait_watch *watch) {
  return watch->processes->table.catalog;
}

static void write_wait(const struct wait_watch *watch, struct record_wait wait) {
  struct profile_writer *writer = catalog_of(watch)->writer;
  wait.began_us = profile_writer_time(writer, wait.began_us);
  wait.ended_us = profile_writer_time(writer, wait.ended_us);
  profile_writer_add(writer, &(struct record){.type = RECORD_WAIT, .wait = wait});
}

static void write_blockers(const struct wait_watch *watch, const struct watched_wait *wait,
                           const struct blocker_list *list, uint64_t time_us) {
  struct profile_writer *writer = catalog_of(watch)->writer;
  uint64_t values[RECORD_MAX_NUMBERS] = {0};
  for (size_t i = 0; i < list->count; i++) {
    values[i * RECORD_BLOCKER_WIDTH] = list->pids[i];
    values[i * RECORD_BLOCKER_WIDTH + 1] = list->tid;
  }
  struct record_blockers blockers = {.thread = wait->thread,
                                     .began_us = profile_writer_time(writer, wait->began_us),
                                     .time_us = profile_writer_time(writer, time_us),
                                     .is_complete = list->is_complete,
                                     .values = {values, list->count * RECORD_BLOCKER_WIDTH}};
  profile_writer_add(writer, &(struct record){.type = RECORD_BLOCKERS, .blockers = blockers});
}

static void clear_wait(struct watched_wait *wait) {
  free(wait->objects);
  free(wait->written.pids);
  free(wait->earlier.pids);
  wait->objects = NULL;
  wait->object_count = 0;
  wait->written = (struct blocker_list){0};
  wait->earlier = (struct blocker_list){0};
  wait->began_us = 0;
}

/* The last one takes its place. */
static void remove_wait(struct wait_watch *watch, struct watched_wait *wait) {
  clear_wait(wait);
  memmove(wait, &watch->waits[--watch->count], sizeof(*wait));
}

static bool set_objects(struct watched_wait *wait, const void *objects, size_t count) {
  wait->objects = malloc(count * sizeof(*wait->objects));
  if (wait->objects == NULL) {
    return false;
  }
  memcpy(wait->objects, objects, count * sizeof(*wait->objects));
  wait->object_count = count;
  return true;
}

static void add_wait(struct wait_watch *watch, struct watched_wait wait) {
  if (watch->count == MAX_WAITS ||
      !array_reserve(&watch->waits, &watch->capacity, watch->count + 1, sizeof(wait))) {
    clear_wait(&wait);
    return;
  }
  watch->waits[watch->count++] = wait;
  watch->has_news = true;
}

static void forget_thread(struct wait_watch *watch, uint32_t thread,
                          const struct record_wait *seen) {
  for (struct watched_wait *wait = watch->waits; wait < watch->waits + watch->count; wait++) {
    if (wait->thread != thread ||
        (seen->outcome != WAIT_OPEN && wait->began_us != seen->began_us)) {
      continue;
    }
    if (seen->outcome != WAIT_OPEN && wait->written_us > seen->ended_us) {
      write_blockers(watch, wait, &wait->earlier, seen->ended_us);
    }
    remove_wait(watch, wait);
    return;
  }
}

bool wait_watch_take(struct wait_watch *watch, const struct tracked_process *process,
                     bool shares_pids, const struct record_pipe_wait *seen) {
  const struct timeline *timeline = program_find_thread(&process->program, seen->wait.thread);
  size_t count = seen->objects.count / RECORD_WAIT_OBJECT_WIDTH;
  if (timeline == NULL || seen->objects.count % RECORD_WAIT_OBJECT_WIDTH != 0) {
    return false;
  }
  if (watch->count > 0) {
    forget_thread(watch, timeline->id, &seen->wait);
  }
  struct watched_wait wait = {.pid = process->pid,
                              .program = process->program.id,
                              .thread = timeline->id,
                              .shares_pids = shares_pids,
                              .began_us = seen->wait.began_us,
                              .slot = seen->wait.thread,
                              .kind = (enum target_kind)seen->target.kind,
                              .is_named = seen->target.name.size > 0};
  if (watch->search != NULL && seen->wait.outcome == WAIT_OPEN && count > 0 &&
      set_objects(&wait, seen->objects.values, count)) {
    add_wait(watch, wait);
  }
  return true;
}

bool wait_watch_take_held(struct wait_watch *watch, const struct tracked_process *process,
                          const struct record_held_locks *held) {
  const struct timeline *timeline = program_find_thread(&process->program, held->thread);
  if (timeline == NULL || held->tid > UINT32_MAX || held->keys.count > RECORD_MAX_HELD_LOCKS) {
    return false;
  }
  struct lock_claim holder = {.pid = process->pid,
                              .tid = (uint32_t)held->tid,
                              .slot = held->thread,
                              .thread = timeline->id};
  lock_claims_set(&watch->claims, &watch->processes->table, holder, held->keys);
  watch->has_news = true;
  return true;
}

/* NULL once its program has ended. */
static struct tracked_process *find_process(const struct wait_watch *watch, uint32_t pid,
                                            uint64_t now_us) {
  struct tracked_process *process = process_table_find(&watch->processes->table, pid, now_us);
  return process != NULL && process->ended_us == 0 && !process->program.has_ended ? process : NULL;
}

static void watch_if_observed(struct wait_watch *watch, uint32_t pid, uint64_t now_us) {
  const struct tracked_process *process = find_process(watch, pid, now_us);
  if (process == NULL || !program_is_observed(&process->program)) {
    return;
  }
  for (size_t i = 0; i < watch->count; i++) {
    if (watch->waits[i].program == process->program.id) {
      return;
    }
  }
  add_wait(watch, (struct watched_wait){.pid = pid,
                                        .program = process->program.id,
                                        .shares_pids = true,
                                        .is_observed = true,
                                        .cpu_us = process->polled_cpu_us,
                                        .still_since_us = now_us});
}

static bool ask(struct wait_watch *watch, const struct watched_wait *wait,
                struct wait_answer *answer) {
  if (wait->objects[0].kind == WAIT_OBJECT_SHARED_LOCK) {
    lock_claims_answer(&watch->claims, &watch->processes->table, wait->objects[0].number, answer);
    return true;
  }
  struct wait_question question = {.pid = wait->pid,
                                   .shares_pids = wait->shares_pids,
                                   .began_us = wait->began_us,
                                   .objects = wait->objects,
                                   .object_count = wait->object_count};
  return blocker_search_answer(watch->search, &question, answer);
}

static uint32_t target_of(const struct wait_watch *watch, const struct wait_answer *answer) {
  return catalog_wait_target(
      catalog_of(watch),
      (struct record_wait_target){answer->kind, {answer->name, answer->name_size}});
}

/* Returns whether they have changed. */
static bool update_blockers(const struct wait_watch *watch, struct watched_wait *wait,
                            const struct wait_answer *answer) {
  size_t size = answer->pid_count * sizeof(*answer->pids);
  if (answer->pid_count == wait->written.count && answer->tid == wait->written.tid &&
      answer->is_complete == wait->written.is_complete &&
      (size == 0 || memcmp(answer->pids, wait->written.pids, size) == 0)) {
    return false;
  }
  uint32_t *pids = malloc(size + 1);
  if (pids == NULL) {
    return false;
  }
  memcpy(pids, answer->pids, size);
  free(wait->earlier.pids);
  wait->earlier = wait->written;
  wait->written = (struct blocker_list){pids, answer->pid_count, answer->tid, answer->is_complete};
  wait->written_us = clock_monotonic_us();
  write_blockers(watch, wait, &wait->written, wait->written_us);
  return true;
}

/* What the process itself has said of the target stands. */
static void complete_target(const struct wait_watch *watch, struct watched_wait *wait,
                            struct record_wait *open, const struct wait_answer *answer) {
  bool is_news = wait->kind == TARGET_UNKNOWN
                     ? answer->kind != TARGET_UNKNOWN
                     : answer->kind == wait->kind && !wait->is_named && answer->name_size > 0;
  uint32_t target = is_news ? target_of(watch, answer) : 0;
  if (target != 0) {
    wait->kind = answer->kind;
    wait->is_named = true;
    open->target = target;
    struct record_wait record = *open;
    record.other_pid = 0;
    record.other_tid = 0;
    write_wait(watch, record);
  }
}

static void end_observed(const struct wait_watch *watch, struct watched_wait *wait) {
  if (wait->began_us != 0) {
    wait->record.outcome = WAIT_OUTCOME_UNKNOWN;
    write_wait(watch, wait->record);
    clear_wait(wait);
  }
}

/* A shell that waits for a program at work is no news. */
static bool is_any_waiting(const struct wait_watch *watch, const struct wait_answer *answer,
                           uint64_t now_us) {
  for (size_t i = 0; i < answer->pid_count; i++) {
    const struct tracked_process *process = find_process(watch, answer->pids[i], now_us);
    for (size_t j = 0; j < watch->count && process != NULL; j++) {
      if (watch->waits[j].program == process->program.id && watch->waits[j].began_us != 0) {
        return true;
      }
    }
  }
  return false;
}

static void begin_observed(const struct wait_watch *watch, struct watched_wait *wait,
                           const struct wait_answer *answer) {
  struct profile_writer *writer = catalog_of(watch)->writer;
  if (wait->thread == 0) {
    struct record thread = {
        .type = RECORD_THREAD,
        .thread = {wait->program, wait->pid, profile_writer_time(writer, wait->still_since_us)}};
    wait->thread = profile_writer_define(writer, &thread);
  }
  wait->began_us = wait->still_since_us;
  wait->record = (struct record_wait){
      .thread = wait->thread,
      .target = target_of(watch, answer),
      .began_us = wait->began_us,
      .flags = wait->objects[0].kind == WAIT_OBJECT_ROOM ? WAIT_WANTS_ROOM : 0};
  write_wait(watch, wait->record);
}

/* A process that is not profiled counts as waiting once it has not run for a while.
 * Returns whether there is an answer. */
static bool ask_of_observed(struct wait_watch *watch, struct watched_wait *wait, uint64_t cpu_us,
                            uint64_t now_us, struct wait_answer *answer) {
  if (cpu_us != wait->cpu_us) {
    end_observed(watch, wait);
    wait->cpu_us = cpu_us;
    wait->still_since_us = now_us;
  }
  if (wait->began_us == 0) {
    struct wait_object objects[BLOCKED_CALL_MAX_OBJECTS];
    size_t count = blocked_call_read(wait->pid, objects);
    clear_wait(wait);
    if (count == 0 || !set_objects(wait, objects, count)) {
      return false;
    }
  }
  if (!ask(watch, wait, answer)) {
    return false;
  }
  if (wait->began_us == 0 &&
      (answer->kind == TARGET_PIPE || is_any_waiting(watch, answer, now_us))) {
    if (now_us >= wait->still_since_us + LEAST_STILL_US) {
      begin_observed(watch, wait, answer);
    }
    watch->has_news = true; /* It, or a shell that waits for it, is to be looked at again soon. */
    watch->processes->table.wants_scan = true;
  }
  wait->record.ended_us = now_us; /* It has lasted at least so long. */
  return true;
}

/* Returns whether the wait is still to be watched. */
static bool look_at(struct wait_watch *watch, size_t index, uint64_t now_us, bool *has_changed) {
  struct watched_wait *wait = &watch->waits[index];
  struct tracked_process *process = find_process(watch, wait->pid, now_us);
  struct wait_answer answer;
  if (process == NULL || process->program.id != wait->program) {
    return false;
  }
  if (wait->is_observed) {
    if (!program_is_observed(&process->program)) {
      end_observed(watch, wait);
      return false;
    }
    if (!ask_of_observed(watch, wait, process->polled_cpu_us, now_us, &answer)) {
      return true;
    }
  } else {
    struct timeline *timeline = program_find_thread(&process->program, wait->slot);
    if (timeline == NULL || timeline->id != wait->thread) {
      return false;
    }
    if (!ask(watch, wait, &answer)) {
      return true;
    }
    complete_target(watch, wait, &timeline->open_wait, &answer);
  }
  if (wait->began_us != 0) {
    *has_changed |= update_blockers(watch, wait, &answer);
  }
  for (size_t i = 0; i < answer.pid_count; i++) {
    watch_if_observed(watch, answer.pids[i], now_us);
  }
  return true;
}

void wait_watch_update(struct wait_watch *watch, bool is_urgent) {
  uint64_t now_us = clock_monotonic_us();
  uint64_t *paid_until_us = &watch->paid_until_us[is_urgent];
  bool is_due =
      watch->has_news || (is_urgent ? watch->cost_us < QUICK_LOOK_US : now_us >= watch->due_us);
  if (watch->count == 0 || !is_due || *paid_until_us > now_us + budgets[is_urgent].burst_us) {
    return;
  }
  uint64_t cpu_before_us = clock_thread_cpu_us();
  bool has_changed = watch->has_news;
  watch->has_news = false;
  process_source_scan(watch->processes, is_urgent);
  for (size_t i = 0; i < watch->count;) {
    if (look_at(watch, i, now_us, &has_changed)) {
      i++;
    } else {
      has_changed = true;
      remove_wait(watch, &watch->waits[i]);
    }
  }
  blocker_search_forget(watch->search);
  uint64_t slower_us =
      watch->period_us < LONGEST_PERIOD_US / 2 ? 2 * watch->period_us : LONGEST_PERIOD_US;
  watch->period_us = has_changed || watch->has_news ? SHORTEST_PERIOD_US : slower_us;
  watch->due_us = now_us + watch->period_us;
  watch->cost_us = clock_thread_cpu_us() - cpu_before_us;
  *paid_until_us = (*paid_until_us > now_us ? *paid_until_us : now_us) +
                   watch->cost_us * budgets[is_urgent].rest_factor;
}

void wait_watch_free(struct wait_watch *watch) {
  for (size_t i = 0; i < watch->count; i++) {
    clear_wait(&watch->waits[i]);
  }
  free(watch->waits);
  lock_claims_free(&watch->claims);
  blocker_search_free(watch->search);
  *watch = (struct wait_watch){0};
}
