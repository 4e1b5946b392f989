/* Tells a worker that was lost from one that its pool, its parent or the end of the run took away.
 */
#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/model/signals.h"
#include "profiler/report/hangs/kinds.h"

enum {
  /* Processes that end this close together were ended together, as by `timeout`. */
  JOINT_END_US = 500 * 1000,
  /* Among its workers' other errors, a pool needs about this long to raise its own. */
  LEAST_STRANDED_US = 1000 * 1000,
};

/* Those that wait for the workers of one process, and never get an answer. */
struct stranded {
  const struct profile_wait *for_future;
  const struct profile_wait *for_other; /* For a queue, a pipe or the like. */
};

struct search {
  struct stack_facts *facts;
  const struct analysis *analysis;
  const struct profile *profile;
  struct stranded *stranded; /* By process. */
};

static bool ended_itself(const struct profile *profile, uint32_t id) {
  const struct end_call *call = &profile_process(profile, id)->end_call;
  return call->caller == id && call->stack != 0;
}

uint32_t lost_workers_ending_stack(const struct profile *profile, uint32_t id) {
  const struct profile_process *process = profile_process(profile, id);
  if (ended_itself(profile, id)) {
    return process->end_call.stack;
  }
  return process->first_thread != 0 ? profile_thread(profile, process->first_thread)->last.stack
                                    : 0;
}

/* A task may have been too brief for a sample, or written in C. */
static bool was_in_task(const struct search *search, uint32_t id) {
  const struct profile *profile = search->profile;
  const struct profile_task *task =
      task_list_latest(&profile->tasks, profile_process(profile, id)->first_thread, UINT64_MAX - 1);
  return stack_facts_is_in_task(search->facts, lost_workers_ending_stack(profile, id)) ||
         (task != NULL && !task->has_ended);
}

static bool is_left_waiting(const struct search *search, const struct profile_wait *wait) {
  return wait_is_unanswered(search->profile, wait) && wait_is_endless(wait) &&
         stack_facts_own_frame(search->facts, wait->stack) != 0;
}

/* Whether a worker that is no pool's could be the one to end such a wait. */
static bool is_between_processes(const struct profile_wait *wait) {
  return wait->kind == TARGET_QUEUE || wait->kind == TARGET_PIPE || wait->kind == TARGET_EVENT ||
         wait->kind == TARGET_BARRIER || wait->kind == TARGET_CONDITION ||
         wait->kind == TARGET_SEMAPHORE || wait->kind == TARGET_LOCAL_SOCKET;
}

static void find_stranded(struct search *search) {
  const struct wait_list *waits = &search->profile->waits;
  for (size_t i = 0; i < waits->count; i++) {
    const struct profile_wait *wait = &waits->items[i];
    struct stranded *stranded =
        &search->stranded[profile_thread(search->profile, wait->thread)->process];
    const struct profile_wait **kept =
        wait->kind == TARGET_FUTURE ? &stranded->for_future : &stranded->for_other;
    bool is_longer = *kept == NULL || wait->weight_us > (*kept)->weight_us;
    if ((wait->kind == TARGET_FUTURE || is_between_processes(wait)) && is_longer &&
        is_left_waiting(search, wait)) {
      *kept = wait;
    }
  }
}

/* The wait of its owner that its end has left without an answer, or NULL. */
static const struct profile_wait *stranded_by(const struct search *search, uint32_t id,
                                              uint64_t least_us) {
  const struct stranded *stranded = &search->stranded[owner_of(search->analysis, id)];
  const struct profile_wait *wait =
      search->analysis->roles.processes[id].is_in_pool ? stranded->for_future : stranded->for_other;
  uint64_t end_unix_us = profile_process(search->profile, id)->end_unix_us;
  return wait != NULL && wait->end_unix_us >= end_unix_us + least_us ? wait : NULL;
}

