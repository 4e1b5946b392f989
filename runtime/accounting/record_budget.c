#include "runtime/accounting/record_budget.h"

#include "profiler/format/hash.h"
#include "runtime/accounting/amounts.h"

enum {
  SURE_LENGTH_US = 500,
  LEAST_WEIGHT_US = 10 * US_PER_MS,
  LATEST_OPEN_US = 2 * US_PER_S,
  MOST_OWED_RECORDS = 256,
};

struct allowance {
  uint64_t price_us; /* The time between records that can be kept up. */
  uint64_t burst;    /* How many records may come at once. */
};

static const struct allowance allowances[RECORD_CLASS_COUNT] = {
    [RECORDS_OF_WAITS] = {.price_us = US_PER_S / 20, .burst = 2000},
    [RECORDS_OF_IDLING] = {.price_us = US_PER_S / 2, .burst = 100},
    [RECORDS_OF_RELEASES] = {.price_us = US_PER_S / 20, .burst = 2000},
};

/* It grows with the square of the debt: gently, yet far. */
static uint64_t sure_length_us(const struct record_budget *budget, enum record_class records,
                               uint64_t now_us) {
  struct allowance allowance = allowances[records];
  uint64_t lead = excess(budget->paid_until_us[records], now_us) / allowance.price_us;
  uint64_t owed = excess(lead, allowance.burst);
  return SURE_LENGTH_US * (1 + owed * owed);
}

/* Threads that pay at the same instant may overwrite each other, which only spares the budget. */
void record_budget_spend(struct record_budget *budget, enum record_class records, uint64_t now_us) {
  struct allowance allowance = allowances[records];
  budget->paid_until_us[records] =
      smaller(larger(budget->paid_until_us[records], now_us) + allowance.price_us,
              now_us + (allowance.burst + MOST_OWED_RECORDS) * allowance.price_us);
}

uint64_t record_budget_choose(struct record_budget *budget, enum record_class records,
                              uint64_t length_us, uint64_t now_us) {
  uint64_t sure_us = sure_length_us(budget, records, now_us);
  uint64_t weight_us = length_us >= sure_us ? length_us : larger(sure_us, LEAST_WEIGHT_US);
  if (hash_add(hash_add(0, now_us), length_us) % weight_us >= length_us) {
    return 0;
  }
  record_budget_spend(budget, records, now_us);
  return weight_us;
}

uint64_t record_budget_open_after_us(const struct record_budget *budget, enum record_class records,
                                     uint64_t now_us) {
  return smaller(larger(sure_length_us(budget, records, now_us), RECORD_BUDGET_EARLIEST_OPEN_US),
                 LATEST_OPEN_US);
}
