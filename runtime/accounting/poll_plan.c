#include "runtime/accounting/poll_plan.h"

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"
#include "runtime/accounting/amounts.h"
#include "runtime/accounting/wait_filter.h"

enum {
  /* A thread that has been in one wait for some time is polled after this fraction of that time,
   * which bounds the error of the wait's length at half as much. */
  STEADY_TIME_PER_PERIOD = 10,
  LONGEST_PERIOD_US = 400 * US_PER_MS,
  /* Nothing else tells when a thread without a timer starts to run. */
  LONGEST_UNTIMED_PERIOD_US = 50 * US_PER_MS,
  /* For a thread whose timer and timed calls explain all its time. */
  RELAXED_PERIOD_INTERVALS = 5,
  /* A thread that has waited outside timed calls will likely do so again within this time. */
  SEARCH_US = US_PER_S,
  /* A timer this late is not getting through. The slowest kernels tick every 10 ms. */
  TIMER_GRACE_US = 40 * US_PER_MS,
  /* Where the system does not tell, a thread that ran for this part of the time is runnable. */
  BUSY_FRACTION = 5,
  /* However many threads there are, each interval pays for this much polling. A poll that finds
   * nothing new costs 1. One that finds a thread running, waiting for the GIL or early in a timed
   * call costs all of it, since a crowd of threads never runs out of those. */
  BUDGET_PER_INTERVAL = 32,
  NEW_WAIT_COST = 8,
  BURST_INTERVALS = 192,
  SHORTEST_BUDGET_INTERVAL_US = 2 * US_PER_MS,
};

/* Rounds happen at one random point of each interval. That keeps them out of step with the program,
 * and independent of the events that make a poll due. */
static uint64_t round_after(const struct process_account *process, uint64_t time_us) {
  uint64_t interval_us = process->interval_us;
  for (uint64_t index = time_us / interval_us;; index++) {
    uint64_t point_us = index * interval_us + hash_add(0, index) % interval_us;
    if (point_us > time_us) {
      return point_us;
    }
  }
}

static uint64_t round_near(const struct process_account *process, uint64_t time_us) {
  return round_after(process, excess(time_us, process->interval_us / 2));
}

static uint64_t budget_interval_us(const struct process_account *process) {
  return larger(process->interval_us, SHORTEST_BUDGET_INTERVAL_US);
}

static bool has_working_timer(const struct observation *observation) {
  return observation->timer_due_us.is_known &&
         observation->now.cpu_us < observation->timer_due_us.value + TIMER_GRACE_US;
}

static void set_due(struct poll_plan *plan, struct poll_schedule *schedule, uint64_t earliest_us,
                    uint64_t due_us) {
  plan->earliest_us = earliest_us;
  plan->due_us = due_us;
  schedule->due_us = smaller(schedule->due_us, due_us);
}

void poll_plan_start(struct poll_plan *plan, struct poll_schedule *schedule,
                     const struct thread_account *account) {
  uint64_t start_us = account->start.time_us;
  *plan = (struct poll_plan){.polled = account->start};
  set_due(plan, schedule, start_us + account->process->interval_us / 2,
          round_after(account->process, start_us + account->process->interval_us / 2));
}

void poll_plan_hasten(struct poll_plan *plan, struct poll_schedule *schedule) {
  set_due(plan, schedule, 0, 0);
}

void poll_schedule_begin_round(struct poll_schedule *schedule, uint64_t now_us) {
  schedule->paid_until_us = larger(schedule->paid_until_us, now_us);
  schedule->is_on_time = now_us >= schedule->due_us;
  schedule->due_us = UINT64_MAX;
}

bool poll_plan_is_due(const struct poll_plan *plan, const struct poll_schedule *schedule,
                      const struct process_account *process, uint64_t now_us) {
  /* A round that the program itself has set off would always find it at the same point. */
  if (plan->is_urgent) {
    return schedule->is_on_time;
  }
  uint64_t credit_us = BURST_INTERVALS * budget_interval_us(process);
  return plan->earliest_us <= now_us && schedule->paid_until_us < now_us + credit_us;
}

void poll_schedule_include(struct poll_schedule *schedule, const struct poll_plan *plan,
                           const struct process_account *process, uint64_t now_us) {
  uint64_t due_us = plan->due_us > now_us ? plan->due_us : round_after(process, now_us);
  schedule->due_us = smaller(schedule->due_us, due_us);
}

