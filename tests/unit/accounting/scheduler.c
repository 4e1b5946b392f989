#include "tests/unit/accounting/scheduler.h"

#include "profiler/system/clock.h"
#include "runtime/accounting/pace.h"
#include "runtime/accounting/poll_plan.h"
#include "runtime/accounting/wait_filter.h"
#include "tests/unit/format/testing.h"

enum {
  STEP_US = 25,
  BACKSTOP_US = 20 * US_PER_MS,
};

enum mode {
  MODE_RUNNING,
  MODE_BLOCKED,
  MODE_QUEUED,
  MODE_STOLEN,
  MODE_STALLED,
};

struct thread {
  /* The kernel's. */
  enum mode mode;
  uint64_t mode_until_us;
  uint64_t cpu_us;
  struct tick_clocks ticks;
  uint64_t queued_us; /* In waits that have ended. */
  uint64_t queuing_us;
  uint64_t block_count;
  uint64_t timer_due_ns; /* On the tick clock. */
  /* The program's. */
  size_t step;
  uint64_t work_left_us;
  unsigned lap;
  /* The runtime's. */
  uint64_t due_cpu_us;
  uint64_t delay_us;
  uint64_t polled_cpu_us;
  uint64_t wanted_began_us;
  struct timed_call call;
  struct wait_filter filter;
  struct thread_account account;
  struct poll_plan plan;
  struct clock_reading charged;
};

struct machine {
  const struct scenario *scenario;
  uint64_t seed;
  uint64_t now_us;
  uint64_t stop_began_us;
  uint64_t stopped_until_us;
  uint64_t sampler_ready_us;
  uint64_t slept_us;
  uint64_t wake_us; /* Until when the sampler means to sleep. */
  unsigned thread_count;
  struct process_account process;
  struct poll_schedule schedule;
  struct wait_budget budget;
  struct outcome outcome;
  struct thread threads[SCHEDULER_MAX_THREADS];
};

static uint64_t below(struct machine *machine, uint64_t limit) {
  return limit > 0 ? random_next(&machine->seed) % limit : 0;
}

static bool happens(struct machine *machine, struct mishap mishap) {
  return mishap.per_second > 0 && below(machine, US_PER_S / STEP_US) < mishap.per_second;
}

static enum step_kind kind_of(const struct machine *machine, const struct thread *thread) {
  return machine->scenario->script[thread->step].kind;
}

static void charge(void *sink, const struct sample *sample) {
  struct machine *machine = sink;
  struct line_times *line = &machine->outcome.charged[sample->context.stack];
  enum activity activity = sample->context.activity;
  uint64_t off_us = sample->wall_us - sample->cpu_us;
  assert_in_range(sample->context.stack, STACK_NOT_SAMPLED, LINE_COUNT - 1);
  assert_true(sample->wall_us >= sample->cpu_us);
  assert_true(sample->cpu_us == 0 || activity < ACTIVITY_BLOCKED);
  line->cpu_us += sample->cpu_us;
  line->system_us += activity == ACTIVITY_SYSTEM ? sample->cpu_us : 0;
  line->blocked_us += activity == ACTIVITY_BLOCKED ? off_us : 0;
  line->gil_us += activity == ACTIVITY_GIL ? off_us : 0;
  line->stopped_us += activity == ACTIVITY_STOPPED ? off_us : 0;
  line->core_us += activity < ACTIVITY_BLOCKED ? off_us : 0;
  machine->threads[sample->thread].charged.cpu_us += sample->cpu_us;
  machine->threads[sample->thread].charged.time_us += sample->wall_us;
  machine->outcome.charged_total.cpu_us += sample->cpu_us;
  machine->outcome.charged_total.time_us += sample->wall_us;
  machine->outcome.guessed_us += sample->context.is_estimate ? sample->wall_us : 0;
  machine->outcome.sample_count++;
}

/* The sources. */

