/* The table of mappings, on real pages, and the budget for scanning it. */
#include <sys/mman.h>

#include "runtime/memory/linux/scan_budget.h"
#include "runtime/system/pages.h"
#include "tests/unit/format/testing.h"

enum {
  MB = 1024 * 1024,
  SPACE_MB = 128,
  MAPPER = 3,
  FIRST = 4,
  SECOND = 5,
  ALLOCATOR = 100,
  OTHER_ALLOCATOR = 200,
};

struct world {
  struct mapping_table table;
  struct site_account account;
  char space[(SPACE_MB + 1) * MB];
};

static struct world *world;

static int set_up(void **state) {
  (void)state;
  world = pages_allocate(sizeof(*world));
  return world == NULL;
}

static int tear_down(void **state) {
  (void)state;
  pages_free(world, sizeof(*world));
  return 0;
}

static struct address_range megabytes(double start, double end) {
  uintptr_t base = ((uintptr_t)world->space / MB + 1) * MB;
  return (struct address_range){base + (uintptr_t)(start * MB), base + (uintptr_t)(end * MB)};
}

static void add(double start, double end, uintptr_t allocator) {
  mapping_table_add(&world->table, megabytes(start, end),
                    (struct mapping_owner){MAPPER, allocator});
}

static void touch(double start, double end) {
  struct address_range range = megabytes(start, end);
  memset((void *)range.start, 1, range.end - range.start);
}

static void give_back(double start, double end) {
  struct address_range range = megabytes(start, end);
  assert_int_equal(madvise((void *)range.start, range.end - range.start, MADV_DONTNEED), 0);
  mapping_table_measure(&world->table, range, MAPPING_SCAN_ALL, &world->account);
}

static uint32_t claim_first_allocator(uintptr_t allocator, void *site) {
  return allocator == ALLOCATOR ? *(uint32_t *)site : 0;
}

static uint32_t claim_any(uintptr_t allocator, void *site) {
  (void)allocator;
  return *(uint32_t *)site;
}

static void scan(enum mapping_scan kind, mapping_claimant *claimant, uint32_t site) {
  mapping_table_measure(&world->table, ADDRESS_RANGE_ALL, kind, &world->account);
  mapping_table_claim(&world->table, ADDRESS_RANGE_ALL, claimant, &site, &world->account);
}

static void touch_as(uint32_t site, double start, double end) {
  touch(start, end);
  scan(MAPPING_SCAN_GROWTH, claim_any, site);
}

static uint64_t held(uint32_t site) {
  return world->account.sites[site].held_bytes;
}

static void a_reserve_goes_to_its_touchers_and_a_plain_mapping_to_its_maker(void **state) {
  (void)state;
  assert_true(mapping_table_can_measure(&world->table));
  add(0, 100, ALLOCATOR);
  add(100, 120, 0);
  touch_as(FIRST, 0, 3);
  touch(110, 112);
  touch_as(SECOND, 70.5, 75);
  assert_int_equal(held(FIRST), 3 * MB);
  assert_int_equal(held(SECOND), 9 * MB / 2);
  assert_int_equal(held(MAPPER), 2 * MB);
}

static void pages_wait_for_a_claim_on_their_own_allocator(void **state) {
  (void)state;
  add(0, 10, ALLOCATOR);
  add(10, 20, OTHER_ALLOCATOR);
  touch(8, 13);
  scan(MAPPING_SCAN_GROWTH, claim_first_allocator, FIRST);
  assert_int_equal(world->account.held_bytes, 2 * MB);
  scan(MAPPING_SCAN_GROWTH, claim_any, SECOND);
  assert_int_equal(held(FIRST), 2 * MB);
  assert_int_equal(held(SECOND), 3 * MB);
  assert_false(world->table.has_unclaimed);
}

static void pages_that_are_given_back_leave_and_may_go_to_another_site(void **state) {
  (void)state;
  add(0, 100, ALLOCATOR);
  touch_as(FIRST, 0, 8);
  give_back(2.125, 8);
  assert_int_equal(held(FIRST), 2 * MB + MB / 8);
  assert_int_equal(world->table.count, 4); /* The empty ones are one again. */
  touch_as(SECOND, 2.125, 6);
  assert_int_equal(held(FIRST), 2 * MB);
  assert_int_equal(held(SECOND), 4 * MB);
  assert_int_equal(world->account.sites[SECOND].allocated_bytes, 4 * MB - MB / 8);
}

