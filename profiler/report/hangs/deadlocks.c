/* Looks for stuck threads at a few moments of the run, and follows their waits round to a cycle.
 *
 * A deadlock lasts until the profile stops, or a signal breaks it. Waits then end and locks are
 * released in any order, so each moment lies a little before the end of a wait that got no answer.
 */
#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/format/hash.h"
#include "profiler/report/hangs/kinds.h"
#include "profiler/report/hangs/lock_taking.h"
#include "profiler/report/hangs/wait_graph.h"

enum {
  MAX_MOMENTS = 16,
  SAME_MOMENT_US = HANG_LEAST_US / 2,
  /* A killed process may be found dead after the waits that its death has ended. */
  LATE_END_US = 1000 * 1000,
};

struct search {
  const struct stack_facts *facts;
  const struct profile *profile;
  struct hangs *hangs;
  size_t first_hang;                               /* The first deadlock among those. */
  uint64_t signatures[HANGS_MAX_OF_A_KIND];        /* Of their lines. */
  bool *is_told;                                   /* By wait: it is a step of a deadlock. */
  size_t step_capacities[2 * HANGS_MAX_OF_A_KIND]; /* By hang. */
  /* These are of the present moment, and by thread. */
  struct graph_thread *threads;
  uint32_t *walks;      /* The thread from which it was first reached. */
  struct hang **causes; /* The deadlock of this moment that holds it up, if that is told. */
};

static bool may_be_stuck(const struct profile *profile, const struct profile_wait *wait) {
  return wait_is_unanswered(profile, wait) && wait_is_endless(wait) &&
         wait->end_unix_us - wait->start_unix_us >= HANG_LEAST_US &&
         (wait->blocker_count > 0 || wait->kind == TARGET_FUTURE || wait->kind == TARGET_QUEUE ||
          wait_has_unknown_local_holder(wait));
}

/* The end of an unanswered wait, without the clean-up that it may have lasted into. */
static uint64_t judged_end(const struct profile *profile, const struct profile_wait *wait) {
  uint64_t signal_unix_us = wait_signal_unix_us(profile, wait);
  return signal_unix_us >= wait->start_unix_us + HANG_LEAST_US ? signal_unix_us : wait->end_unix_us;
}

/* The moment of the longest such wait that none of these moments stands for, or 0. */
static uint64_t next_moment(const struct profile *profile, const uint64_t *moments, size_t count) {
  const struct wait_list *waits = &profile->waits;
  const struct profile_wait *best = NULL;
  for (size_t i = 0; i < waits->count; i++) {
    const struct profile_wait *wait = &waits->items[i];
    bool is_new =
        may_be_stuck(profile, wait) && (best == NULL || wait->weight_us > best->weight_us);
    for (size_t j = 0; is_new && j < count; j++) {
      uint64_t moment = judged_end(profile, wait) - HANG_LEAST_US;
      is_new = moment + SAME_MOMENT_US < moments[j] || moments[j] + SAME_MOMENT_US < moment;
    }
    best = is_new ? wait : best;
  }
  return best != NULL ? judged_end(profile, best) - HANG_LEAST_US : 0;
}

static int compare_moments(const void *one, const void *other) {
  uint64_t first = *(const uint64_t *)one;
  uint64_t second = *(const uint64_t *)other;
  return (first > second) - (first < second);
}

static bool is_for_lock(const struct profile_wait *wait) {
  return wait->kind == TARGET_LOCK || wait->kind == TARGET_FILE_LOCK;
}

static struct hang_step step_of(const struct search *search, uint32_t id) {
  const struct profile_wait *wait = search->threads[id].wait;
  uint32_t next = search->threads[id].next;
  struct hang_step step = stack_facts_step(search->facts, wait);
  if (next != 0) {
    step.other = (struct wait_party){.process = profile_thread(search->profile, next)->process,
                                     .thread = next};
  }
  for (uint32_t i = 0; i < wait->blocker_count; i++) {
    if (next == 0 || wait->blockers[i].thread == next) {
      step.other = wait->blockers[i];
    }
  }
  return step;
}

