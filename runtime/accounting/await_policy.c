#include "runtime/accounting/await_policy.h"

#include "profiler/system/clock.h"

enum {
  /* What scans may take of each second: 0.25% up to 10,000 tasks, and 2% from 80,000. In between,
   * the budget grows with the tasks, as a long listing does. */
  LEAST_BUDGET_US = 2500,
  MOST_BUDGET_US = 20000,
  TASKS_PER_BUDGET_US = 4,
  MOST_SAVED_US = 2 * US_PER_S, /* The budget of so much time can be saved up. */
  /* A program at rest is not slowed by a scan, and one scan holds for the whole rest. So a rest
   * that has lasted this many times the cost of a full scan gets one, whatever the budget. */
  REST_PER_SCAN_COST = 50,
  /* Only a full scan says where each task is. While one is owed, this part of the budget is
   * put aside for one. */
  RESERVED_FRACTION = 5,

  /* After this long, a small scan is better than waiting for a full one. */
  SMALL_SCAN_PERIOD_US = 100 * US_PER_MS,
  LEAST_READ_COUNT = 8,
  /* A long listing is wasted on a few tasks: reading gets at least a quarter as much time. */
  LISTING_PER_READING_COST = 4,
  /* An older listing may consist of tasks that have ended. */
  LISTING_LIFE_US = 2 * US_PER_S,

  /* Each scan also reads types, code objects and parents, which cost as much as so many tasks. */
  OVERHEAD_TASKS = 4,
  FIRST_TASK_COST_NS = 10 * NS_PER_US,
  FIRST_LISTING_COST_US = 200,
  MOST_COST_GROWTH = 4,

  PERIOD_INTERVALS = 2,
  /* Observations thin out during a rest, so that its length is known to about a twentieth. */
  REST_PER_PERIOD = 10,
  /* The program's CPU time is the difference of two clocks, which are not read at one instant.
   * Waking an event loop takes longer than this. */
  LEAST_RUN_US = 15,
};

static uint64_t least(uint64_t first, uint64_t second) {
  return first < second ? first : second;
}

static uint64_t most(uint64_t first, uint64_t second) {
  return first > second ? first : second;
}

static uint64_t budget_us(const struct await_policy *policy, uint64_t duration_us) {
  uint64_t of_second_us =
      least(most(policy->task_count / TASKS_PER_BUDGET_US, LEAST_BUDGET_US), MOST_BUDGET_US);
  return duration_us * of_second_us / US_PER_S;
}

static uint64_t reading_cost_us(const struct await_policy *policy, size_t read_count) {
  return (read_count + OVERHEAD_TASKS) * policy->task_cost_ns / NS_PER_US;
}

static size_t full_read_count(const struct await_policy *policy) {
  return least(policy->task_count, AWAIT_CHOICE_MAX_CHOSEN);
}

bool await_policy_owes_exact_scan(const struct await_policy *policy) {
  return policy->was_small && policy->task_count <= AWAIT_CHOICE_MAX_CHOSEN;
}

/* The limit leaves room for any one scan, however costly. */
static void earn_credit(struct await_policy *policy, uint64_t duration_us) {
  uint64_t limit_us =
      most(budget_us(policy, MOST_SAVED_US),
           policy->long_listing_cost_us + reading_cost_us(policy, full_read_count(policy)));
  uint64_t earned_us = budget_us(policy, duration_us);
  uint64_t reserved_us = await_policy_owes_exact_scan(policy) ? earned_us / RESERVED_FRACTION : 0;
  policy->reserve_us = least(policy->reserve_us + reserved_us, limit_us);
  policy->credit_us = least(policy->credit_us + earned_us - reserved_us, limit_us);
}

bool await_policy_is_due(const struct await_policy *policy, uint64_t now_us, uint64_t interval_us) {
  return now_us >= policy->observed_us + PERIOD_INTERVALS * interval_us / 2;
}

bool await_policy_observe(struct await_policy *policy, struct await_account *account,
                          uint64_t now_us, uint64_t program_cpu_us) {
  bool is_first = policy->observed_us == 0;
  if (is_first) {
    policy->task_cost_ns = FIRST_TASK_COST_NS;
    policy->long_listing_cost_us = FIRST_LISTING_COST_US;
  }
  earn_credit(policy, is_first ? MOST_SAVED_US : now_us - policy->observed_us);
  policy->observed_us = now_us;

  uint64_t run_us =
      most(program_cpu_us, policy->program_cpu_us) - least(program_cpu_us, policy->program_cpu_us);
  if (is_first || run_us > LEAST_RUN_US || account->is_void) {
    policy->program_cpu_us = program_cpu_us;
    policy->changed_us = now_us;
    policy->wants_scan = true;
  }
  if (!policy->wants_scan) {
    await_account_charge(account, now_us);
  }
  return policy->wants_scan;
}

