/* Runs the policy, the choice and the account against simulated programs, whose true await time is
 * known. The costs are about those of a small virtual machine. */
#include <stdlib.h>
#include <string.h>

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"
#include "runtime/accounting/await_policy.h"
#include "tests/unit/format/testing.h"

enum {
  SEED_COUNT = 20,
  START_US = 1000 * US_PER_S,
  INTERVAL_US = 10 * US_PER_MS,
  PHASE_COUNT = 3,
  PARENT_STACK = PHASE_COUNT,
  STACK_COUNT,
  MAX_TASKS = 200000,
  PARENT_ID = MAX_TASKS + 1, /* The others are numbered from 1. */

  CREATION_US = 3,
  STEP_US = 6,
  TASK_COST_US = 10,
  SCAN_COST_US = 40,
  LISTING_COST_NS = 70, /* For each task of a linked list. */
  STALL_US = 100 * US_PER_MS,
  WAKING_CPU_US = 100 * US_PER_MS,
};

static const uint64_t SLEEPS_US[PHASE_COUNT] = {1000000, 3000000, 500000};

/* A parent creates tasks, which each sleep once in each phase. The loop steps one at a time. */
struct scenario {
  size_t task_count;
  bool is_linked_list;    /* As from Python 3.14 on. Or else any task can be drawn at once. */
  bool has_busy_thread;   /* The program never rests. */
  unsigned stall_percent; /* Of scans, and of the sampler's sleeps. */
};

static struct {
  struct scenario scenario;
  uint64_t random;
  /* When each task enters each phase, and when it ends. Each row is in ascending order. */
  uint64_t steps_us[PHASE_COUNT + 1][MAX_TASKS];
  uint64_t truth_us[STACK_COUNT];
  uint64_t now_us;
  size_t created_when_listed;
  uint64_t cost_us;
  uint64_t recovery_count; /* Of full scans that followed small ones. */
  struct await_policy policy;
  struct await_choice choice;
  struct await_account account;
} world;

static uint64_t random_below(uint64_t limit) {
  return hash_add(0, ++world.random) % limit;
}

static uint64_t stall_us(void) {
  return random_below(100) < world.scenario.stall_percent ? STALL_US : 0;
}

static uint64_t end_us(void) {
  return world.steps_us[PHASE_COUNT][world.scenario.task_count - 1];
}

static void plan_program(void) {
  size_t count = world.scenario.task_count;
  uint64_t time_us = START_US + count * CREATION_US;
  for (size_t step = 0; step <= PHASE_COUNT; step++) {
    for (size_t task = 0; task < count; task++) {
      uint64_t due_us = step > 0 ? world.steps_us[step - 1][task] + SLEEPS_US[step - 1] : 0;
      time_us = (due_us > time_us ? due_us : time_us) + STEP_US;
      world.steps_us[step][task] = time_us;
      if (step > 0) {
        world.truth_us[step - 1] += time_us - world.steps_us[step - 1][task];
      }
    }
  }
  world.truth_us[PARENT_STACK] = end_us() - world.steps_us[0][0];
}

static size_t created_count(void) {
  size_t count = (world.now_us - START_US) / CREATION_US;
  return count < world.scenario.task_count ? count : world.scenario.task_count;
}

