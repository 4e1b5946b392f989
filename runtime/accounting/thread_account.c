#include "runtime/accounting/thread_account.h"

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"
#include "runtime/accounting/amounts.h"

enum {
  /* Recent waits are charged once they sum to this, which bounds how far they move in time. */
  RECENT_INTERVALS = 5,
  /* Polls come every interval while time is unexplained, and would hardly miss so much. */
  UNFOUND_INTERVALS = 10,
  /* A thread that has used less may never have met a sample. */
  BRIEF_INTERVALS = 2,
  /* After this much work since a wake-up, a tick more or less matters little. */
  LONGEST_IN_STEP_US = 50 * US_PER_MS,
  /* If polls have found a thread that is in step for none of so many intervals, its timer will do.
   */
  MISSED_POLL_INTERVALS = 4,
  LONG_WAIT_US = 500 * US_PER_MS,
};

static const struct context no_context = {.stack = STACK_NONE};

static bool is_known(struct context context) {
  return context.stack != STACK_NONE;
}

static struct context with_activity(struct context context, enum activity activity) {
  context.activity = (uint8_t)activity;
  return context;
}

static struct context as_estimate(struct context context) {
  context.is_estimate = true;
  return context;
}

static enum activity activity_of(enum wait_kind kind) {
  return kind == WAIT_GIL ? ACTIVITY_GIL : ACTIVITY_BLOCKED;
}

static void charge(struct thread_account *account, struct context context, uint64_t cpu_us,
                   uint64_t wall_us) {
  if (wall_us == 0) {
    return;
  }
  if (!is_known(context)) {
    context = with_activity(context_of_stack(STACK_NOT_SAMPLED), context.activity);
  }
  struct sample sample = {account->thread, context, cpu_us, wall_us};
  account->process->charge(account->process->sink, &sample);
}

uint64_t thread_account_unplaced_cpu_us(const struct thread_account *account, uint64_t cpu_us) {
  return excess(cpu_us, account->placed.cpu_us);
}

static uint64_t unplaced_wait_us(const struct thread_account *account, struct clock_reading now) {
  return excess(now.time_us,
                account->placed.time_us + thread_account_unplaced_cpu_us(account, now.cpu_us));
}

/* Places up to `wanted_us` of the time off the CPU, and leaves `reserved_us` of it for others. */
static uint64_t place_wait(struct thread_account *account, struct clock_reading now,
                           uint64_t wanted_us, uint64_t reserved_us) {
  uint64_t placed_us = smaller(wanted_us, excess(unplaced_wait_us(account, now), reserved_us));
  account->placed.time_us += placed_us;
  return placed_us;
}

static uint64_t place_cpu(struct thread_account *account, struct clock_reading now,
                          uint64_t wanted_us) {
  uint64_t placed_us = smaller(wanted_us, thread_account_unplaced_cpu_us(account, now.cpu_us));
  account->placed.cpu_us += placed_us;
  account->placed.time_us += placed_us;
  return placed_us;
}

static uint64_t unreported_us(const struct observation *observation) {
  return observation->unreported_us[WAIT_ORDINARY] + observation->unreported_us[WAIT_GIL];
}

/* What the observed call stands for, less the part of it that polls have placed. */
static uint64_t call_us(const struct thread_account *account,
                        const struct observation *observation) {
  uint64_t began_us = observation->call.began_us;
  uint64_t length_us =
      excess(observation->now.time_us, larger(began_us, account->blocked_until_us));
  return began_us != 0 ? length_us + observation->brought_us : 0;
}

static uint64_t timed_us(const struct thread_account *account,
                         const struct observation *observation) {
  return unreported_us(observation) + call_us(account, observation);
}

uint64_t thread_account_unexplained_us(const struct thread_account *account,
                                       const struct observation *observation) {
  return excess(unplaced_wait_us(account, observation->now), timed_us(account, observation));
}