static struct observation observe(const struct machine *machine, struct thread *thread,
                                  enum observation_kind kind) {
  struct observation observation = {
      .kind = kind,
      .now = {machine->now_us, thread->cpu_us},
      .context = context_of_stack(STACK_NONE),
      .timer_due_us = {!machine->scenario->has_no_timer, thread->due_cpu_us},
      .call = thread->call};
  wait_filter_read(&thread->filter, false, observation.unreported_us);
  return observation;
}

static void read_stack(struct machine *machine, const struct thread *thread,
                       struct observation *observation, enum activity activity) {
  if (below(machine, 100) >= machine->scenario->lost_stack_percent) {
    observation->context = (struct context){.stack = FIRST_LINE + (uint32_t)thread->step,
                                            .activity = (uint8_t)activity};
  }
}

static void take(struct machine *machine, struct thread *thread,
                 const struct observation *observation) {
  assert_true(thread_account_observe(&thread->account, observation));
  poll_plan_update(&thread->plan, &machine->schedule, &thread->account, observation);
  thread->wanted_began_us = thread->account.is_blocked ? observation->call.began_us : 0;
}

static void fire_timer(struct machine *machine, struct thread *thread) {
  struct observation observation = observe(machine, thread, OBSERVED_TIMER);
  observation.timer_due_us.value = thread->cpu_us;
  observation.ticks = thread->ticks;
  observation.block_count = (struct counter){true, thread->block_count};
  observation.delay_us = thread->delay_us;
  read_stack(machine, thread, &observation,
             kind_of(machine, thread) == STEP_SYSTEM_CALL ? ACTIVITY_SYSTEM : ACTIVITY_PYTHON);
  take(machine, thread, &observation);
  thread->delay_us =
      pace_usual_delay_us(SCHEDULER_INTERVAL_US, SCHEDULER_TICK_US, random_next(&machine->seed));
  thread->timer_due_ns = thread->ticks.all_ns + thread->delay_us * NS_PER_US;
  thread->due_cpu_us = thread->cpu_us + thread->delay_us;
}

static enum activity wait_activity(const struct machine *machine, const struct thread *thread) {
  return kind_of(machine, thread) == STEP_GIL_WAIT ? ACTIVITY_GIL : ACTIVITY_BLOCKED;
}

static void end_call(struct machine *machine, struct thread *thread) {
  struct wait_choice choice = {.is_reported = true};
  if (thread->wanted_began_us != thread->call.began_us) {
    choice = wait_filter_choose(&thread->filter, &machine->budget, thread->call, machine->now_us,
                                SCHEDULER_INTERVAL_US);
  }
  if (choice.is_reported) {
    struct observation observation = observe(machine, thread, OBSERVED_WAIT_END);
    observation.brought_us = choice.brought_us;
    observation.block_count = (struct counter){true, thread->block_count};
    if (thread->wanted_began_us != thread->call.began_us) {
      read_stack(machine, thread, &observation, wait_activity(machine, thread));
    }
    wait_budget_spend(&machine->budget, thread->call.kind, machine->now_us, SCHEDULER_INTERVAL_US,
                      machine->scenario->report_cost_us);
    machine->outcome.stack_count++;
    take(machine, thread, &observation);
  }
  thread->call = (struct timed_call){0};
}