uint64_t poll_schedule_ask(struct poll_schedule *schedule, const struct process_account *process,
                           uint64_t now_us, uint64_t wait_us) {
  wait_us = smaller(wait_us, LONGEST_PERIOD_US);
  uint64_t due_us =
      wait_us < process->interval_us ? now_us + wait_us : round_near(process, now_us + wait_us);
  schedule->due_us = smaller(schedule->due_us, due_us);
  /* A round that has overrun is followed by a rest. Where polls suspend their threads, one round
   * straight after another would hold the program up. */
  if (schedule->due_us <= now_us) {
    schedule->due_us = round_near(process, now_us + process->interval_us);
  }
  return schedule->due_us;
}

/* A call that will soon be reported needs no poll. The GIL is waited for in such calls, and a
 * thread that is in step is polled too often to read each of its waits. */
static bool is_in_brief_call(const struct thread_account *account,
                             const struct observation *observation, bool is_last) {
  struct timed_call call = observation->call;
  struct clock_reading now = observation->now;
  if (call.began_us == 0 || is_last) {
    return false;
  }
  return call.kind == WAIT_GIL ? !wait_filter_is_overlong(call, now.time_us)
                               : thread_account_is_in_step(account, now.cpu_us) &&
                                     now.time_us < call.began_us + account->process->interval_us;
}

struct poll_questions poll_plan_prepare(const struct poll_plan *plan,
                                        const struct thread_account *account,
                                        struct observation *observation, bool is_last) {
  struct clock_reading now = observation->now;
  bool has_timer = has_working_timer(observation);
  observation->kind = OBSERVED_BLOCKED;
  observation->context = context_of_stack(STACK_NONE);
  if (account->is_blocked && !observation->has_run) {
    observation->context = account->latest.wait[account->blocked_kind];
    return (struct poll_questions){0};
  }
  /* Whether such a thread is blocked does not matter, only whether it has entered Python. */
  if (has_timer && thread_account_is_native(account)) {
    return (struct poll_questions){0};
  }
  bool has_waited = thread_account_unexplained_us(account, observation) >= ACCOUNT_NOTABLE_US;
  /* Urgent polls are outside the budget, so they do not ask only for the sake of wake-up delays. */
  struct poll_questions questions = {
      .asks_queued = has_waited || (account->recent_count > 0 && !plan->is_urgent)};
  if (is_in_brief_call(account, observation, is_last)) {
    questions.asks_clock = observation->call.kind == WAIT_ORDINARY;
    return questions;
  }
  bool is_in_call = observation->call.began_us != 0;
  bool ran_much = excess(now.cpu_us, plan->polled.cpu_us) * BUSY_FRACTION >
                  excess(now.time_us, plan->polled.time_us);
  questions.asks_state = has_waited || is_in_call || account->process->has_late_clocks;
  questions.asks_clock = questions.asks_state;
  observation->is_on_core = !questions.asks_state;
  if (!questions.asks_state || (ran_much && !has_timer && !is_in_call)) {
    observation->kind = OBSERVED_RUNNABLE;
  }
  return questions;
}

bool poll_plan_wants_stack(const struct thread_account *account,
                           const struct observation *observation, bool is_last) {
  if (observation->kind == OBSERVED_BLOCKED) {
    return observation->context.stack == STACK_NONE &&
           !is_in_brief_call(account, observation, is_last);
  }
  /* Where a thread waits for a core is no fair sample of its work. It is taken only where there is
   * no timer to fall back on. */
  bool is_wanted =
      !has_working_timer(observation) ||
      (observation->is_on_core && thread_account_is_in_step(account, observation->now.cpu_us));
  return is_wanted && thread_account_unplaced_cpu_us(account, observation->now.cpu_us) > 0;
}

static uint64_t choose_period_us(const struct poll_plan *plan, const struct poll_schedule *schedule,
                                 const struct thread_account *account,
                                 const struct observation *observation) {
  uint64_t interval_us = account->process->interval_us;
  uint64_t now_us = observation->now.time_us;
  uint64_t steady_us = excess(now_us, account->steady_since_us);
  /* A timed call reports its end. Waking the sampler then is worth it only after a long one. */
  uint64_t began_us = observation->call.began_us;
  if (account->is_blocked && began_us != 0 &&
      now_us > began_us + RELAXED_PERIOD_INTERVALS * interval_us) {
    return LONGEST_PERIOD_US;
  }
  if (!has_working_timer(observation)) {
    /* Chance may let many polls in a row find a thread asleep, though it works in between. */
    bool owes_sample = observation->has_run && thread_account_unplaced_cpu_us(
                                                   account, observation->now.cpu_us) >= interval_us;
    uint64_t period_us =
        account->is_blocked && !owes_sample ? steady_us / STEADY_TIME_PER_PERIOD : 0;
    return smaller(period_us, LONGEST_UNTIMED_PERIOD_US);
  }
  bool is_native = thread_account_is_native(account);
  if (!is_native && !account->is_blocked && now_us < schedule->watch_until_us) {
    return interval_us;
  }
  bool is_relaxed = is_native || (schedule->may_relax && now_us >= plan->searching_until_us);
  return smaller(larger(steady_us / STEADY_TIME_PER_PERIOD,
                        is_relaxed ? RELAXED_PERIOD_INTERVALS * interval_us : 0),
                 LONGEST_PERIOD_US);
}