static size_t stepped_count(size_t step) {
  size_t low = 0;
  size_t high = world.scenario.task_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (world.steps_us[step][middle] <= world.now_us) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/* A step counts for more than it takes, so that a single one shows that the program ran. */
static uint64_t program_cpu_us(void) {
  uint64_t cpu_us = created_count() * CREATION_US;
  for (size_t step = 0; step <= PHASE_COUNT; step++) {
    cpu_us += stepped_count(step) * 100;
  }
  return world.scenario.has_busy_thread ? world.now_us : cpu_us;
}

static void list_tasks(size_t wanted_count, struct await_scan_result *result) {
  size_t created = created_count();
  size_t first = world.scenario.is_linked_list ? stepped_count(PHASE_COUNT) : 0;
  size_t count = created - first + 1;
  bool is_whole = world.scenario.is_linked_list || count <= AWAIT_CHOICE_MAX_LISTED;
  await_choice_begin_listing(&world.choice, world.random);
  for (size_t i = 0; i < (is_whole ? count : wanted_count); i++) {
    size_t task = first + (is_whole ? i : random_below(count));
    await_choice_list(&world.choice, task < created ? task + 1 : PARENT_ID);
  }
  await_choice_end_listing(&world.choice, count);
  world.created_when_listed = created;
  if (world.scenario.is_linked_list && count > AWAIT_CHOICE_MAX_LISTED) {
    result->long_listing_cost_us = count * LISTING_COST_NS / NS_PER_US;
  }
}

static void read_task(struct await_task *task) {
  if (task->id == PARENT_ID) {
    task->context = context_of_stack(PARENT_STACK);
    task->is_suspended = world.now_us >= world.steps_us[0][0] && world.now_us < end_us();
    return;
  }
  for (uint32_t phase = 0; phase < PHASE_COUNT; phase++) {
    if (world.now_us >= world.steps_us[phase][task->id - 1] &&
        world.now_us < world.steps_us[phase + 1][task->id - 1]) {
      task->context = context_of_stack(phase);
      task->is_suspended = true;
    }
  }
  if (world.now_us < world.steps_us[PHASE_COUNT][task->id - 1]) {
    await_choice_note_ancestor(&world.choice, PARENT_ID);
  }
}

static void scan(struct await_plan plan) {
  struct await_choice *choice = &world.choice;
  struct await_scan_result result = {0};
  if (!plan.reuses_listing) {
    list_tasks(plan.read_count, &result);
  }
  await_choice_choose(choice, plan.read_count);
  for (size_t i = 0; i < choice->chosen_count; i++) {
    read_task(&choice->chosen[i]);
  }
  await_choice_select_parents(choice);
  for (size_t i = 0; i < choice->parent_count; i++) {
    read_task(&choice->parents[i]);
  }
  result.task_count = choice->task_count;
  result.read_count = choice->chosen_count;
  result.reading_cost_us =
      (SCAN_COST_US + result.read_count * TASK_COST_US) * (75 + random_below(51)) / 100;
  world.cost_us += result.long_listing_cost_us + result.reading_cost_us;
  result.reading_cost_us += stall_us();
  await_policy_finish_scan(&world.policy, &world.account, choice, 1, plan, &result);
  world.now_us += result.long_listing_cost_us + result.reading_cost_us;
}

static enum await_listing foresee_listing(void) {
  if (!world.scenario.is_linked_list || world.choice.task_count <= AWAIT_CHOICE_MAX_LISTED) {
    return AWAIT_LISTING_SHORT;
  }
  return created_count() == world.created_when_listed ? AWAIT_LISTING_UNCHANGED
                                                      : AWAIT_LISTING_LONG;
}

static bool observe(void) {
  return await_policy_observe(&world.policy, &world.account, world.now_us, program_cpu_us());
}

static void tick(void) {
  if (await_policy_is_due(&world.policy, world.now_us, INTERVAL_US) && observe()) {
    struct await_plan plan = await_policy_plan(&world.policy, foresee_listing());
    if (plan.read_count > 0) {
      bool was_owed = await_policy_owes_exact_scan(&world.policy);
      scan(plan);
      world.recovery_count += was_owed && !await_policy_owes_exact_scan(&world.policy);
    }
  }
}

static void simulate(struct scenario scenario, uint64_t seed) {
  memset(&world, 0, sizeof(world));
  world.scenario = scenario;
  world.random = hash_add(0, seed);
  plan_program();
  for (world.now_us = START_US; world.now_us < end_us();) {
    tick();
    /* A thread that runs wakes the sampler too. */
    uint64_t delay_us = await_policy_delay_us(&world.policy, INTERVAL_US);
    uint64_t wake_us = world.now_us + delay_us * (80 + random_below(41)) / 100;
    uint64_t cpu_us = program_cpu_us();
    do {
      world.now_us += INTERVAL_US + random_below(INTERVAL_US);
    } while (world.now_us < wake_us && program_cpu_us() < cpu_us + WAKING_CPU_US);
    world.now_us += stall_us();
  }
  if (observe()) {
    scan((struct await_plan){.read_count = AWAIT_CHOICE_MAX_CHOSEN});
  }
}

static uint64_t charged_us(uint32_t stack) {
  uint64_t await_us = 0;
  for (size_t i = 0; i < world.account.count; i++) {
    const struct await_entry *entry = &world.account.entries[i];
    await_us += entry->context.stack == stack ? entry->await_us : 0;
  }
  return await_us;
}

/* For each task that was at the stack. */
static int64_t error_us(uint32_t stack) {
  int64_t task_count = stack == PARENT_STACK ? 1 : (int64_t)world.scenario.task_count;
  return ((int64_t)charged_us(stack) - (int64_t)world.truth_us[stack]) / task_count;
}

struct limits {
  uint64_t error_us; /* In any one run. */
  uint64_t bias_us;  /* The mean error of all runs. */
  uint64_t cost_us;  /* Of each second. */
};

static void check(struct scenario scenario, struct limits limits) {
  int64_t sums_us[STACK_COUNT] = {0};
  for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
    simulate(scenario, seed);
    for (uint32_t stack = 0; stack < STACK_COUNT; stack++) {
      assert_in_range(llabs(error_us(stack)), 0, limits.error_us);
      sums_us[stack] += error_us(stack);
    }
    assert_in_range(world.cost_us * US_PER_S / (world.now_us - START_US), 0, limits.cost_us);
  }
  for (uint32_t stack = 0; stack < STACK_COUNT; stack++) {
    assert_in_range(llabs(sums_us[stack] / SEED_COUNT), 0, limits.bias_us);
  }
}