static size_t affordable_count(const struct await_policy *policy, uint64_t reading_us) {
  uint64_t count = reading_us * NS_PER_US / policy->task_cost_ns;
  return least(most(count, OVERHEAD_TASKS + LEAST_READ_COUNT) - OVERHEAD_TASKS,
               AWAIT_CHOICE_MAX_CHOSEN);
}

struct await_plan await_policy_plan(const struct await_policy *policy, enum await_listing listing) {
  uint64_t now_us = policy->observed_us;
  uint64_t listing_us = listing == AWAIT_LISTING_SHORT ? 0 : policy->long_listing_cost_us;
  uint64_t reading_us = reading_cost_us(policy, full_read_count(policy));
  if (now_us - policy->changed_us > (listing_us + reading_us) * REST_PER_SCAN_COST ||
      (await_policy_owes_exact_scan(policy) &&
       policy->credit_us + policy->reserve_us >= listing_us + reading_us)) {
    return (struct await_plan){.read_count = AWAIT_CHOICE_MAX_CHOSEN};
  }

  bool reuses_listing =
      listing == AWAIT_LISTING_UNCHANGED && now_us - policy->listed_us < LISTING_LIFE_US;
  listing_us = reuses_listing ? 0 : listing_us;
  if (now_us - policy->scanned_us >= SMALL_SCAN_PERIOD_US) {
    reading_us = least(reading_us, most(reading_cost_us(policy, LEAST_READ_COUNT),
                                        listing_us / LISTING_PER_READING_COST));
  }
  if (policy->credit_us < listing_us + reading_us) {
    return (struct await_plan){0};
  }
  /* One more makes up for rounding, which must not turn a full scan into a small one. */
  uint64_t spare_us = policy->credit_us - listing_us + 1;
  return (struct await_plan){.read_count = affordable_count(policy, spare_us),
                             .reuses_listing = reuses_listing};
}

size_t await_policy_share(struct await_plan plan, size_t kind_count, size_t task_count) {
  return kind_count > 0 ? most(plan.read_count * kind_count / task_count, LEAST_READ_COUNT) : 0;
}

/* A stalled core can make one scan look a hundred times as costly as the next will be. */
static uint64_t updated_cost(uint64_t expected, uint64_t measured) {
  return (expected + least(measured, MOST_COST_GROWTH * expected)) / 2 + 1;
}

static void learn_costs(struct await_policy *policy, const struct await_scan_result *result) {
  policy->task_cost_ns =
      updated_cost(policy->task_cost_ns,
                   result->reading_cost_us * NS_PER_US / (result->read_count + OVERHEAD_TASKS));
  if (result->long_listing_cost_us > 0) {
    policy->long_listing_cost_us =
        updated_cost(policy->long_listing_cost_us, result->long_listing_cost_us);
  }
}

void await_policy_finish_scan(struct await_policy *policy, struct await_account *account,
                              const struct await_choice *choices, size_t choice_count,
                              struct await_plan plan, const struct await_scan_result *result) {
  if (!plan.reuses_listing && plan.read_count >= full_read_count(policy)) {
    policy->credit_us += policy->reserve_us;
    policy->reserve_us = 0;
  }
  policy->credit_us -=
      least(result->long_listing_cost_us + result->reading_cost_us, policy->credit_us);
  if (result->is_torn) {
    return;
  }
  learn_costs(policy, result);
  policy->task_count = result->task_count;
  policy->scanned_us = policy->observed_us;
  policy->listed_us = plan.reuses_listing ? policy->listed_us : policy->observed_us;
  policy->wants_scan = plan.reuses_listing || plan.read_count < full_read_count(policy);
  policy->was_small = policy->wants_scan;
  await_account_begin_scan(account, policy->changed_us);
  for (size_t i = 0; i < choice_count; i++) {
    await_choice_add_to(&choices[i], account);
  }
  await_account_charge(account, policy->observed_us);
}

uint64_t await_policy_delay_us(const struct await_policy *policy, uint64_t interval_us) {
  if (policy->task_count == 0) {
    return UINT64_MAX;
  }
  return most((policy->observed_us - policy->changed_us) / REST_PER_PERIOD,
              PERIOD_INTERVALS * interval_us);
}