/* The user's source does not show a library's lock, and the holder at a fork has moved on since. */
static struct hang_taking find_taking(const struct search *search, const struct hang_step *step) {
  const struct wait_party *holder = &step->other;
  uint32_t stack = search->threads[holder->thread].stack;
  if (!is_for_lock(step->wait) || !stack_facts_takes_own_lock(search->facts, step->wait->stack) ||
      (step->wait->flags & WAIT_IS_HELD_ACROSS_FORK) != 0) {
    stack = 0;
  } else if (!search->threads[holder->thread].is_alive &&
             profile_process(search->profile, holder->process)->first_thread == holder->thread) {
    stack = lost_workers_ending_stack(search->profile, holder->process);
  }
  return lock_taking_find(search->facts, holder, stack);
}

static enum hang_cause find_cause(const struct hang *hang, bool is_cycle) {
  if (!is_cycle) {
    return (hang->steps->wait->flags & WAIT_IS_HELD_ACROSS_FORK) != 0 ? HANG_FORKED_LOCK
                                                                      : HANG_DEAD_HOLDER;
  }
  size_t lock_count = 0;
  size_t future_count = 0;
  bool awaits_data = false;
  for (size_t i = 0; i < hang->step_count; i++) {
    const struct profile_wait *wait = hang->steps[i].wait;
    if ((wait->flags & WAIT_WANTS_ROOM) != 0) {
      return hang->steps[i].is_for_queue ? HANG_UNDRAINED_QUEUE : HANG_FULL_PIPE;
    }
    if (wait_has_unknown_local_holder(wait)) {
      return HANG_UNKNOWN_HOLDERS;
    }
    lock_count += is_for_lock(wait) ? 1 : 0;
    future_count += wait->kind == TARGET_FUTURE ? 1 : 0;
    awaits_data |= wait->kind == TARGET_QUEUE || wait->kind == TARGET_PIPE ||
                   wait->kind == TARGET_LOCAL_SOCKET;
  }
  if (lock_count == hang->step_count) {
    return lock_count == 1 ? HANG_OWN_LOCK : HANG_LOCK_ORDER;
  }
  if (future_count == hang->step_count) {
    return HANG_SAME_POOL;
  }
  if (lock_count > 0) {
    return HANG_WAIT_UNDER_LOCK;
  }
  return awaits_data ? HANG_NOTHING_SENT : HANG_OTHER_CYCLE;
}

/* An executor forks inside `submit`, so its workers inherit the lock of that function as held. */
static bool submits_to_copied_pool(const struct search *search, const struct profile_wait *wait) {
  uint32_t call = search->facts->credits[wait->stack].call;
  uint32_t process = profile_thread(search->profile, wait->thread)->process;
  return call != 0 && search->facts->analysis->roles.processes[process].is_in_pool &&
         search->facts->analysis->code.functions[profile_stack(search->profile, call)->function]
                 .step == STEP_PASS;
}

/* When the holder of a lock ended. One that a fork left behind was never in this process. */
static uint64_t find_holders_end(const struct profile *profile, const struct hang *hang) {
  const struct wait_party *holder = &hang->steps->other;
  if (hang->cause != HANG_DEAD_HOLDER) {
    return 0;
  }
  return holder->thread != 0 ? profile_thread(profile, holder->thread)->end_unix_us
                             : profile_process(profile, holder->process)->end_unix_us;
}

/* Sets its times. False if it was brief, or if its threads got out of it by themselves. */
static bool has_lasted(const struct profile *profile, struct hang *hang) {
  uint64_t unanswered_unix_us = UINT64_MAX;
  hang->since_unix_us = find_holders_end(profile, hang);
  hang->until_unix_us = UINT64_MAX;
  for (size_t i = 0; i < hang->step_count; i++) {
    const struct profile_wait *wait = hang->steps[i].wait;
    if (wait->start_unix_us > hang->since_unix_us) {
      hang->since_unix_us = wait->start_unix_us;
    }
    if (wait->end_unix_us < hang->until_unix_us) {
      hang->until_unix_us = wait->end_unix_us;
    }
    if (wait_is_unanswered(profile, wait) && judged_end(profile, wait) < unanswered_unix_us) {
      unanswered_unix_us = judged_end(profile, wait);
    }
  }
  return hang->until_unix_us >= hang->since_unix_us + HANG_LEAST_US &&
         unanswered_unix_us <= hang->until_unix_us + LATE_END_US;
}