static void check_every_kind(size_t task_count, unsigned stall_percent, struct limits limits) {
  for (unsigned kind = 0; kind < 4; kind++) {
    check((struct scenario){.task_count = task_count,
                            .is_linked_list = kind % 2 == 1,
                            .has_busy_thread = kind / 2 == 1,
                            .stall_percent = stall_percent},
          limits);
  }
}

/* The error is that of the end of the longest rest, which is known to about a twentieth. The cost
 * is the budget, and what was saved before the start of so short a run. */
static void a_few_tasks_are_followed_for_a_quarter_of_a_percent(void **state) {
  (void)state;
  for (size_t task_count = 5; task_count <= 5000; task_count *= 10) {
    check_every_kind(task_count, 0, (struct limits){200000, 60000, 5000});
  }
}

/* While a linked list has to be walked, scans are about 0.3 s apart. */
static void no_await_of_a_crowd_is_lost(void **state) {
  (void)state;
  check_every_kind(10000, 0, (struct limits){250000, 75000, 5500});
  check_every_kind(50000, 0, (struct limits){100000, 50000, 16000});
  check_every_kind(200000, 0, (struct limits){250000, 100000, 26000});
}

static void a_stalled_scan_does_not_put_off_the_next(void **state) {
  (void)state;
  check_every_kind(100, 3, (struct limits){200000, 60000, 5000});
  check_every_kind(50000, 3, (struct limits){150000, 50000, 16000});
}

/* Starts a program whose tasks all stay in their first phase. */
static void start_sleepers(struct scenario scenario) {
  memset(&world, 0, sizeof(world));
  world.scenario = scenario;
  for (size_t step = 1; step <= PHASE_COUNT; step++) {
    memset(world.steps_us[step], UINT8_MAX, sizeof(world.steps_us[step]));
  }
  world.now_us = START_US + scenario.task_count * CREATION_US;
}

