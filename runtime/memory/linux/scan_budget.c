#include "runtime/memory/linux/scan_budget.h"

#include "profiler/system/clock.h"
#include "runtime/accounting/amounts.h"

enum {
  MOST_CREDIT_US = 20 * US_PER_MS,
  LEAST_RISE_US = 20,
  /* Each of these three kinds of scan may take one part in so many of the time. */
  TIME_PER_CREDIT = 100,
  STEP_PER_COST = 40,
  TIME_PER_OVERDUE_COST = 200,
};

static void add_credit(struct scan_budget *budget, uint64_t now_us) {
  uint64_t added_us = excess(now_us, budget->credited_us) / TIME_PER_CREDIT;
  int64_t credit_us = budget->credit_us + (int64_t)added_us;
  budget->credited_us += added_us * TIME_PER_CREDIT;
  budget->credit_us = credit_us < MOST_CREDIT_US ? credit_us : MOST_CREDIT_US;
}

static struct scan_plan choose(struct scan_budget *budget, uint64_t now_us, uint64_t step_us) {
  /* The steps of several threads overlap, and the same time must not earn twice. */
  uint64_t allowed_us = smaller(step_us, excess(now_us, budget->earned_us)) / STEP_PER_COST;
  if (allowed_us > budget->thorough_cost_us) {
    budget->earned_us = now_us;
    return (struct scan_plan){MAPPING_SCAN_GROWTH, false};
  }
  if (excess(now_us, budget->thorough_us) / TIME_PER_OVERDUE_COST > budget->thorough_cost_us) {
    return (struct scan_plan){MAPPING_SCAN_GROWTH, false};
  }
  if (budget->credit_us - (int64_t)budget->thorough_cost_us > MOST_CREDIT_US / 2) {
    return (struct scan_plan){MAPPING_SCAN_GROWTH, true};
  }
  if (allowed_us > budget->edges_cost_us) {
    budget->earned_us = now_us;
    return (struct scan_plan){MAPPING_SCAN_EDGES, false};
  }
  return (struct scan_plan){budget->credit_us > 0 ? MAPPING_SCAN_EDGES : MAPPING_SCAN_NONE, true};
}

struct scan_plan scan_budget_plan(struct scan_budget *budget, uint64_t now_us, uint64_t step_us) {
  add_credit(budget, now_us);
  struct scan_plan plan = choose(budget, now_us, step_us);
  if (plan.scan == MAPPING_SCAN_GROWTH) {
    budget->thorough_us = now_us;
  }
  return plan;
}

void scan_budget_charge(struct scan_budget *budget, struct scan_plan plan, uint64_t cost_us) {
  uint64_t *expected_us =
      plan.scan == MAPPING_SCAN_GROWTH ? &budget->thorough_cost_us : &budget->edges_cost_us;
  /* One dear scan says little: it may have found many new pages, or named a new stack. */
  *expected_us = smaller(cost_us, 2 * *expected_us + LEAST_RISE_US);
  if (plan.uses_credit) {
    budget->credit_us -= (int64_t)cost_us;
  }
}
