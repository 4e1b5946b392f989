#include "profiler/aggregator/recording/wait_writer.h"
#include "tests/unit/aggregator/scratch.h"

enum {
  PID = 77,
  SLOT = 3,
  KEY = 5,
};

struct peer {
  struct program program;
  struct translator translator;
};

/* It has one thread, and stack 1 is in a condition's `wait`. */
static struct peer connect_peer(struct scratch *scratch) {
  struct peer peer = {0};
  struct record_hello hello = {.start_us = scratch->writer.start_us};
  struct record_file file = {.path = record_text("/lib/python3.12/threading.py")};
  struct record_function function = {.file = 1, .name = record_text("Condition.wait")};
  program_begin(&peer.program, &scratch->catalog, &hello, PID, 0);
  assert_true(program_add_thread(&peer.program, &(struct record_thread){SLOT, PID, 0}));
  assert_true(translator_init(&peer.translator, &scratch->catalog, record_text(scratch->folder)));
  assert_true(translator_add_file(&peer.translator, &file));
  assert_true(translator_add_function(&peer.translator, &function));
  assert_true(translator_add_stack(&peer.translator, &(struct record_stack){.function = 1}));
  return peer;
}

static void disconnect(struct peer *peer) {
  program_free(&peer->program);
  translator_free(&peer->translator);
}

static struct record_pipe_wait open_wait(const struct scratch *scratch) {
  return (struct record_pipe_wait){
      .wait = {.thread = SLOT, .key = KEY, .began_us = scratch->writer.start_us + 100},
      .context.stack = 1,
      .target.kind = TARGET_LOCK};
}

static bool add(struct peer *peer, struct record_pipe_wait seen) {
  return wait_writer_add(&peer->program, &peer->translator, &seen);
}

static void a_holder_that_is_no_longer_known_is_taken_back(void **state) {
  struct peer peer = connect_peer(*state);
  struct record_pipe_wait held = open_wait(*state);
  held.wait.other_pid = PID;
  held.is_complete = true;
  assert_true(add(&peer, held) && add(&peer, open_wait(*state)));
  assert_int_equal(scratch_count(*state, RECORD_WAIT), 1);
  assert_int_equal(scratch_record(*state, RECORD_BLOCKERS, 1)->blockers.values.values[0], PID);
  struct record_blockers last = scratch_record(*state, RECORD_BLOCKERS, 2)->blockers;
  assert_int_equal(last.values.count, 0);
  assert_false(last.is_complete);
  disconnect(&peer);
}

static void a_bare_end_keeps_what_the_open_wait_said(void **state) {
  struct peer peer = connect_peer(*state);
  struct record_pipe_wait open = open_wait(*state);
  struct record_pipe_wait end = {.wait = {.thread = SLOT,
                                          .began_us = open.wait.began_us,
                                          .ended_us = open.wait.began_us + 900,
                                          .outcome = WAIT_OUTCOME_UNKNOWN}};
  assert_true(add(&peer, open) && add(&peer, end));
  struct record_wait ended = scratch_record(*state, RECORD_WAIT, 2)->wait;
  assert_int_equal(ended.ended_us, 1000);
  assert_int_equal(ended.key, KEY);
  assert_int_not_equal(ended.context, 0);
  assert_int_equal(scratch_record(*state, RECORD_WAIT_TARGET, ended.target)->wait_target.kind,
                   TARGET_CONDITION);
  disconnect(&peer);
}

static void impossible_waits_are_refused(void **state) {
  struct peer peer = connect_peer(*state);
  struct record_pipe_wait good = open_wait(*state);
  struct record_pipe_wait bad[] = {good, good, good, good, good};
  bad[0].wait.thread = SLOT + 1;
  bad[1].context.stack = 2;
  bad[2].target.kind = TARGET_KIND_COUNT;
  bad[3].wait.outcome = WAIT_SATISFIED; /* It would end before it began. */
  bad[4].wait.weight_us = UINT64_MAX;
  for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++) {
    assert_false(add(&peer, bad[i]));
  }
  assert_int_equal(scratch_count(*state, RECORD_WAIT), 0);
  disconnect(&peer);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_holder_that_is_no_longer_known_is_taken_back),
      SCRATCH_TEST(a_bare_end_keeps_what_the_open_wait_said),
      SCRATCH_TEST(impossible_waits_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
