"""Waits reach the accounting core from the real C library and kernel, and get the right kind.

A wait is never shorter than was asked for, so lower bounds here hold on any machine. The exact
figures are in tests/unit/accounting, and the comparisons with real time in tests/accuracy.
"""

import os
import signal
import subprocess
import sysconfig
import time

import pytest
from confinement import needs_root
from extension_builder import FLAGS, SOURCES
from harness import program, wait_until
from stacks import read_stacks

WAITS = program("wait_cases")
SHORT_WAITS = ("sleep", "lock", "queue", "semaphore", "select", "epoll", "socket")
SHORT_S = 0.002


def waited_s(report, function):
    """A wait's end may count as a wait for a core, so this takes both kinds."""
    return report.seconds(function, "total_wall_s") - report.seconds(function, "total_cpu_s")


@pytest.mark.short
@pytest.mark.parametrize("thread_count", [0, 1], ids=["main", "thread"])
def test_every_short_wait_is_charged_to_its_own_function(runner, thread_count):
    report = runner.record(WAITS, "short_waits", 3, 0.003, thread_count)
    for name in SHORT_WAITS:
        # Some count their timeout from before the call, and so may not wait at all after a stall.
        assert waited_s(report, f"in_{name}") >= SHORT_S, name


def test_short_waits_have_their_native_frames(runner):
    runner.record("--prof-native", WAITS, "short_waits", 3, 0)
    stacks = read_stacks(runner, metric="wall")
    assert stacks.matching(r"in_select > .*\b_*select$").total() >= SHORT_S / 2, stacks.inside(
        "in_select"
    )


def test_stopped_process_is_blocked_and_not_waiting_for_a_core(runner):
    process = runner.start(runner.command(WAITS, "stopped"))
    process.read_line()
    wait_until(lambda: runner.report().seconds("work") > 0, "a sample")
    os.kill(process.pid, signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED)
    time.sleep(0.5)
    os.kill(process.pid, signal.SIGCONT)
    process.finish("\n").succeeded()
    assert sum(line.get("blocked_s", 0) for line in runner.report()["lines"]) >= 0.45


@pytest.mark.short
@needs_root
@pytest.mark.skipif(bool(sysconfig.get_config_var("Py_GIL_DISABLED")), reason="there is no GIL")
def test_waits_for_the_gil_are_known_after_setuid(runner):
    report = runner.record(WAITS, "contend_as_nobody", 0.15)
    assert report.seconds("work", "gil_wait_s") > report.seconds("work", "blocked_s")


@pytest.fixture(scope="module")
def odd_waits(tmp_path_factory):
    library = tmp_path_factory.mktemp("odd_waits") / "libodd_waits.so"
    source = ["-D_GNU_SOURCE", "-pthread", SOURCES / "odd_waits.c"]
    subprocess.run(["gcc", *source, "-o", library, *FLAGS], check=True)
    return library


@pytest.mark.parametrize("function", ["wait_on_old_condition", "jump_out_of_sleeps"])
def test_program_runs_on_after_an_odd_wait(runner, odd_waits, function):
    assert (
        runner.same_as_stock(WAITS, "call_then_start_thread", odd_waits, function).stdout == "0\n"
    )


def test_waits_are_timed_where_the_system_claims_to_have_no_tick(runner, odd_waits):
    preload = {"LD_PRELOAD": odd_waits, **runner.asan_option("verify_asan_link_order=0")}
    report = runner.record(WAITS, "short_waits", 1, 0, env=preload)
    assert waited_s(report, "in_long_sleep") > 0
