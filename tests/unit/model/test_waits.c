/* How the reader joins a wait with its other side. */
#include "tests/unit/model/draft.h"

enum {
  START_US = 1000000,
  END_US = 1000,
  KEY = 77,
};

/* Three processes with one thread each, and a lock as target 1. */
static struct draft begin(void) {
  struct draft draft = draft_begin("host", START_US);
  for (uint64_t number = 1; number <= 3; number++) {
    DRAFT_ADD(&draft, RECORD_PROCESS, .process = {.parent = number > 1, .pid = 10 * number});
    DRAFT_ADD(&draft, RECORD_THREAD, .thread = {.owner = number, .native_id = 10 * number + 1});
    draft_sample(&draft, number, draft_stack(&draft, 0, "/project/a.py:main:3"), 0, END_US);
  }
  DRAFT_ADD(&draft, RECORD_WAIT_TARGET, .wait_target.kind = TARGET_LOCK);
  return draft;
}

static void add_wait(struct draft *draft, uint64_t began_us, uint64_t ended_us) {
  DRAFT_ADD(draft, RECORD_WAIT,
            .wait = {.thread = 1,
                     .target = 1,
                     .key = KEY,
                     .began_us = began_us,
                     .ended_us = ended_us,
                     .outcome = ended_us != 0 ? WAIT_SATISFIED : WAIT_OPEN});
}

static void add_blocker(struct draft *draft, uint64_t began_us, uint64_t pid, uint64_t tid) {
  const uint64_t values[] = {pid, tid, 0};
  DRAFT_ADD(
      draft, RECORD_BLOCKERS,
      .blockers = {.thread = 1, .began_us = began_us, .is_complete = 1, .values = {values, 3}});
}

static struct profile finish(struct draft *draft) {
  struct profile profile = {0};
  draft_end(draft, END_US);
  assert_int_equal(draft_finish(draft, &profile), PROFILE_OK);
  return profile;
}

static void the_last_release_inside_a_wait_has_ended_it(void **state) {
  (void)state;
  struct draft draft = begin();
  add_wait(&draft, 100, 200);
  add_wait(&draft, 600, 700);
  DRAFT_ADD(&draft, RECORD_RELEASE, .release = {3, 0, KEY, 190, 150});
  DRAFT_ADD(&draft, RECORD_RELEASE, .release = {2, 0, KEY, 140, 90});
  DRAFT_ADD(&draft, RECORD_RELEASE, .release = {2, 0, KEY + 1, 195, 0});
  DRAFT_ADD(&draft, RECORD_RELEASE, .release = {2, 0, KEY, 210, 0});
  struct profile profile = finish(&draft);
  assert_int_equal(profile.waits.count, 2);
  assert_int_equal(profile.waits.items[0].kind, TARGET_LOCK);
  assert_int_equal(profile.waits.items[0].ender.process, 3);
  assert_int_equal(profile.waits.items[0].held_since_unix_us, START_US + 150);
  assert_int_equal(profile.waits.items[1].ender.process, 0);
  assert_null(wait_list_at(&profile.waits, 1, START_US + 300));
  profile_free(&profile);
}

static void a_release_with_an_alias_ends_a_wait_for_the_other_key(void **state) {
  (void)state;
  const uint64_t keys[] = {KEY + 2, KEY + 3, KEY + 1, KEY};
  struct draft draft = begin();
  add_wait(&draft, 100, 200);
  DRAFT_ADD(&draft, RECORD_RELEASE, .release = {2, 0, KEY + 1, 190, 0});
  DRAFT_ADD(&draft, RECORD_RELEASE, .release = {3, 0, KEY + 2, 195, 0});
  DRAFT_ADD(&draft, RECORD_KEY_ALIASES, .key_aliases.values = {keys, 4});
  struct profile profile = finish(&draft);
  assert_int_equal(profile.waits.items[0].ender.process, 2);
  profile_free(&profile);
}