bool thread_account_is_native(const struct thread_account *account) {
  return account->latest.wait[WAIT_ORDINARY].stack == STACK_UNCOUNTED && !account->ran_python;
}

bool thread_account_is_in_step(const struct thread_account *account, uint64_t cpu_us) {
  return account->is_in_step && cpu_us < account->woke.cpu_us + LONGEST_IN_STEP_US;
}

/* The thread is taken to be in the kernel as often as the ticks since its last sample found it
 * there. Without a tick it is where the last sample was: on a crowded core, one long system call
 * misses many. */
bool thread_account_guess_in_kernel(const struct thread_account *account,
                                    const struct observation *observation) {
  uint64_t all_ns = excess(observation->ticks.all_ns, account->ticks.all_ns);
  uint64_t kernel_ns = excess(observation->ticks.kernel_ns, account->ticks.kernel_ns);
  if (all_ns == 0 || thread_account_is_in_step(account, observation->now.cpu_us)) {
    return account->was_in_kernel;
  }
  return hash_add(0, observation->now.cpu_us) % all_ns < kernel_ns;
}

/* A running activity with more wall time than CPU time reads as a wait for a core. It says what the
 * thread would do with one: return from the kernel or, once it has the GIL, run Python. */
static void charge_recent_waits(struct thread_account *account) {
  for (size_t i = 0; i < account->recent_count; i++) {
    const struct recent_wait *wait = &account->recent[i];
    uint64_t runnable_us = wait->core_wait_us + wait->cpu_us;
    bool is_gil = wait->context.activity == ACTIVITY_GIL;
    charge(account, with_activity(wait->context, is_gil ? ACTIVITY_PYTHON : ACTIVITY_SYSTEM),
           wait->cpu_us, runnable_us);
    charge(account, wait->context, 0, wait->wall_us - runnable_us);
  }
  account->recent_count = 0;
}

static void add_recent_wait(struct thread_account *account, struct context context,
                            uint64_t wait_us, uint64_t body_us, uint64_t cpu_us) {
  uint64_t interval_us = account->process->interval_us;
  uint64_t recent_us = 0;
  size_t index = account->recent_count;
  for (size_t i = 0; i < account->recent_count; i++) {
    recent_us += account->recent[i].wall_us;
    index = context_equals(account->recent[i].context, context) ? i : index;
  }
  if (body_us > 0 || index == ACCOUNT_RECENT_WAITS || recent_us > RECENT_INTERVALS * interval_us) {
    charge_recent_waits(account);
    charge(account, context, 0, body_us);
    index = 0;
  }
  if (index == account->recent_count) {
    account->recent[account->recent_count++] = (struct recent_wait){.context = context};
  }
  account->recent[index].count++;
  account->recent[index].wall_us += wait_us - body_us + cpu_us;
  account->recent[index].cpu_us += cpu_us;
}

/* A timed call ends only once its thread has a core again. Each wake-up gets an equal share of that
 * delay. Returns what the recent waits cannot hold. */
static uint64_t share_wake_delay(struct thread_account *account, uint64_t delay_us) {
  uint64_t count = 0;
  for (size_t i = 0; i < account->recent_count; i++) {
    count += account->recent[i].count;
  }
  for (size_t i = 0; i < account->recent_count; i++) {
    struct recent_wait *wait = &account->recent[i];
    wait->core_wait_us = smaller(delay_us * wait->count / count, wait->wall_us - wait->cpu_us);
    delay_us -= wait->core_wait_us;
    count -= wait->count;
  }
  return delay_us;
}

/* A thread that has been off the CPU without blocking was waiting for a core. This also holds for
 * time that a hypervisor took, which is in no count of the kernel's. */
