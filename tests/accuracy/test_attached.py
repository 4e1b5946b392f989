"""--prof-attach has only polls, and must still divide CPU time as the program did."""

import pytest
from attaching import record_attached
from harness import INTERVAL_S, program
from raw_profile import RawProfile
from tolerance import assert_within, stretch_tolerance_s, tolerance_s

THEN_RUN = (program("attach_cases"), "then_run")
SHARES = program("known_shares")
# Two polls can be two intervals apart, and from outside a thread's clock is a tick late.
POLL_GAP_S = 3 * INTERVAL_S


@pytest.mark.parametrize("rest_s", [0, 0.002], ids=["back to back", "between sleeps"])
def test_bursts_get_their_shares(runner, rest_s):
    report = record_attached(runner, *THEN_RUN, SHARES, "take_turns", 4, rest_s)
    whole_s = report["cpu_s"]
    assert runner.truth().keys() == {"light", "heavy"}
    for name, used_s in runner.truth().items():
        allowed_s = tolerance_s(whole_s / POLL_GAP_S, POLL_GAP_S, used_s / whole_s)
        assert_within(report.seconds(name), used_s, allowed_s, name)


@pytest.mark.parametrize("case", ["stretches", "stretches_in_worker"])
def test_long_stretches_get_their_seconds(runner, case):
    report = record_attached(runner, *THEN_RUN, SHARES, case)
    assert runner.truth().keys() == {"first", "second"}
    for name, used_s in runner.truth().items():
        assert_within(report.seconds(name), used_s, stretch_tolerance_s(1, POLL_GAP_S), name)


def test_no_impossible_stack_is_reported(runner):
    chains_program = program("alternating_chains")
    record_attached(runner, *THEN_RUN, chains_program, "untouched", options=["--prof-rate=1000"])
    chains = [("alternate", f"{x}1", f"{x}2", f"{x}3") for x in "ab"]
    possible = {chain[:depth] for chain in chains for depth in range(1, 5)}
    seen = {
        stack[stack.index("alternate") :]
        for stack in RawProfile(runner.profile).cpu_by_stack()
        if "alternate" in stack
    }
    assert seen == possible
