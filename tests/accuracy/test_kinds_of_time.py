"""Each line's time is classed as what it was, in the root and in a spawned worker."""

import pytest
from harness import STALL_S, Report, program
from test_time_split import HAS_GIL, KIND_OF_FUNCTION, MIX, total
from tolerance import assert_within, tolerance_s

SECONDS = 1
# At the highest rate each tick of the kernel is a sample, and most kernels have 250 a second.
TICK_S = 0.004
# Every sample of such work is of its kind, save one that stands for a stall of the host.
POINTS = STALL_S / SECONDS


@pytest.fixture(scope="module", params=["in_root", "in_worker"])
def mix(request, module_runner):
    outcome = module_runner.profiled("--prof-rate=1000", MIX, request.param, "work", SECONDS)
    return Report(module_runner.report(), kernel_shares=outcome.json())


def share(report, function, field):
    return total(report, function, field) / total(report, function, "cpu_s")


@pytest.mark.parametrize(("function", "kind"), KIND_OF_FUNCTION.items())
def test_work_of_one_kind_is_classed_as_that(mix, function, kind):
    # On a busy machine the kernel takes a part of any work.
    truth = 1 if kind == "system_s" else 1 - mix["kernel_shares"][function]
    assert share(mix, function, kind) >= truth - POINTS


def test_page_faults_are_the_kernels_time(mix):
    truth, cpu_s = mix["kernel_shares"]["page_faults"], total(mix, "page_faults", "cpu_s")
    allowed_s = tolerance_s(cpu_s / TICK_S, TICK_S)
    assert_within(total(mix, "page_faults", "system_s"), truth * cpu_s, allowed_s)


def test_calling_a_python_class_is_mostly_pythons_time(mix):
    assert share(mix, "instances", "python_s") > 0.5


@pytest.mark.parametrize("start", ["plain", "after_kernel"])
def test_work_that_no_tick_sees_is_not_the_kernels(runner, start):
    report = runner.record("--prof-rate=1000", program("between_ticks"), start)
    assert share(report, "bytecode", "python_s") > 0.5


@pytest.mark.parametrize("place", ["in_root", "in_worker"])
def test_threads_that_share_the_gil_wait_for_it_and_a_sleeper_does_not(runner, place):
    blocked_s = runner.profiled("--prof-rate=1000", MIX, place, "share_the_gil").json()
    report = runner.report()
    allowed_s = tolerance_s(total(report, "contender", "wall_s") / TICK_S, TICK_S)
    assert_within(total(report, "contender", "gil_wait_s"), blocked_s * HAS_GIL, allowed_s)
    assert total(report, "sleeper", "gil_wait_s") <= STALL_S