static void explain_by_block_count(struct thread_account *account,
                                   const struct observation *observation) {
  struct clock_reading now = observation->now;
  struct clock_reading then = account->block_counted;
  if (!observation->block_count.is_known) {
    return;
  }
  if (observation->block_count.value == account->block_count.value) {
    uint64_t off_us = excess(excess(now.time_us, then.time_us), excess(now.cpu_us, then.cpu_us));
    uint64_t placed_us = place_wait(account, now, off_us, 0);
    account->core_wait_us += placed_us;
    account->known_queued_us += placed_us;
  }
  account->block_count = observation->block_count;
  account->block_counted = now;
}

static void explain_by_run_queue(struct thread_account *account,
                                 const struct observation *observation) {
  if (!observation->queued_us.is_known) {
    return;
  }
  uint64_t queued_us = excess(observation->queued_us.value + account->owed_queued_us,
                              account->queued_us + account->known_queued_us);
  uint64_t placed_us =
      place_wait(account, observation->now, queued_us, timed_us(account, observation));
  account->core_wait_us += placed_us;
  account->queued_us = larger(account->queued_us, observation->queued_us.value);
  account->known_queued_us = 0;
  /* A poll cannot tell a wait for a core that is still going on from one that has ended, so the
   * kernel's count may come a poll too late for the calls that held it. Later ones make up for it.
   */
  uint64_t most_us =
      timed_us(account, observation) + RECENT_INTERVALS * account->process->interval_us;
  account->owed_queued_us = smaller(share_wake_delay(account, queued_us - placed_us), most_us);
}

/* A thread that was in an ordinary wait when the process stopped has just waited longer. */
static void explain_by_stop(struct thread_account *account, const struct observation *observation) {
  const struct process_account *process = account->process;
  uint64_t stopped_us = process->stopped_us - account->seen_stopped_us;
  if (stopped_us == 0 || observation->now.time_us < process->last_stop_us) {
    return;
  }
  account->seen_stopped_us = process->stopped_us;
  if (account->is_blocked || thread_account_is_native(account)) {
    return;
  }
  uint64_t reserved_us = observation->call.kind == WAIT_GIL ? unreported_us(observation)
                                                            : timed_us(account, observation);
  charge(account, with_activity(account->latest.cpu, ACTIVITY_STOPPED), 0,
         place_wait(account, observation->now, stopped_us, reserved_us));
}

/* What an earlier poll left unexplained is no wait for a core once the thread has run again, since
 * the kernel would have counted that by now. Without the kernel's count it is taken for one. */
static void explain_unfound(struct thread_account *account, const struct observation *observation) {
  uint64_t old_us = account->polled_unexplained_us;
  if (!observation->has_run || old_us < UNFOUND_INTERVALS * account->process->interval_us) {
    return;
  }
  uint64_t placed_us =
      place_wait(account, observation->now, old_us, timed_us(account, observation));
  if (observation->queued_us.is_known) {
    charge(account, as_estimate(with_activity(account->latest.cpu, ACTIVITY_BLOCKED)), 0,
           placed_us);
  } else {
    account->core_wait_us += placed_us;
  }
}

static void charge_held(struct thread_account *account) {
  charge(account, account->latest.wait[account->blocked_kind], 0, account->held_us);
  account->held_us = 0;
}

/* The wait that a poll found has ended, and gets what nothing else explains. */
static void end_blocked(struct thread_account *account, const struct observation *observation) {
  if (account->is_blocked) {
    account->held_us +=
        place_wait(account, observation->now, UINT64_MAX, timed_us(account, observation));
    account->is_blocked = false;
    charge_held(account);
  }
}

void thread_account_settle_cpu(struct thread_account *account, struct clock_reading now) {
  uint64_t cpu_us = place_cpu(account, now, UINT64_MAX);
  charge(account, account->latest.cpu, cpu_us, cpu_us + account->core_wait_us);
  account->core_wait_us = 0;
}

