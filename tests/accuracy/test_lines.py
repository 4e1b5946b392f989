"""CPU time and waits go to the lines and threads that had them."""

import pytest
from harness import INTERVAL_S, program
from tolerance import (
    assert_within,
    poll_gap_s,
    stretch_tolerance_s,
    tolerance_s,
)

TIMED_LINES = program("timed_lines")
THREADS = program("thread_cases")
LINES = ("short sum", "long sum", "first sleep", "second sleep", "third sleep")


@pytest.fixture(scope="module")
def timed(module_runner):
    """What the program measured for each marked line, and the report."""
    return module_runner.profiled(TIMED_LINES).json(), module_runner.report()


@pytest.mark.parametrize("name", LINES)
def test_cpu_time_goes_to_the_line_that_used_it(timed, name):
    taken, report = timed
    measured_s = report.line_seconds(TIMED_LINES, f"# {name}")
    assert_within(measured_s, taken[name]["cpu_s"], stretch_tolerance_s(1))


@pytest.mark.parametrize("name", LINES)
def test_wall_time_goes_to_each_line_in_turn(timed, name):
    taken, report = timed
    measured_s = report.line_seconds(TIMED_LINES, f"# {name}", "wall_s")
    gap_s = poll_gap_s(taken["second sleep"]["wall_s"] if "sleep" in name else 0)
    assert_within(measured_s, taken[name]["wall_s"], stretch_tolerance_s(1, gap_s))


def test_calling_line_has_the_total_but_not_the_time_itself(timed):
    taken, report = timed
    total_s = report.line_seconds(TIMED_LINES, "# computing call", "total_cpu_s")
    assert_within(total_s, taken["computing call"]["cpu_s"], stretch_tolerance_s(1))
    assert report.line_seconds(TIMED_LINES, "# computing call") <= stretch_tolerance_s(1)
    waited_s = report.line_seconds(TIMED_LINES, "# resting call", "total_wall_s")
    allowed_s = stretch_tolerance_s(1, poll_gap_s(taken["third sleep"]["wall_s"]))
    assert_within(waited_s, taken["resting call"]["wall_s"], allowed_s)


def test_each_of_a_hundred_threads_has_its_wait_and_its_work(runner):
    napped_s = runner.profiled(THREADS, "hundred").json()
    report = runner.report()
    # The polls of so many threads share a budget, and may be 400 ms apart.
    assert_within(report.seconds("nap", "total_wall_s"), napped_s, stretch_tolerance_s(100, 0.4))
    used_s, whole_s = runner.truth()["hot_spot"], report["cpu_s"]
    allowed_s = tolerance_s(whole_s / INTERVAL_S, INTERVAL_S, used_s / whole_s)
    assert_within(report.seconds("hot_spot"), used_s, allowed_s)


def test_waits_of_brief_threads_are_not_charged_to_other_code(runner):
    napped_s = runner.profiled(THREADS, "brief_naps").json()
    report = runner.report()
    assert report.seconds("brief_nap", "total_wall_s") > napped_s / 3
    allowed_s = stretch_tolerance_s(1, INTERVAL_S)
    assert_within(report.seconds("hot_spot"), runner.truth()["hot_spot"], allowed_s)