static void pay_for_poll(struct poll_plan *plan, struct poll_schedule *schedule,
                         const struct thread_account *account,
                         const struct observation *observation) {
  struct context context = observation->context;
  bool is_blocked = observation->kind == OBSERVED_BLOCKED;
  /* Where clocks are coarse an idle thread needs a whole poll. At its full cost, a pool of them
   * would take the samples of the one that works. */
  bool is_idle = is_blocked && observation->now.cpu_us == plan->polled.cpu_us &&
                 context_equals(context, plan->blocked_context);
  uint64_t began_us = observation->call.began_us;
  bool will_be_reported = began_us != 0 && observation->now.time_us < began_us + LONGEST_PERIOD_US;
  uint64_t cost = BUDGET_PER_INTERVAL;
  if (is_idle || (context.stack == STACK_NONE && !observation->queued_us.is_known)) {
    cost = 1;
  } else if (is_blocked && context.activity != ACTIVITY_GIL && !will_be_reported &&
             !context_equals(context, plan->blocked_context)) {
    cost = NEW_WAIT_COST;
  }
  schedule->paid_until_us += cost * budget_interval_us(account->process) / BUDGET_PER_INTERVAL;
  plan->blocked_context = is_blocked ? context : plan->blocked_context;
}

/* A poll may find time unexplained only because the thread is waiting for a core just then. The
 * thread's own observations cannot, so the search for a hidden wait needs both to agree. */
static void note_poll(struct poll_plan *plan, const struct thread_account *account,
                      const struct observation *observation) {
  bool has_grown = account->polled_unexplained_us >= plan->unexplained_us + ACCOUNT_NOTABLE_US;
  if ((account->is_blocked && observation->call.began_us == 0) || (plan->is_suspect && has_grown)) {
    plan->searching_until_us = observation->now.time_us + SEARCH_US;
  }
  plan->is_suspect = false;
  plan->polled = observation->now;
  plan->unexplained_us = account->polled_unexplained_us;
}

/* Whether polls take its CPU samples now: it is in step, and has not been asleep for long. */
static bool is_urgent(const struct thread_account *account, const struct observation *observation) {
  struct clock_reading now = observation->now;
  uint64_t began_us = observation->call.began_us;
  return thread_account_is_in_step(account, now.cpu_us) && !account->is_blocked &&
         (began_us == 0 || !observation_is_poll(observation) ||
          is_in_brief_call(account, observation, false));
}

void poll_plan_update(struct poll_plan *plan, struct poll_schedule *schedule,
                      const struct thread_account *account, const struct observation *observation) {
  const struct process_account *process = account->process;
  uint64_t now_us = observation->now.time_us;
  if (observation_is_poll(observation)) {
    pay_for_poll(plan, schedule, account, observation);
    note_poll(plan, account, observation);
    plan->earliest_us = UINT64_MAX;
    plan->due_us = UINT64_MAX;
  } else if (!thread_account_is_native(account)) {
    plan->is_suspect |= thread_account_unexplained_us(account, observation) >=
                        plan->unexplained_us + ACCOUNT_NOTABLE_US;
  }
  plan->is_urgent = is_urgent(account, observation);

  uint64_t period_us = choose_period_us(plan, schedule, account, observation);
  if (plan->is_urgent || plan->is_suspect || period_us <= process->interval_us) {
    uint64_t due_us = round_after(process, now_us);
    set_due(plan, schedule, smaller(plan->due_us, due_us), due_us);
  } else if (now_us + period_us < plan->due_us) {
    uint64_t due_us = round_near(process, now_us + period_us);
    set_due(plan, schedule, now_us + period_us / 2, smaller(plan->due_us, due_us));
  }
}