static void take_cpu_sample(struct thread_account *account, const struct observation *observation) {
  struct process_account *process = account->process;
  struct clock_reading now = observation->now;
  uint64_t unplaced_us = thread_account_unplaced_cpu_us(account, now.cpu_us);
  if (!is_known(observation->context) ||
      (observation->kind == OBSERVED_TIMER && thread_account_is_in_step(account, now.cpu_us) &&
       unplaced_us < MISSED_POLL_INTERVALS * process->interval_us)) {
    return;
  }
  /* The earlier sample gets half the gap. But a sample that comes late was held up by the very call
   * that it finds, or by a stalled core, and gets all of the delay. */
  if (is_known(account->latest.cpu) && !context_equals(account->latest.cpu, observation->context)) {
    uint64_t reach_us = larger(observation->delay_us, process->interval_us) / 2 + process->tick_us;
    uint64_t earlier_us = place_cpu(account, now, smaller(unplaced_us / 2, reach_us));
    charge(account, account->latest.cpu, earlier_us, earlier_us);
  }
  account->latest.cpu = observation->context;
  thread_account_settle_cpu(account, now);

  account->ran_python = !observation->runs_no_python;
  account->steady_since_us = account->ran_python ? now.time_us : account->steady_since_us;
  account->was_in_kernel = observation->context.activity == ACTIVITY_SYSTEM;
  account->ticks = observation->ticks;
  process->cpu_sample_count++;
}

/* Pools of idle native threads would swamp the wall time, so their waits are not counted. */
static struct context wait_context(const struct observation *observation) {
  return observation->runs_no_python ? context_of_stack(STACK_UNCOUNTED) : observation->context;
}

static enum wait_kind kind_of(struct context context) {
  return context.activity == ACTIVITY_GIL ? WAIT_GIL : WAIT_ORDINARY;
}

static void note_wait(struct thread_account *account, struct context context, uint64_t time_us) {
  struct context *latest = &account->latest.wait[kind_of(context)];
  if (!context_equals(*latest, context)) {
    account->steady_since_us = time_us;
  }
  *latest = context;
  account->was_in_kernel = false;
}

/* A thread can do all its work between two samples. Those that were started alike, used as little,
 * and did meet a sample, are a fair guess at where it was. False for a thread that has used more.
 */
static bool join_lenders(const struct thread_account *account, struct clock_reading now) {
  struct process_account *process = account->process;
  if (account->routine == 0 ||
      now.cpu_us - account->start.cpu_us >= BRIEF_INTERVALS * process->interval_us) {
    return false;
  }
  if (process->lender_routine != account->routine) {
    process->lender_routine = account->routine;
    process->lent = (struct latest_contexts){no_context, {no_context, no_context}};
    process->lent_start = no_context;
  }
  return true;
}

static void lend_or_borrow(struct context *own, struct context *lent) {
  if (!is_known(*own)) {
    *own = *lent;
  } else if (!own->is_estimate) {
    *lent = as_estimate(*own);
  }
}

/* What the timer saw of a thread's start says nothing of the work that polls sample from now on. */
static void close_start(struct thread_account *account, struct clock_reading now) {
  if (join_lenders(account, now)) {
    lend_or_borrow(&account->latest.cpu, &account->process->lent_start);
    if (is_known(account->latest.cpu)) {
      thread_account_settle_cpu(account, now);
    }
    account->latest.cpu = no_context;
  }
}