/* Workers that wait for an empty queue are idle, even if their parent waits for them: its handler
 * of a signal may be going to stop them. */
static bool is_idle_pool(const struct hang *hang) {
  for (size_t i = 0; hang->cause == HANG_NOTHING_SENT && i < hang->step_count; i++) {
    if (hang->steps[i].is_for_queue) {
      return true;
    }
  }
  return false;
}

/* Ctrl-C often makes a pool's worker exit with the lock of its queue, on which the pool's clean-up
 * then hangs. That says nothing of the run that was interrupted. */
static bool is_left_by_interruption(const struct profile *profile, const struct hang *hang) {
  return hang->cause == HANG_DEAD_HOLDER &&
         profile_process(profile, hang->steps->other.process)->last.interrupted_process != 0;
}

/* A thread that reads a pipe of its own may be waiting for such a handler too. */
static bool is_deadlock(const struct profile *profile, struct hang *hang) {
  bool is_alone = hang->step_count == 1 &&
                  (hang->cause == HANG_NOTHING_SENT || hang->cause == HANG_OTHER_CYCLE);
  return !is_alone && !is_idle_pool(hang) && !is_left_by_interruption(profile, hang) &&
         has_lasted(profile, hang);
}

static uint64_t signature_of(const struct profile *profile, const struct hang *hang) {
  uint64_t sum = hang->cause;
  for (size_t i = 0; i < hang->step_count; i++) {
    uint32_t frame = hang->steps[i].place.frames[0];
    struct profile_stack place =
        frame != 0 ? *profile_stack(profile, frame) : (struct profile_stack){0};
    sum += hash_add(hash_add(0, place.function), place.line);
  }
  return sum;
}

/* Takes over its steps. Returns the hang that tells of it, or NULL. */
static struct hang *keep(struct search *search, struct hang hang) {
  struct hangs *hangs = search->hangs;
  uint64_t signature = signature_of(search->profile, &hang);
  bool *is_told = &search->is_told[hang.steps->wait - search->profile->waits.items];
  bool is_new = !*is_told && is_deadlock(search->profile, &hang);
  *is_told |= is_new;
  size_t count = hangs->count - search->first_hang;
  for (size_t i = 0; is_new && i < count; i++) {
    if (search->signatures[i] == signature) {
      hangs->items[search->first_hang + i].like_count++;
      is_new = false;
    }
  }
  if (!is_new || count == HANGS_MAX_OF_A_KIND) {
    free(hang.steps);
    return NULL;
  }
  search->signatures[count] = signature;
  hangs->items[hangs->count] = hang;
  return &hangs->items[hangs->count++];
}

/* `member` is on a cycle, or waits for a holder that is gone. The story starts with the oldest
 * thread, which is the main one if that is among them. */
static bool tell(struct search *search, uint32_t member) {
  const struct graph_thread *threads = search->threads;
  struct hang hang = {.step_count = 1};
  uint32_t id = member;
  for (uint32_t next = threads[member].next; next != 0 && next != member;
       next = threads[next].next) {
    id = next < id ? next : id;
    hang.step_count++;
  }
  hang.steps = calloc(hang.step_count, sizeof(*hang.steps));
  if (hang.steps == NULL) {
    return false;
  }
  for (size_t i = 0; i < hang.step_count; i++, id = threads[id].next) {
    hang.steps[i] = step_of(search, id);
    hang.steps[i].taken = find_taking(search, &hang.steps[i]);
  }
  hang.cause = find_cause(&hang, threads[member].next != 0);
  if (hang.cause == HANG_OWN_LOCK && submits_to_copied_pool(search, hang.steps->wait)) {
    hang.cause = HANG_COPIED_POOL;
  }
  search->causes[member] = keep(search, hang);
  return true;
}

