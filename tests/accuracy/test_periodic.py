"""Work that is in step with the kernel's tick is found, though no tick may ever meet it."""

import pytest
from harness import INTERVAL_S, program
from tolerance import assert_within, tolerance_s

WAITS = program("wait_cases")


def assert_pieces_are_found(taken, report, sample_s):
    whole_s = report["cpu_s"]
    for name, used_s in taken.items():
        allowed_s = tolerance_s(whole_s / sample_s, sample_s, used_s / whole_s)
        assert_within(report.seconds(name), used_s, allowed_s, name)
    # The sampler thread's own time is of no known kind either, but is for the benchmark to judge.
    unknown_s = sum(line.get("unknown_s", 0) for line in report["lines"])
    assert unknown_s - report.seconds("[profiler]") < 0.05 * whole_s


@pytest.mark.parametrize(("period_s", "laps"), [(0.004, 2000), (0.01, 1000), (1 / 60, 700)])
def test_each_part_of_a_periodic_loop_gets_its_share(runner, period_s, laps):
    taken = runner.profiled(WAITS, "periodic", period_s, laps).json()
    # The gaps between samples of a thread that mostly sleeps vary, which doubles the variance.
    assert_pieces_are_found(taken, runner.report(), 2 * INTERVAL_S)


def test_periodic_work_of_many_light_threads_is_found_and_partly_guessed(runner):
    taken = runner.profiled(WAITS, "periodic_threads", 500).json()
    report = runner.report()
    assert_pieces_are_found(taken, report, 3 * INTERVAL_S)
    assert 0.2 < report["guessed_cpu_s"] / report["cpu_s"] < 0.8