static void take_wait_end(struct thread_account *account, const struct observation *observation) {
  struct process_account *process = account->process;
  struct clock_reading now = observation->now;
  struct context found = account->latest.wait[account->blocked_kind];
  bool was_found = account->blocked_until_us >= observation->call.began_us && is_known(found);
  struct context context = was_found ? found : wait_context(observation);
  end_blocked(account, observation);
  uint64_t cpu_us = is_known(context) ? place_cpu(account, now, observation->call_cpu_us) : 0;
  uint64_t wait_us =
      place_wait(account, now, call_us(account, observation), unreported_us(observation));
  if (!is_known(context)) {
    charge(account, with_activity(context, activity_of(observation->call.kind)), 0, wait_us);
    return;
  }
  /* Of a long call only the end is kept back, since that may prove to be a wait for a core. */
  uint64_t body_us = excess(wait_us, observation->brought_us + process->interval_us);
  add_recent_wait(account, context, wait_us, body_us, cpu_us);
  note_wait(account, context, now.time_us);
  /* Polls have slowed down during a long wait, and the stacks view wants what follows it soon. */
  if (was_found && now.time_us > observation->call.began_us + LONG_WAIT_US) {
    account->steady_since_us = now.time_us;
  }
  if (kind_of(context) == WAIT_ORDINARY && !observation->runs_no_python &&
      (wait_us > 0 || was_found)) {
    struct tick_phase *wakes = &process->wakes[context.stack % ACCOUNT_WAKE_SITES];
    account->is_in_step = tick_phase_note_wake(wakes, now.time_us, process->tick_us);
    if (account->is_in_step && account->woke.time_us == 0) {
      close_start(account, now);
    }
    account->woke = now;
  }
  /* An exact call must not be shortened by another call's wait for a core. */
  if (kind_of(context) == WAIT_ORDINARY && observation->brought_us == 0) {
    account->owed_queued_us = smaller(account->owed_queued_us, unreported_us(observation));
  }
}

static void take_blocked(struct thread_account *account, const struct observation *observation) {
  struct clock_reading now = observation->now;
  struct context context = wait_context(observation);
  bool is_timed = observation->call.began_us != 0;
  bool is_same = context_equals(context, account->latest.wait[account->blocked_kind]);
  if (is_timed && observation->call.began_us > account->blocked_until_us) {
    end_blocked(account, observation);
  }
  if (!is_known(context)) {
    return;
  }
  uint64_t wait_us = place_wait(account, now, is_timed ? call_us(account, observation) : UINT64_MAX,
                                unreported_us(observation));
  if (wait_us == 0) {
    return;
  }
  account->blocked_until_us = now.time_us;
  if (account->is_blocked && is_same) {
    account->held_us += wait_us;
    return;
  }
  /* It went from one wait to the other at some time between the two polls. */
  uint64_t earlier_us = account->is_blocked ? wait_us / 2 : 0;
  account->held_us += earlier_us;
  charge_held(account);
  charge_recent_waits(account);
  note_wait(account, context, now.time_us);
  account->is_blocked = true;
  account->blocked_kind = kind_of(context);
  /* The wait's first microsecond is enough, since readers extend a thread's last sample. */
  charge(account, context, 0, 1);
  account->held_us = wait_us - earlier_us - 1;
}

static bool is_overtaken(const struct thread_account *account, const struct observation *poll) {
  uint64_t began_us = poll->call.began_us;
  return poll->now.time_us < larger(account->interrupted_us, account->returned_us) ||
         (began_us != 0 && began_us < account->returned_us);
}

bool thread_account_observe(struct thread_account *account, const struct observation *observation) {
  if (observation->kind == OBSERVED_TIMER) {
    account->interrupted_us = observation->now.time_us;
  } else if (observation->kind == OBSERVED_WAIT_END) {
    account->returned_us = observation->now.time_us;
  } else if (is_overtaken(account, observation)) {
    return false;
  }
  explain_by_block_count(account, observation);
  explain_by_run_queue(account, observation);
  explain_by_stop(account, observation);
  if (observation->kind == OBSERVED_WAIT_END) {
    take_wait_end(account, observation);
  } else if (observation->kind == OBSERVED_BLOCKED) {
    take_blocked(account, observation);
  } else {
    end_blocked(account, observation);
    take_cpu_sample(account, observation);
  }
  if (observation_is_poll(observation)) {
    explain_unfound(account, observation);
    charge_recent_waits(account);
    account->polled_unexplained_us = thread_account_unexplained_us(account, observation);
  }
  return true;
}