static void poll_thread(struct machine *machine, struct thread *thread, bool is_last) {
  struct observation observation = observe(machine, thread, OBSERVED_BLOCKED);
  observation.has_run = thread->cpu_us != thread->polled_cpu_us;
  thread->polled_cpu_us = thread->cpu_us;
  struct poll_questions questions =
      poll_plan_prepare(&thread->plan, &thread->account, &observation, is_last);
  if (questions.asks_clock && thread->mode == MODE_RUNNING) {
    observation.kind = OBSERVED_RUNNABLE;
    observation.is_on_core = true;
  } else if (questions.asks_state && !machine->scenario->has_no_proc) {
    observation.kind = thread->mode == MODE_BLOCKED ? OBSERVED_BLOCKED : OBSERVED_RUNNABLE;
  }
  if (questions.asks_queued && !machine->scenario->has_no_proc) {
    observation.queued_us = (struct counter){true, thread->queued_us};
  }
  if (poll_plan_wants_stack(&thread->account, &observation, is_last)) {
    observation.ticks = thread->ticks;
    enum activity running = thread_account_guess_in_kernel(&thread->account, &observation)
                                ? ACTIVITY_SYSTEM
                                : ACTIVITY_PYTHON;
    read_stack(machine, thread, &observation,
               observation.kind == OBSERVED_BLOCKED ? wait_activity(machine, thread) : running);
    machine->outcome.stack_count++;
  }
  take(machine, thread, &observation);
}

static void run_round(struct machine *machine) {
  struct poll_schedule *schedule = &machine->schedule;
  poll_schedule_begin_round(schedule, machine->now_us);
  size_t first = (size_t)below(machine, machine->thread_count);
  for (size_t i = 0; i < machine->thread_count; i++) {
    struct thread *thread = &machine->threads[(first + i) % machine->thread_count];
    if (poll_plan_is_due(&thread->plan, schedule, &machine->process, machine->now_us)) {
      poll_thread(machine, thread, false);
    }
    poll_schedule_include(schedule, &thread->plan, &machine->process, machine->now_us);
  }
  machine->wake_us = poll_schedule_ask(schedule, &machine->process, machine->now_us, UINT64_MAX);
  machine->slept_us = machine->now_us;
  machine->outcome.round_count++;
}

static void settle(struct machine *machine, struct thread *thread) {
  struct observation last = observe(machine, thread, OBSERVED_RUNNABLE);
  wait_filter_read(&thread->filter, true, last.unreported_us);
  thread_account_settle(&thread->account, &last);
  assert_int_equal(thread->charged.cpu_us, thread->cpu_us);
  assert_int_equal(thread->charged.time_us, machine->now_us - thread->account.start.time_us);
}

static void flush(struct machine *machine) {
  for (size_t i = 0; i < machine->thread_count; i++) {
    poll_thread(machine, &machine->threads[i], true);
    settle(machine, &machine->threads[i]);
  }
}

/* The program and the kernel. */

static void set_mode(struct machine *machine, struct thread *thread, enum mode mode,
                     uint64_t length_us) {
  thread->mode = mode;
  thread->mode_until_us = machine->now_us + length_us;
}

static void begin_step(struct machine *machine, struct thread *thread) {
  struct step step = machine->scenario->script[thread->step];
  uint64_t spread_us = step.length_us * machine->scenario->spread_percent / 100;
  uint64_t length_us = step.length_us - spread_us + below(machine, 2 * spread_us);
  if (step.kind == STEP_WORK || step.kind == STEP_SYSTEM_CALL) {
    thread->work_left_us = length_us;
    return;
  }
  if (step.kind == STEP_WAIT_FOR_CLOCK) {
    uint64_t turn_us = (uint64_t)(thread - machine->threads) * SCHEDULER_TICK_US / 2;
    length_us = step.length_us - (machine->now_us + turn_us) % step.length_us;
  }
  if (step.kind != STEP_UNTIMED_WAIT) {
    thread->call =
        (struct timed_call){machine->now_us, step.kind == STEP_GIL_WAIT ? WAIT_GIL : WAIT_ORDINARY};
  }
  thread->block_count++;
  set_mode(machine, thread, MODE_BLOCKED, length_us);
}

static void begin_thread(struct machine *machine, struct thread *thread) {
  *thread = (struct thread){0};
  thread_account_open(&thread->account, &machine->process, (uint32_t)(thread - machine->threads), 1,
                      (struct clock_reading){.time_us = machine->now_us});
  poll_plan_start(&thread->plan, &machine->schedule, &thread->account);
  wait_filter_start(&thread->filter, SCHEDULER_INTERVAL_US, random_next(&machine->seed));
  begin_step(machine, thread);
}

