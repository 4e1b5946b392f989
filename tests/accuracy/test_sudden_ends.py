"""How much of its work a process loses when it is killed."""

import statistics

import pytest
from harness import INTERVAL_S
from raw_profile import RawProfile
from test_nothing_lost import losses


@pytest.mark.parametrize("ending", ["kill", "crash"])
def test_sudden_death_loses_two_intervals_at_most(runner, ending):
    # The median, because the sampler thread may have to wait for a core.
    assert statistics.median(losses(runner, ending)) <= 2 * INTERVAL_S


def test_kill_of_a_long_busy_process_costs_two_intervals_at_most(runner):
    """By then its sampler thread wakes seldom, and its last samples are only in the spool."""
    code = (
        "import os, time\n"
        "while time.thread_time() < 0.7: sum(range(5000))\n"
        "print(time.thread_time(), flush=True); os.kill(os.getpid(), 9)"
    )
    used_s = float(runner.profiled("-c", code).stdout)
    assert runner.final_report()["complete"]
    assert RawProfile(runner.profile).sampled_cpu_s() > used_s - 2 * INTERVAL_S