static void the_only_child_that_could_end_a_wait_has_ended_it(void **state) {
  (void)state;
  struct draft draft = begin();
  DRAFT_ADD(&draft, RECORD_WAIT_TARGET, .wait_target.kind = TARGET_CHILD);
  DRAFT_ADD(
      &draft, RECORD_WAIT,
      .wait = {
          .thread = 1, .target = 2, .began_us = 100, .ended_us = 200, .outcome = WAIT_SATISFIED});
  add_blocker(&draft, 100, 20, 0);
  add_wait(&draft, 300, 400); /* A lock may have changed hands since it was looked at. */
  add_blocker(&draft, 300, 20, 0);
  struct profile profile = finish(&draft);
  assert_int_equal(profile.waits.items[0].ender.process, 2);
  assert_int_equal(profile.waits.items[1].ender.process, 0);
  profile_free(&profile);
}

static void a_release_does_not_overrule_the_waker_that_the_writer_knew(void **state) {
  (void)state;
  struct draft draft = begin();
  DRAFT_ADD(&draft, RECORD_WAIT,
            .wait = {.thread = 1,
                     .target = 1,
                     .key = KEY,
                     .began_us = 100,
                     .ended_us = 200,
                     .outcome = WAIT_SATISFIED,
                     .other_pid = 30,
                     .other_tid = 31});
  DRAFT_ADD(&draft, RECORD_RELEASE, .release = {2, 0, KEY, 140, 90});
  struct profile profile = finish(&draft);
  assert_int_equal(profile.waits.items[0].ender.thread, 3);
  profile_free(&profile);
}

static void an_open_wait_has_its_last_blockers_and_lasts_to_the_end(void **state) {
  (void)state;
  struct draft draft = begin();
  add_wait(&draft, 100, 200);
  add_wait(&draft, 100, 0); /* Late. */
  add_blocker(&draft, 100, 99, 0);
  add_blocker(&draft, 300, 20, 21);
  add_wait(&draft, 300, 0);
  add_blocker(&draft, 300, 30, 31);
  struct profile profile = finish(&draft);
  assert_int_equal(profile.waits.count, 2);
  assert_int_equal(profile.waits.items[0].outcome, WAIT_SATISFIED);
  assert_int_equal(profile.waits.items[0].blockers[0].pid, 99);
  assert_int_equal(profile.waits.items[0].blockers[0].process, 0);
  const struct profile_wait *open = wait_list_at(&profile.waits, 1, START_US + END_US);
  assert_int_equal(open->outcome, WAIT_OPEN);
  assert_int_equal(open->weight_us, END_US - 300);
  assert_int_equal(open->blocker_count, 1);
  assert_int_equal(open->blockers[0].thread, 3);
  profile_free(&profile);
}

static void too_many_waits_are_thinned_and_keep_their_sum(void **state) {
  (void)state;
  const uint64_t count = WAITS_MAX_COUNT + 1000;
  struct draft draft = begin();
  for (uint64_t i = 0; i < count; i++) {
    add_wait(&draft, 200 * i, 200 * i + 100);
  }
  struct profile profile = finish(&draft);
  uint64_t sum_us = 0;
  for (size_t i = 0; i < profile.waits.count; i++) {
    sum_us += profile.waits.items[i].weight_us;
  }
  assert_in_range(profile.waits.count, 1000, WAITS_MAX_COUNT / 2);
  assert_in_range(sum_us, 100 * count - 1024, 100 * count);
  profile_free(&profile);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_last_release_inside_a_wait_has_ended_it),
      cmocka_unit_test(a_release_with_an_alias_ends_a_wait_for_the_other_key),
      cmocka_unit_test(the_only_child_that_could_end_a_wait_has_ended_it),
      cmocka_unit_test(a_release_does_not_overrule_the_waker_that_the_writer_knew),
      cmocka_unit_test(an_open_wait_has_its_last_blockers_and_lasts_to_the_end),
      cmocka_unit_test(too_many_waits_are_thinned_and_keep_their_sum),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