static void begin_process(struct machine *machine, unsigned thread_count) {
  machine->process = (struct process_account){.interval_us = SCHEDULER_INTERVAL_US,
                                              .tick_us = SCHEDULER_TICK_US,
                                              .charge = charge,
                                              .sink = machine};
  machine->schedule = (struct poll_schedule){.may_relax = true, .due_us = UINT64_MAX};
  machine->thread_count = thread_count;
  for (size_t i = 0; i < thread_count; i++) {
    begin_thread(machine, &machine->threads[i]);
  }
}

static void end_step(struct machine *machine, struct thread *thread) {
  if (thread->call.began_us != 0) {
    end_call(machine, thread);
  }
  thread->step = (thread->step + 1) % SCHEDULER_MAX_STEPS;
  if (thread->step == 0 || kind_of(machine, thread) == STEP_END) {
    thread->step = 0;
    if (++thread->lap == machine->scenario->lap_count) {
      settle(machine, thread);
      begin_thread(machine, thread);
      return;
    }
  }
  begin_step(machine, thread);
}

static void count_time(struct machine *machine, struct thread *thread) {
  struct line_times *truth = &machine->outcome.truth[FIRST_LINE + thread->step];
  machine->outcome.true_total.time_us += STEP_US;
  bool is_stopped = machine->now_us <= machine->stopped_until_us;
  if (thread->mode == MODE_BLOCKED && !(is_stopped && thread->call.kind == WAIT_GIL)) {
    *(kind_of(machine, thread) == STEP_GIL_WAIT ? &truth->gil_us : &truth->blocked_us) += STEP_US;
  } else if (is_stopped) {
    truth->stopped_us += STEP_US;
  } else if (thread->mode == MODE_QUEUED || thread->mode == MODE_STOLEN) {
    truth->core_us += STEP_US;
    thread->queuing_us += thread->mode == MODE_QUEUED ? STEP_US : 0;
  } else {
    truth->cpu_us += STEP_US;
    machine->outcome.true_total.cpu_us += STEP_US;
    thread->cpu_us += STEP_US;
  }
}

static void disturb(struct machine *machine, struct thread *thread) {
  const struct scenario *scenario = machine->scenario;
  if (happens(machine, scenario->preemption)) {
    set_mode(machine, thread, MODE_QUEUED, below(machine, scenario->preemption.longest_us));
  } else if (happens(machine, scenario->steal)) {
    set_mode(machine, thread, MODE_STOLEN, below(machine, scenario->steal.longest_us));
  } else if (happens(machine, scenario->stall)) {
    set_mode(machine, thread, MODE_STALLED, below(machine, scenario->stall.longest_us));
  }
}

static void run(struct machine *machine, struct thread *thread) {
  const struct scenario *scenario = machine->scenario;
  bool is_in_kernel = kind_of(machine, thread) == STEP_SYSTEM_CALL;
  /* Ticks come halfway between the times at which STEP_WAIT_FOR_CLOCK ends. */
  if (machine->now_us % SCHEDULER_TICK_US == SCHEDULER_TICK_US / 4 &&
      below(machine, 100) >= scenario->missed_tick_percent) {
    thread->ticks.all_ns += (uint64_t)SCHEDULER_TICK_US * NS_PER_US;
    thread->ticks.kernel_ns += is_in_kernel ? (uint64_t)SCHEDULER_TICK_US * NS_PER_US : 0;
  }
  thread->work_left_us = excess(thread->work_left_us, STEP_US);
  /* The backstop, on the exact clock, is looked at only when a stall ends. */
  bool has_expired =
      thread->ticks.all_ns > thread->timer_due_ns ||
      (thread->mode_until_us + STEP_US >= machine->now_us && thread->call.began_us == 0 &&
       thread->cpu_us > thread->due_cpu_us + BACKSTOP_US);
  if (has_expired && !scenario->has_no_timer && (!is_in_kernel || thread->work_left_us == 0)) {
    fire_timer(machine, thread);
  }
  if (thread->work_left_us == 0) {
    end_step(machine, thread);
  } else if (is_in_kernel && thread->work_left_us <= STEP_US &&
             scenario->system_call_delay_us > 0) {
    set_mode(machine, thread, MODE_QUEUED, below(machine, scenario->system_call_delay_us));
  } else {
    disturb(machine, thread);
  }
}

