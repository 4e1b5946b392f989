/* Runs process tracking against a simulated machine, and holds the profile against the truth. A
 * failure names its seed, and each seed gives the same run every time. */
#include <stdlib.h>

#include "tests/unit/format/testing.h"
#include "tests/unit/processes/machine.h"
#include "tests/unit/processes/simulated_server.h"

#ifndef SEED_COUNT /* A build may ask for more. */
#define SEED_COUNT 200
#endif

#define CHECK(process, condition) check(process, condition, #condition)

/* What the profile says of one process of the machine. */
struct listing {
  const struct profile_process *first;
  uint32_t ids[MACHINE_MAX_PROGRAMS];
  uint64_t cpu_us;
};

static struct {
  uint64_t seed;
  struct profile profile;
  uint64_t end_us;
  struct listing listings[MACHINE_MAX_PROCESSES];
} run;

static void check(const struct machine_process *process, bool holds, const char *text) {
  if (!holds) {
    fail_msg("seed %u, process %u: %s", (unsigned)run.seed, (unsigned)(process - machine.processes),
             text);
  }
}

static struct listing *listing_of(const struct machine_process *process) {
  return &run.listings[process - machine.processes];
}

static size_t argument_of(const struct profile_process *row, size_t index) {
  return strtoul(profile_text(&run.profile, row->argv).data + index * sizeof("000"), NULL, 10);
}

static const struct machine_process *process_of(uint32_t id) {
  return &machine.processes[argument_of(profile_process(&run.profile, id), 0)];
}

static bool has_said_hello(const struct machine_process *process, size_t program) {
  return machine_was_sent((struct machine_note){process->programs[program].connection, 0});
}

static void list_row(uint32_t id) {
  const struct profile_process *row = profile_process(&run.profile, id);
  const struct machine_process *process = process_of(id);
  struct listing *listing = listing_of(process);
  CHECK(process, !process->is_stranger);
  CHECK(process, row->pid == process->pid);
  CHECK(process, row->has_ended || process->left_us == 0 || process->left_us > run.end_us);
  if (row->origin == PROCESS_ORIGIN_EXEC) {
    CHECK(process, process_of(row->parent) == process);
  } else {
    CHECK(process, listing->first == NULL);
    listing->first = row;
  }
  size_t program = argument_of(row, 1);
  CHECK(process, listing->ids[program] == 0);
  listing->ids[program] = id;
  listing->cpu_us += row->time.cpu_us;
}

/* A process that nobody names, and that has lost both its parent and the token, cannot be found. */
static bool can_be_found(const struct machine_process *process) {
  return process->has_token || process == machine.processes ||
         (process->is_named && machine_was_sent(process->naming) && can_be_found(process->starter));
}

static void check_listed_once(const struct machine_process *process) {
  for (size_t program = 0; program <= process->program; program++) {
    uint32_t id = listing_of(process)->ids[program];
    bool is_profiled = id != 0 && profile_process(&run.profile, id)->kind == PROCESS_KIND_PROFILED;
    CHECK(process, is_profiled == has_said_hello(process, program) || !can_be_found(process));
  }
  bool is_long_lived = process->left_us > process->born_us + 2000000 && !machine.rules.has_stalls;
  CHECK(process, listing_of(process)->first != NULL || !is_long_lived || !can_be_found(process));
}

static bool descends_from(const struct machine_process *process,
                          const struct machine_process *ancestor) {
  return process->starter != NULL &&
         (process->starter == ancestor || descends_from(process->starter, ancestor));
}

/* Whether the aggregator can have learnt who started the process by the time that it lists it. */
static bool has_evident_parent(const struct machine_process *process) {
  const struct machine_connection *starter =
      process->starter->programs[process->starter_program].connection;
  if (starter != NULL && starter->was_silent_at_finish) { /* The summary waits for no parent. */
    return false;
  }
  if (process->is_named && machine_was_sent(process->naming)) {
    /* After a stall, the `hello` of an orphan is all that tells it from other holders of its pid.
     */
    return !(machine.rules.has_stalls && process->parent == NULL && !process->is_fork);
  }
  return !machine.rules.has_orphans && !machine.rules.has_stalls &&
         listing_of(process->starter)->first != NULL;
}

static void check_parent(const struct machine_process *process) {
  const struct profile_process *row = listing_of(process)->first;
  if (row == NULL || process == machine.processes) {
    CHECK(process, row == NULL || row == profile_process(&run.profile, 1));
    return;
  }
  CHECK(process, row->parent != 0 && descends_from(process, process_of(row->parent)));
  if (!has_evident_parent(process)) {
    return;
  }
  CHECK(process, process_of(row->parent) == process->starter);
  if (machine_was_sent(process->naming)) {
    CHECK(process, row->start_stack != 0 &&
                       profile_stack(&run.profile, row->start_stack)->line == process->start_line);
    /* Until a Python's `hello` has been read, it passes for the program that executed it. */
    CHECK(process,
          row->parent == listing_of(process->starter)->ids[process->starter_program] ||
              profile_process(&run.profile, row->parent)->kind == PROCESS_KIND_UNPROFILED ||
              machine.rules.has_stalls);
  }
}

