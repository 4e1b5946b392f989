"""The time for which greenlets and other loops' tasks waited, against what the program measured."""

import json
import time

import pytest
from test_task_kinds import GREENLETS, GROUP_CASES, GROUPS, need
from tolerance import assert_within, poll_gap_s, stretch_tolerance_s

WAIT_S = 1.5


def record_waits(runner, path, *arguments):
    process = runner.start(runner.command(path, *arguments))
    process.read_line()
    time.sleep(WAIT_S)
    suspended = json.loads(process.finish().succeeded().stdout)
    return runner.report(), suspended


def assert_wait_matches(report, path, name, truth_s, count):
    allowed_s = count * stretch_tolerance_s(1, poll_gap_s(truth_s / count))
    assert_within(report.line_seconds(path, f"# {name}", "await_s"), truth_s, allowed_s, name)


@pytest.mark.parametrize("case", GROUP_CASES)
def test_tasks_waits_sum_to_the_truth(runner, case):
    library, arguments = GROUP_CASES[case]
    need(library)
    report, suspended = record_waits(runner, GROUPS, *arguments)
    assert_wait_matches(report, GROUPS, "fetch", suspended["fetch"], 3)


@pytest.mark.parametrize("library", ["gevent", "eventlet"])
def test_greenlets_waits_sum_to_the_truth(runner, work, library):
    need(library)
    report, suspended = record_waits(runner, GREENLETS, f"on_{library}")
    assert_wait_matches(report, GREENLETS, "fetch", suspended["fetch"], 3)
    main = f"{library}'s main"
    assert_wait_matches(report, GREENLETS, main, suspended[main], 1)
    work.assert_recorded()


def test_a_crowd_of_greenlets_is_counted_and_so_is_the_one_that_waits_for_it(runner):
    need("gevent")
    report, suspended = record_waits(runner, GREENLETS, "on_gevent", "50000")
    assert_wait_matches(report, GREENLETS, "fetch", suspended["fetch"], 50_000)
    assert_wait_matches(report, GREENLETS, "gevent's main", suspended["gevent's main"], 1)


def test_a_greenlet_of_an_ended_thread_waits_no_longer(runner):
    need("greenlet")
    report, suspended = record_waits(runner, GREENLETS, "plain")
    assert_wait_matches(report, GREENLETS, "fetch", suspended["fetch"], 1)
    assert report.line_seconds(GREENLETS, "# left", "await_s") < WAIT_S / 10


def test_a_wait_across_sqlalchemys_bridge_counts_once(runner):
    need("sqlalchemy")
    need("greenlet")
    report, suspended = record_waits(runner, GREENLETS, "bridge")
    waited_s = suspended["query"] - runner.truth()["compute"]
    total_s = sum(row.get("await_s", 0) for row in report["lines"])
    assert_within(total_s, waited_s, stretch_tolerance_s(1, poll_gap_s(waited_s)))