static void run_for(uint64_t duration_us) {
  for (uint64_t until_us = world.now_us + duration_us; world.now_us < until_us;) {
    tick();
    world.now_us += (uint64_t)2 * INTERVAL_US;
  }
}

static void the_time_of_tasks_that_stay_is_conserved(void **state) {
  (void)state;
  for (size_t task_count = 1; task_count <= 100000; task_count *= 10) {
    start_sleepers((struct scenario){.task_count = task_count, .has_busy_thread = true});
    uint64_t start_us = world.now_us;
    run_for((uint64_t)10 * US_PER_S);
    uint64_t truth_us = (world.account.charged_us - start_us) * (task_count + 1);
    /* Weights are rounded down to 1/256 of a task. */
    assert_in_range(charged_us(0) + charged_us(PARENT_STACK),
                    truth_us - truth_us / AWAIT_WEIGHT_OF_TASK, truth_us);
  }
}

static void a_long_run_keeps_to_its_budget(void **state) {
  (void)state;
  for (size_t task_count = 1; task_count <= 10000; task_count *= 10) {
    start_sleepers((struct scenario){
        .task_count = task_count, .is_linked_list = true, .has_busy_thread = true});
    run_for((uint64_t)1000 * US_PER_S);
    /* A scan that costs more than expected can overdraw it a little. */
    assert_in_range(world.cost_us / 1000, 1, 2750);
  }
}

static void a_program_at_rest_is_not_scanned_again(void **state) {
  (void)state;
  start_sleepers((struct scenario){.task_count = 50000, .is_linked_list = true});
  run_for(US_PER_S);
  uint64_t cost_us = world.cost_us;
  assert_int_equal(world.choice.chosen_count, AWAIT_CHOICE_MAX_CHOSEN);
  run_for((uint64_t)100 * US_PER_S);
  assert_int_equal(world.cost_us, cost_us);
  assert_int_equal(world.account.charged_us, world.policy.observed_us);
}

static void small_scans_give_every_task_its_turn(void **state) {
  (void)state;
  enum {
    TASK_COUNT = 100,
    READ_COUNT = 8,
    SCAN_COUNT = 125,
  };
  unsigned turns[TASK_COUNT] = {0};
  memset(&world, 0, sizeof(world));
  for (uintptr_t id = 0; id < TASK_COUNT; id++) {
    await_choice_list(&world.choice, id);
  }
  await_choice_end_listing(&world.choice, TASK_COUNT);
  for (size_t i = 0; i < SCAN_COUNT; i++) {
    await_choice_choose(&world.choice, READ_COUNT);
    for (size_t j = 0; j < READ_COUNT; j++) {
      turns[world.choice.chosen[j].id]++;
    }
  }
  for (size_t id = 0; id < TASK_COUNT; id++) {
    assert_in_range(turns[id], 8, 12);
  }
}

static void a_program_that_never_rests_still_has_all_its_tasks_read(void **state) {
  (void)state;
  simulate((struct scenario){.task_count = 100, .has_busy_thread = true}, 0);
  assert_in_range(world.recovery_count, 1, UINT64_MAX);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_few_tasks_are_followed_for_a_quarter_of_a_percent),
      cmocka_unit_test(no_await_of_a_crowd_is_lost),
      cmocka_unit_test(a_stalled_scan_does_not_put_off_the_next),
      cmocka_unit_test(the_time_of_tasks_that_stay_is_conserved),
      cmocka_unit_test(a_long_run_keeps_to_its_budget),
      cmocka_unit_test(a_program_at_rest_is_not_scanned_again),
      cmocka_unit_test(a_program_that_never_rests_still_has_all_its_tasks_read),
      cmocka_unit_test(small_scans_give_every_task_its_turn),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