static void check_own_cpu_time(const struct machine_process *process) {
  uint64_t cpu_us = listing_of(process)->cpu_us;
  /* A kill can lose the record of a child, whose time then passes for that of the parent's exit. */
  bool hides_children = process->was_killed && process->children_cpu_us > 0;
  CHECK(process, cpu_us <= process->cpu_us + (hides_children ? process->children_cpu_us : 0));
  if (!has_said_hello(process, process->program) || !can_be_found(process) ||
      (process->was_killed && process->has_children)) {
    return;
  }
  CHECK(process,
        cpu_us == (machine_was_sent(process->reaping) ? process->cpu_us : process->sampled_cpu_us));
}

/* All but the root's own exit is known, unless the system waited for a process, and not the run. */
static void check_total_cpu_time(void) {
  const struct machine_process *root = machine.processes;
  uint64_t listed_us = 0;
  for (uint32_t id = 1; id <= run.profile.process_count; id++) {
    listed_us += profile_process(&run.profile, id)->time.cpu_us;
  }
  uint64_t used_us = root->sampled_cpu_us + root->children_cpu_us - machine.earlier_children_cpu_us;
  for (size_t i = 1; i < machine.process_count; i++) {
    const struct machine_process *process = &machine.processes[i];
    bool is_passed_up =
        process->parent != NULL && process->life == LIFE_GONE && !machine.rules.is_windows;
    used_us +=
        is_passed_up || process->is_stranger ? 0 : process->cpu_us + process->children_cpu_us;
  }
  CHECK(root, listed_us <= used_us);
  if (machine.rules.has_orphans || machine.rules.is_windows) {
    return;
  }
  /* Reports leave unseen time out if it is under 20 ms or 1%. */
  bool has_unseen_row =
      profile_process(&run.profile, run.profile.process_count)->kind == PROCESS_KIND_UNSEEN;
  uint64_t least_shown_us = listed_us / 100 > 20000 ? listed_us / 100 : 20000;
  CHECK(root, has_unseen_row ? listed_us == used_us : used_us - listed_us < least_shown_us);
}

static void check_end(void) {
  uint64_t last_us = 0;
  for (size_t i = 0; i < machine.process_count; i++) {
    const struct machine_process *process = &machine.processes[i];
    if (!process->is_stranger) {
      CHECK(process,
            (process->left_us != 0 && process->left_us <= run.end_us) || !can_be_found(process));
      uint64_t died_us = process->died_us != 0 ? process->died_us : run.end_us;
      last_us = died_us > last_us ? died_us : last_us;
    }
  }
  CHECK(machine.processes, machine.served_us <= last_us);
}

static void check_runs(struct machine_rules rules) {
  for (uint64_t seed = 1; seed <= SEED_COUNT; seed++) {
    memset(&run, 0, sizeof(run));
    run.seed = seed;
    machine_start(rules, seed);
    run.end_us = simulated_server_run(&run.profile);
    for (uint32_t id = 1; id <= run.profile.process_count; id++) {
      if (profile_process(&run.profile, id)->kind != PROCESS_KIND_UNSEEN) {
        list_row(id);
      }
    }
    check_end();
    for (size_t i = 0; i < machine.process_count; i++) {
      check_listed_once(&machine.processes[i]);
      check_parent(&machine.processes[i]);
      check_own_cpu_time(&machine.processes[i]);
    }
    check_total_cpu_time();
    profile_free(&run.profile);
    machine_free();
  }
}

enum {
  MANY_PIDS = 100000,
  FEW_PIDS = 24,
};

static void forks_spawns_and_execs_are_tracked_exactly(void **state) {
  (void)state;
  check_runs((struct machine_rules){.pid_count = MANY_PIDS});
}

static void kills_and_stops_lose_no_time(void **state) {
  (void)state;
  check_runs((struct machine_rules){.has_kills = true, .has_stops = true, .pid_count = MANY_PIDS});
}

static void stalls_of_the_aggregator_lose_no_time(void **state) {
  (void)state;
  check_runs((struct machine_rules){.has_kills = true, .has_stalls = true, .pid_count = MANY_PIDS});
}

static void orphans_keep_the_run_open_and_count_once(void **state) {
  (void)state;
  check_runs(
      (struct machine_rules){.has_orphans = true, .has_kills = true, .pid_count = MANY_PIDS});
}

static void holders_of_one_pid_are_told_apart(void **state) {
  (void)state;
  check_runs((struct machine_rules){.has_kills = true, .pid_count = FEW_PIDS});
}

static void all_troubles_at_once_are_tracked(void **state) {
  (void)state;
  struct machine_rules rules = {.has_orphans = true,
                                .has_kills = true,
                                .has_stops = true,
                                .has_stalls = true,
                                .pid_count = FEW_PIDS};
  check_runs(rules);
}

static void windows_is_tracked_without_tokens_or_totals(void **state) {
  (void)state;
  struct machine_rules rules = {.is_windows = true,
                                .has_orphans = true,
                                .has_kills = true,
                                .has_stalls = true,
                                .pid_count = FEW_PIDS};
  check_runs(rules);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(forks_spawns_and_execs_are_tracked_exactly),
      cmocka_unit_test(kills_and_stops_lose_no_time),
      cmocka_unit_test(stalls_of_the_aggregator_lose_no_time),
      cmocka_unit_test(orphans_keep_the_run_open_and_count_once),
      cmocka_unit_test(holders_of_one_pid_are_told_apart),
      cmocka_unit_test(all_troubles_at_once_are_tracked),
      cmocka_unit_test(windows_is_tracked_without_tokens_or_totals),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