static void advance(struct machine *machine, struct thread *thread) {
  if (thread->mode == MODE_RUNNING) {
    run(machine, thread);
  } else if (machine->now_us >= thread->mode_until_us) {
    uint64_t delay_us =
        thread->mode == MODE_BLOCKED ? below(machine, machine->scenario->longest_wake_delay_us) : 0;
    set_mode(machine, thread, delay_us > 0 ? MODE_QUEUED : MODE_RUNNING, delay_us);
    thread->queued_us += thread->queuing_us;
    thread->queuing_us = 0;
  }
}

static void disturb_process(struct machine *machine) {
  const struct scenario *scenario = machine->scenario;
  if (happens(machine, scenario->stop)) {
    machine->stop_began_us = machine->now_us;
    machine->stopped_until_us = machine->now_us + below(machine, scenario->stop.longest_us);
    for (size_t i = 0; i < machine->thread_count; i++) {
      machine->threads[i].block_count++;
    }
  } else if (happens(machine, scenario->late_sampler)) {
    machine->sampler_ready_us = machine->now_us + below(machine, scenario->late_sampler.longest_us);
  } else if (happens(machine, scenario->flush)) {
    flush(machine);
  } else if (happens(machine, scenario->renumbering)) {
    for (size_t i = 0; i < machine->thread_count; i++) {
      thread_account_forget_contexts(&machine->threads[i].account);
      poll_plan_hasten(&machine->threads[i].plan, &machine->schedule);
    }
  } else if (happens(machine, scenario->fork)) {
    flush(machine);
    begin_process(machine, 1);
  }
}

static void wake_sampler(struct machine *machine) {
  uint64_t due_us = machine->schedule.due_us;
  bool is_woken = due_us < machine->wake_us;
  if (machine->now_us < larger(is_woken ? 0 : due_us, machine->sampler_ready_us)) {
    return;
  }
  if (machine->stop_began_us >= machine->slept_us &&
      machine->now_us > due_us + ACCOUNT_LEAST_STOP_US) {
    process_account_note_stop(&machine->process, due_us, machine->now_us - machine->slept_us);
  }
  run_round(machine);
}

struct outcome scheduler_run(const struct scenario *scenario, uint64_t seed) {
  static struct machine machine;
  machine = (struct machine){.scenario = scenario, .seed = seed << 32};
  machine.now_us = US_PER_S + below(&machine, US_PER_S) * STEP_US;
  machine.slept_us = machine.now_us;
  uint64_t end_us = machine.now_us + scenario->length_us;
  begin_process(&machine, scenario->thread_count > 0 ? scenario->thread_count : 1);
  while (machine.now_us < end_us || machine.now_us <= machine.stopped_until_us) {
    machine.now_us += STEP_US;
    for (size_t i = 0; i < machine.thread_count; i++) {
      count_time(&machine, &machine.threads[i]);
    }
    if (machine.now_us > machine.stopped_until_us) {
      wake_sampler(&machine);
      for (size_t i = 0; i < machine.thread_count; i++) {
        advance(&machine, &machine.threads[i]);
      }
      disturb_process(&machine);
    }
  }
  if (!scenario->is_killed) {
    flush(&machine);
  }
  return machine.outcome;
}