static struct latest_contexts complete_contexts(const struct thread_account *account,
                                                struct clock_reading now) {
  struct process_account *process = account->process;
  struct latest_contexts contexts = account->latest;
  if (!join_lenders(account, now)) {
    return contexts;
  }
  /* A sample of a Python thread's exit would stand for all the work of those that borrow it. */
  bool saw_exit = is_known(contexts.cpu) && !account->ran_python && account->woke.time_us != 0;
  if (!saw_exit) {
    lend_or_borrow(&contexts.cpu, &process->lent.cpu);
  }
  if (now.time_us - account->start.time_us < BRIEF_INTERVALS * process->interval_us) {
    for (size_t kind = 0; kind < WAIT_KIND_COUNT; kind++) {
      lend_or_borrow(&contexts.wait[kind], &process->lent.wait[kind]);
    }
  }
  return contexts;
}

void thread_account_settle(struct thread_account *account, const struct observation *last) {
  struct clock_reading now = last->now;
  explain_by_stop(account, last);
  charge_recent_waits(account);
  struct latest_contexts contexts = complete_contexts(account, now);
  for (enum wait_kind kind = 0; kind < WAIT_KIND_COUNT; kind++) {
    struct context guess = as_estimate(with_activity(contexts.cpu, activity_of(kind)));
    charge(account, is_known(contexts.wait[kind]) ? contexts.wait[kind] : guess, 0,
           place_wait(account, now, last->unreported_us[kind], 0));
  }

  /* The latest state comes last, since readers extend the last sample. */
  uint64_t rest_us = place_wait(account, now, UINT64_MAX, 0);
  if (account->is_blocked) {
    account->held_us += rest_us;
    account->blocked_until_us = now.time_us;
  } else if (is_known(contexts.wait[WAIT_ORDINARY])) {
    charge(account, contexts.wait[WAIT_ORDINARY], 0, rest_us);
  } else {
    account->core_wait_us += rest_us;
  }
  struct context own_context = account->latest.cpu;
  account->latest.cpu = contexts.cpu;
  thread_account_settle_cpu(account, now);
  account->latest.cpu = own_context;
  charge_held(account);
  account->polled_unexplained_us = 0;
}

void thread_account_cross(struct thread_account *account, enum boundary boundary) {
  if (boundary == BOUNDARY_MARK) {
    account->latest.cpu = no_context;
  } else if (boundary == BOUNDARY_RESUME) {
    /* A stretch between two pauses may be too short to meet a sample. Those that did meet one are
     * a fair guess at the others. */
    account->latest.cpu = as_estimate(account->unpaused_context);
  } else if (!account->is_paused) {
    account->unpaused_context = account->latest.cpu;
  }
  account->latest.wait[WAIT_ORDINARY] = no_context;
  account->latest.wait[WAIT_GIL] = no_context;
  account->is_paused = boundary == BOUNDARY_MARK ? account->is_paused : boundary == BOUNDARY_PAUSE;
}

void thread_account_forget_contexts(struct thread_account *account) {
  charge_recent_waits(account);
  charge_held(account);
  account->is_blocked = false;
  account->ran_python = false;
  account->latest = (struct latest_contexts){no_context, {no_context, no_context}};
  account->unpaused_context = no_context;
  account->process->lender_routine = 0;
}

uint64_t thread_account_charged_until_us(const struct thread_account *account) {
  return account->placed.time_us - account->core_wait_us;
}

void thread_account_open(struct thread_account *account, struct process_account *process,
                         uint32_t thread, uintptr_t routine, struct clock_reading start) {
  *account = (struct thread_account){.process = process,
                                     .thread = thread,
                                     .routine = routine,
                                     .start = start,
                                     .placed = start,
                                     .latest = {no_context, {no_context, no_context}},
                                     .steady_since_us = start.time_us,
                                     .block_counted = start,
                                     .seen_stopped_us = process->stopped_us,
                                     .unpaused_context = no_context};
}

void process_account_note_stop(struct process_account *process, uint64_t time_us,
                               uint64_t length_us) {
  process->stopped_us += length_us;
  process->last_stop_us = time_us;
}