static void unmapping_part_of_a_piece_leaves_the_rest(void **state) {
  (void)state;
  add(0, 10, ALLOCATOR);
  touch_as(FIRST, 0, 4);
  mapping_table_remove(&world->table, megabytes(0.5, 3.25), &world->account);
  assert_int_equal(held(FIRST), MB / 2 + 3 * MB / 4);
  assert_int_equal(mapping_table_find(&world->table, megabytes(0.5, 3.25)).site, 0);
}

static void a_scan_of_the_edges_follows_growth_but_skips_empty_stretches(void **state) {
  (void)state;
  add(0, 100, ALLOCATOR);
  touch(0, 5);
  touch(50, 52);
  scan(MAPPING_SCAN_EDGES, claim_any, FIRST);
  scan(MAPPING_SCAN_GROWTH, claim_any, SECOND);
  assert_int_equal(held(FIRST), 5 * MB);
  assert_int_equal(held(SECOND), 2 * MB);
}

static void a_fork_holds_only_what_it_adds_to_reserves(void **state) {
  (void)state;
  add(0, 100, ALLOCATOR);
  add(100, 120, 0);
  touch_as(FIRST, 0, 2.5);
  touch(2.5, 3.5);
  memset(&world->account, 0, sizeof(world->account));
  mapping_table_inherit(&world->table);
  touch(100, 101);
  touch_as(SECOND, 0, 6);
  give_back(0, 2);
  assert_int_equal(held(SECOND), 5 * MB / 2);
  assert_int_equal(world->account.held_bytes, held(SECOND));
}

static void a_fork_drops_a_table_that_was_being_changed(void **state) {
  (void)state;
  add(0, 100, ALLOCATOR);
  world->table.is_changing = true;
  mapping_table_inherit(&world->table);
  assert_int_equal(world->table.count, 0);
}

/* Runs steps of one length on so many threads, for 100 s. Returns the share that scans took. */
static double run_steps(struct scan_budget *budget, uint64_t step_us, unsigned thread_count,
                        uint64_t thorough_cost_us) {
  const uint64_t end_us = 100000000;
  uint64_t spent_us = 0;
  for (uint64_t now_us = 0; now_us < end_us; now_us += step_us / thread_count) {
    struct scan_plan plan = scan_budget_plan(budget, now_us, step_us);
    if (plan.scan != MAPPING_SCAN_NONE) {
      uint64_t cost_us = plan.scan == MAPPING_SCAN_GROWTH ? thorough_cost_us : 30;
      scan_budget_charge(budget, plan, cost_us);
      spent_us += cost_us;
    }
  }
  return (double)spent_us / (double)end_us;
}

static void scans_take_a_small_share_of_the_time(void **state) {
  (void)state;
  for (uint64_t step_us = 100; step_us < 1000000; step_us *= 3) {
    assert_true(run_steps(&(struct scan_budget){0}, step_us, 1, 150) < 0.04);
    assert_true(run_steps(&(struct scan_budget){0}, 50 * step_us, 50, 150) < 0.04);
    assert_true(run_steps(&(struct scan_budget){0}, step_us, 1, 20000) < 0.045);
  }
}

static void a_long_step_is_scanned_although_short_ones_have_used_the_credit(void **state) {
  (void)state;
  struct scan_budget budget = {0};
  (void)run_steps(&budget, 100, 1, 150);
  assert_true(budget.credit_us < 150);
  assert_int_equal(scan_budget_plan(&budget, 100008000, 8000).scan, MAPPING_SCAN_GROWTH);
  assert_int_equal(scan_budget_plan(&budget, 100010000, 2000).scan, MAPPING_SCAN_EDGES);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_reserve_goes_to_its_touchers_and_a_plain_mapping_to_its_maker),
      TEST(pages_wait_for_a_claim_on_their_own_allocator),
      TEST(pages_that_are_given_back_leave_and_may_go_to_another_site),
      TEST(unmapping_part_of_a_piece_leaves_the_rest),
      TEST(a_scan_of_the_edges_follows_growth_but_skips_empty_stretches),
      TEST(a_fork_holds_only_what_it_adds_to_reserves),
      TEST(a_fork_drops_a_table_that_was_being_changed),
      cmocka_unit_test(scans_take_a_small_share_of_the_time),
      cmocka_unit_test(a_long_step_is_scanned_although_short_ones_have_used_the_credit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
