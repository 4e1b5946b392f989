"""Runs whose tolerances also allow for the stalls of a shared host, and which CI therefore checks.

The host is taken to stall a core six times a minute. The number of stalls that each tolerance
allows for is one that is passed with a chance under 1 in 100,000.
"""

import math
import time

import pytest
from harness import program
from tolerance import assert_within, poll_gap_s, stretch_tolerance_s, tolerance_s

SHARES = program("known_shares")
STALLS_PER_S = 0.1
# At the highest rate each tick of the kernel is a sample.
TICK_S = time.clock_getres(6)  # CLOCK_MONOTONIC_COARSE

pytestmark = pytest.mark.ci


def most_stalls_in(seconds):
    """By the Poisson distribution."""
    mean, count, chance_of_more = STALLS_PER_S * seconds, -1, 1
    while chance_of_more >= 1e-5:
        count += 1
        chance_of_more -= math.exp(-mean) * mean**count / math.factorial(count)
    return count


@pytest.mark.parametrize("rest_s", [0, 0.002], ids=["back to back", "between sleeps"])
def test_bursts_shorter_than_an_interval_get_their_shares(runner, rest_s):
    report = runner.record("--prof-rate=1000", SHARES, "take_turns", 6, rest_s)
    whole_s = report["cpu_s"]
    for name, used_s in runner.truth().items():
        samples, stalls = whole_s / TICK_S, most_stalls_in(whole_s)
        allowed_s = tolerance_s(samples, TICK_S, used_s / whole_s, stalls)
        assert_within(report.seconds(name), used_s, allowed_s, name)


@pytest.mark.parametrize("case", ["stretches", "stretches_in_worker"])
def test_long_stretches_get_their_seconds(runner, case):
    report = runner.record(SHARES, case)
    assert runner.truth().keys() == {"first", "second"}
    for name, used_s in runner.truth().items():
        # A stall counts against the figure only where it falls between the samples at an edge.
        assert_within(report.seconds(name), used_s, stretch_tolerance_s(1, stalls=2), name)


def test_long_waits_get_their_seconds(runner):
    waited = runner.profiled(SHARES, "long_waits").json()
    report = runner.report()
    # The gap between polls grows during a wait, so only its end is seen that late.
    allowed_s = stretch_tolerance_s(1, poll_gap_s(2) / 2, stalls=2)
    assert_within(report.line_seconds(SHARES, "# sleep", "wall_s"), waited["sleep"], allowed_s)
    assert_within(report.line_seconds(SHARES, "# await", "await_s"), waited["await"], allowed_s)
