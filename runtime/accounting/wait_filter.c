#include "runtime/accounting/wait_filter.h"

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"
#include "runtime/accounting/amounts.h"

enum {
  LEAST_WAIT_US = 3, /* Less comes of reading two clocks one after the other. */
  EXACT_WAIT_US = 800,
  /* A process's reports may take 1% of the time, and a burst of them that of half a second. */
  TIME_PER_COST = 100,
  ORDINARY_CREDIT_US = US_PER_S / 2,
  LEAST_ORDINARY_PRICE_US = 400,
  /* The limits grow with the square of the debt, counted in these: gently, yet far. */
  DEBT_STEP_US = 25 * US_PER_MS,
  LONGEST_GIL_CALL_US = 100 * US_PER_MS,
};

/* A crowd of threads never stops waiting for the GIL, so those reports get the sampling rate. */
static uint64_t price_us(enum wait_kind kind, uint64_t interval_us) {
  return kind == WAIT_GIL ? interval_us : LEAST_ORDINARY_PRICE_US;
}

static uint64_t exact_limit_us(struct wait_budget *budget, enum wait_kind kind, uint64_t now_us,
                               uint64_t interval_us) {
  uint64_t credit_us = kind == WAIT_GIL ? 0 : ORDINARY_CREDIT_US;
  uint64_t debt_us = excess(budget->paid_until_us[kind], now_us + credit_us);
  uint64_t steps = debt_us / DEBT_STEP_US;
  return (kind == WAIT_GIL ? interval_us : EXACT_WAIT_US) * (1 + steps * steps);
}

/* The first limit is lower, so that a thread that waits little has its chance of a report too. */
void wait_filter_start(struct wait_filter *filter, uint64_t interval_us, uint64_t seed) {
  for (size_t kind = 0; kind < WAIT_KIND_COUNT; kind++) {
    filter->unreported_us[kind] = 0;
    filter->limit_us[kind] = hash_add(kind, seed) % interval_us;
  }
}

struct wait_choice wait_filter_choose(struct wait_filter *filter, struct wait_budget *budget,
                                      struct timed_call call, uint64_t now_us,
                                      uint64_t interval_us) {
  uint64_t length_us = now_us - call.began_us;
  if (length_us < LEAST_WAIT_US || wait_filter_is_overlong(call, now_us)) {
    return (struct wait_choice){0};
  }
  uint64_t exact_us = exact_limit_us(budget, call.kind, now_us, interval_us);
  if (length_us >= exact_us) {
    return (struct wait_choice){.is_reported = true};
  }
  uint64_t limit_us = filter->limit_us[call.kind];
  uint64_t sum_us = atomic_exchange(&filter->unreported_us[call.kind], 0);
  if (sum_us + length_us < limit_us) {
    filter->unreported_us[call.kind] += sum_us + length_us;
    return (struct wait_choice){0};
  }
  /* What is past the limit stays in the sum. Otherwise longer calls would get more than their due.
   */
  uint64_t brought_us = excess(limit_us, length_us);
  filter->unreported_us[call.kind] += sum_us - brought_us;
  uint64_t least_us = larger(exact_us, interval_us);
  filter->limit_us[call.kind] = least_us + hash_add(0, now_us) % least_us;
  return (struct wait_choice){.is_reported = true, .brought_us = brought_us};
}

/* Threads that pay at the same instant may overwrite each other, which only spares the budget. */
void wait_budget_spend(struct wait_budget *budget, enum wait_kind kind, uint64_t now_us,
                       uint64_t interval_us, uint64_t cost_us) {
  budget->paid_until_us[kind] = larger(budget->paid_until_us[kind], now_us) +
                                larger(price_us(kind, interval_us), cost_us * TIME_PER_COST);
}

bool wait_filter_is_overlong(struct timed_call call, uint64_t now_us) {
  return call.kind == WAIT_GIL && now_us > call.began_us + LONGEST_GIL_CALL_US;
}

void wait_filter_read(struct wait_filter *filter, bool takes_them,
                      uint64_t unreported_us[WAIT_KIND_COUNT]) {
  for (size_t kind = 0; kind < WAIT_KIND_COUNT; kind++) {
    unreported_us[kind] = takes_them ? atomic_exchange(&filter->unreported_us[kind], 0)
                                     : atomic_load(&filter->unreported_us[kind]);
  }
}