/* Whether its owner was interrupted or killed before it, or at the same time. */
static bool went_with_owner(const struct search *search, uint32_t id) {
  uint32_t owner_id = owner_of(search->analysis, id);
  if (owner_id == 0) {
    return false;
  }
  const struct profile_process *owner = profile_process(search->profile, owner_id);
  bool was_ended =
      owner->last.interrupted_process != 0 ||
      (owner->has_ended && (owner->memory.death.signal != 0 || !owner->has_exit_status));
  const struct profile_process *worker = profile_process(search->profile, id);
  uint32_t signal = worker->memory.death.signal;
  bool is_other_signal = signal != 0 && owner->last.signal != 0 && signal != owner->last.signal;
  return was_ended &&
         owner->last.unix_us <= worker->end_unix_us + (is_other_signal ? 0 : JOINT_END_US);
}

/* Whether the user's code sent the signal to a worker that is not its own to end: by os.kill, or by
 * Process.kill behind the back of a pool. */
static bool was_killed_by_user(const struct search *search, uint32_t id) {
  const struct credit *credit =
      &search->facts->credits[profile_process(search->profile, id)->end_call.stack];
  if (credit->owner_kind != OWNER_USER || credit->call == 0) {
    return credit->owner_kind == OWNER_USER;
  }
  uint32_t callee = profile_stack(search->profile, credit->call)->function;
  struct record_bytes module =
      code_index_module(&search->analysis->code, profile_function(search->profile, callee)->file);
  return search->analysis->roles.processes[id].is_in_pool &&
         bytes_equal(module, "multiprocessing.process");
}

static bool was_lost_to_signal(const struct search *search, uint32_t id) {
  const struct profile_process *process = profile_process(search->profile, id);
  struct process_death death = process->memory.death;
  bool is_in_task = was_in_task(search, id);
  if (death.is_out_of_memory || signal_is_crash(death.signal)) {
    return true;
  }
  /* An attached run does not see who sent the signal, and an owner may end its workers at will. */
  if (search->profile->runs[process->run].is_attached) {
    return search->analysis->roles.processes[id].is_in_pool && is_in_task &&
           stranded_by(search, id, LEAST_STRANDED_US) != NULL;
  }
  if (process->end_call.caller == id) {
    return is_in_task && process->last.interrupted_process == 0;
  }
  if (process->end_call.caller != 0) {
    return is_in_task && death.signal == SIGNAL_KILL && was_killed_by_user(search, id);
  }
  /* An owner that is not profiled, such as Spark's, ends its workers without a record of that.
   * So does one that is watched from outside. */
  uint32_t owner = owner_of(search->analysis, id);
  if (death.signal != SIGNAL_KILL &&
      (owner == 0 || search->profile->runs[process->run].is_attached ||
       profile_process(search->profile, owner)->kind != PROCESS_KIND_PROFILED)) {
    return false;
  }
  bool was_needed = is_in_task || stranded_by(search, id, LEAST_STRANDED_US) != NULL;
  return was_needed && !went_with_owner(search, id);
}

static bool is_lost(const struct search *search, uint32_t id) {
  const struct profile_process *process = profile_process(search->profile, id);
  bool is_in_pool = search->analysis->roles.processes[id].is_in_pool;
  if (process->memory.death.signal != 0) {
    return was_lost_to_signal(search, id);
  }
  bool was_asked = process->end_call.caller != 0 && process->end_call.caller != id;
  if (was_asked || (process->exit_status == 0 && !is_in_pool)) {
    return false;
  }
  if (ended_itself(search->profile, id) &&
      stack_facts_is_in_task(search->facts, process->end_call.stack)) {
    return process->last.interrupted_process == 0; /* Else a handler of the signal has ended it. */
  }
  /* It ended by an exception, as SystemExit and KeyboardInterrupt are. */
  return process->exit_status != 0 && stranded_by(search, id, LEAST_STRANDED_US) != NULL &&
         !went_with_owner(search, id);
}

static bool may_be_lost(const struct analysis *analysis, uint32_t id) {
  const struct profile_process *process = profile_process(analysis->profile, id);
  bool is_abrupt =
      process->memory.death.signal != 0 ||
      (process->has_exit_status && (process->exit_status != 0 || process->end_call.stack != 0));
  return process->has_ended && !process->is_left_out && is_abrupt &&
         roles_is_worker(&analysis->roles, id);
}