static bool add_step(struct search *search, struct hang *hang, struct hang_step step) {
  size_t *capacity = &search->step_capacities[hang - search->hangs->items];
  *capacity = *capacity > hang->step_count ? *capacity : hang->step_count;
  if (!array_reserve(&hang->steps, capacity, hang->step_count + 1, sizeof(step))) {
    return false;
  }
  hang->steps[hang->step_count++] = step;
  return true;
}

static bool add_waiter(struct search *search, struct hang *hang, uint32_t id) {
  struct hang_step step = step_of(search, id);
  const struct profile_wait *first = hang->waiter.wait;
  if (hang->cause == HANG_SAME_POOL && step.wait->kind == TARGET_FUTURE &&
      search->facts->is_in_pool[step.wait->stack]) {
    return add_step(search, hang, step);
  }
  if (step.place.is_users) {
    hang->waiter = first == NULL || id < first->thread ? step : hang->waiter;
    hang->waiter_count++;
  }
  return true;
}

/* Each stuck thread has one next, so its walk ends in a cycle, at a holder that is gone, or on the
 * path of an earlier walk. */
static bool walk_from(struct search *search, uint32_t first) {
  uint32_t last = first;
  while (search->walks[last] == 0) {
    search->walks[last] = first;
    last = search->threads[last].next != 0 ? search->threads[last].next : last;
  }
  if (search->walks[last] == first && !tell(search, last)) {
    return false;
  }
  struct hang *hang = search->causes[last];
  for (uint32_t id = first; hang != NULL && id != last; id = search->threads[id].next) {
    search->causes[id] = hang;
    if (!add_waiter(search, hang, id)) {
      return false;
    }
  }
  for (uint32_t id = search->threads[last].next;
       hang != NULL && id != 0 && search->causes[id] == NULL; id = search->threads[id].next) {
    search->causes[id] = hang;
  }
  return true;
}

static bool search_moment(struct search *search, const struct code_hints *hints, uint64_t unix_us) {
  size_t count = (size_t)search->profile->thread_count + 1;
  search->threads = calloc(count, sizeof(*search->threads));
  search->walks = calloc(count, sizeof(*search->walks));
  search->causes = (struct hang **)calloc(count, sizeof(struct hang *));
  bool is_done = search->threads != NULL && search->walks != NULL && search->causes != NULL &&
                 wait_graph_solve(search->facts, hints, unix_us, search->threads);
  for (uint32_t id = 1; is_done && id < count; id++) {
    if (search->threads[id].is_stuck && search->walks[id] == 0) {
      is_done = walk_from(search, id);
    }
  }
  free(search->threads);
  free(search->walks);
  free((void *)search->causes);
  return is_done;
}

bool deadlocks_find(struct stack_facts *facts, struct hangs *hangs) {
  const struct profile *profile = facts->analysis->profile;
  uint64_t moments[MAX_MOMENTS] = {0};
  size_t count = 0;
  while (count < MAX_MOMENTS && (moments[count] = next_moment(profile, moments, count)) != 0) {
    count++;
  }
  if (count == 0) {
    return true;
  }
  /* The first tells it as it was before any clean-up. */
  qsort(moments, count, sizeof(*moments), compare_moments);
  struct search search = {.facts = facts,
                          .profile = profile,
                          .hangs = hangs,
                          .first_hang = hangs->count,
                          .is_told = calloc(profile->waits.count, sizeof(bool))};
  struct code_hints hints = {0};
  bool is_done = search.is_told != NULL && stack_facts_gather(facts) &&
                 code_hints_gather(&hints, facts->analysis);
  for (size_t i = 0; is_done && i < count; i++) {
    is_done = search_moment(&search, &hints, moments[i]);
  }
  code_hints_free(&hints);
  free(search.is_told);
  return is_done;
}
