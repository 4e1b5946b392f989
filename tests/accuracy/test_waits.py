"""Each line's waits sum to the truth, however short they are and whatever precedes them."""

import sysconfig

import pytest
from confinement import needs_root
from harness import INTERVAL_S, program
from tolerance import assert_within, stretch_tolerance_s

WAITS = program("wait_cases")


def waited_s(report, function):
    return report.seconds(function, "total_wall_s") - report.seconds(function, "total_cpu_s")


@pytest.mark.parametrize("thread_count", [0, 1], ids=["main", "thread"])
def test_waits_of_two_milliseconds_after_heavy_work_are_within_a_tenth(runner, thread_count):
    taken = runner.profiled(WAITS, "short_waits", 10, 0.06, thread_count).json()
    report = runner.report()
    for name, taken_s in taken.items():
        # They are timed, not sampled, so the tolerance is no matter of chance.
        assert_within(waited_s(report, name), taken_s, 0.1 * taken_s, name)


def test_waits_that_bypass_the_c_library_stay_on_their_line(runner):
    taken = runner.profiled(WAITS, "hidden_waits").json()
    report = runner.report()
    # Each is longer than the gap between polls, and gets its exact length once it is found. Only
    # the first may be missed, and then goes to the second.
    allowed_s = stretch_tolerance_s(1, 2 * INTERVAL_S)
    for name, taken_s in taken.items():
        assert_within(waited_s(report, name), taken_s, allowed_s, name)


def test_calls_that_only_work_take_none_of_the_short_waits_beside_them(runner):
    taken = runner.profiled(WAITS, "reads_between_sleeps").json()
    report = runner.report()
    assert report.seconds("in_read", "blocked_s") < 0.1 * taken["in_sleep"]
    assert_within(waited_s(report, "in_sleep"), taken["in_sleep"], 0.15 * taken["in_sleep"])


@needs_root
@pytest.mark.skipif(bool(sysconfig.get_config_var("Py_GIL_DISABLED")), reason="there is no GIL")
def test_waits_for_the_gil_sum_to_the_others_work_after_setuid(runner):
    report = runner.record(WAITS, "contend_as_nobody", 0.5)
    # Each of three threads waits while the other two work, until the first of them ends.
    assert 2.4 <= report.seconds("work", "gil_wait_s") <= 3.3
    assert report.seconds("work", "blocked_s") < 0.05
    assert "gil" in [finding["kind"] for finding in report["findings"]]