static struct hang describe(const struct search *search, uint32_t id) {
  const struct profile_process *process = profile_process(search->profile, id);
  struct hang hang = {.cause = HANG_LOST_WORKER,
                      .since_unix_us = process->end_unix_us,
                      .until_unix_us = process->end_unix_us,
                      .worker = id};
  uint32_t stack = lost_workers_ending_stack(search->profile, id);
  hang.is_place_exact =
      ended_itself(search->profile, id) && stack_facts_is_in_task(search->facts, stack);
  if (!hang.is_place_exact && process->first_thread != 0) {
    stack = profile_thread(search->profile, process->first_thread)->last.stack;
  }
  hang.place = stack_facts_place(search->facts, stack);
  const struct profile_wait *wait = stranded_by(search, id, HANG_LEAST_US);
  if (wait != NULL) {
    hang.waiter_count = 1;
    hang.waiter = stack_facts_step(search->facts, wait);
    hang.until_unix_us = wait->end_unix_us;
  }
  return hang;
}

static bool are_alike(const struct profile *profile, const struct hang *one,
                      const struct hang *other) {
  const struct profile_process *first = profile_process(profile, one->worker);
  const struct profile_process *second = profile_process(profile, other->worker);
  bool is_same_place = one->place.frames[0] == other->place.frames[0] ||
                       (!one->is_place_exact && !other->is_place_exact);
  return is_same_place && first->exit_status == second->exit_status &&
         first->memory.death.signal == second->memory.death.signal &&
         first->memory.death.is_out_of_memory == second->memory.death.is_out_of_memory;
}

/* Of those that are alike, the first to end is told: the others may be its consequences. */
static void add(const struct profile *profile, struct hang hang, struct hangs *hangs) {
  for (size_t i = 0; i < hangs->count; i++) {
    struct hang *like = &hangs->items[i];
    if (are_alike(profile, like, &hang)) {
      hang.like_count = ++like->like_count;
      *like = hang.since_unix_us < like->since_unix_us ? hang : *like;
      return;
    }
  }
  if (hangs->count < HANGS_MAX_OF_A_KIND) {
    hangs->items[hangs->count++] = hang;
  }
}

static bool prepare(struct search *search) {
  if (search->stranded != NULL) {
    return true;
  }
  search->stranded = calloc((size_t)search->profile->process_count + 1, sizeof(*search->stranded));
  if (search->stranded == NULL || !stack_facts_gather(search->facts)) {
    return false;
  }
  find_stranded(search);
  return true;
}

bool lost_workers_find(struct stack_facts *facts, struct hangs *hangs) {
  struct search search = {facts, facts->analysis, facts->analysis->profile, NULL};
  bool is_done = true;
  for (uint32_t id = 1; is_done && id <= search.profile->process_count; id++) {
    if (!may_be_lost(search.analysis, id)) {
      continue;
    }
    is_done = prepare(&search);
    if (is_done && is_lost(&search, id)) {
      add(search.profile, describe(&search, id), hangs);
    }
  }
  free(search.stranded);
  return is_done;
}

uint32_t hangs_ending_frame(const struct analysis *analysis, uint32_t process) {
  const struct profile *profile = analysis->profile;
  if (!ended_itself(profile, process) &&
      profile_process(profile, process)->memory.death.signal == 0) {
    return 0;
  }
  bool runs_users_command = analysis->roles.processes[process].runs_users_command;
  for (uint32_t frame = lost_workers_ending_stack(profile, process); frame != 0;
       frame = profile_stack(profile, frame)->parent) {
    enum frame_kind kind = analysis->code.functions[profile_stack(profile, frame)->function].kind;
    if (kind == FRAME_USER || (kind == FRAME_COMMAND && runs_users_command)) {
      return frame;
    }
    if (kind == FRAME_FORK || kind == FRAME_PROCESS_START) {
      break;
    }
  }
  return 0;
}
