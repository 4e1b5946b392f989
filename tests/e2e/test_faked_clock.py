"""Under libfaketime the program sees the faked time, and the profile has the real one."""

import os
import shutil
import signal
import time

import msgpack
import pytest
from harness import aggregator_of, program

PAST = "2001-02-03 04:05:06"
PHASES = ("before", "during", "after")


@pytest.fixture(autouse=True)
def needs_faketime(build):
    assert shutil.which("faketime"), "install faketime"
    if build.is_sanitized:
        pytest.skip("ASan's library must be loaded first, and faketime puts its own there")


def started_s(profile):
    with open(profile, "rb") as file:
        _type, _magic, _version, started_us, *_ = next(msgpack.Unpacker(file))
    return started_us / 1e6


def record_years(runner, faked, *arguments, env=None):
    """Checks the profile against the real clocks, and returns the years that the program saw."""
    start = time.time()
    outcome = runner.profiled(
        program("faked_clock"), *arguments, under=["faketime", "-f", faked], env=env
    ).succeeded()
    report = runner.final_report()
    end = time.time()
    used_s = runner.truth()["all"]
    assert report["complete"]
    assert start <= started_s(runner.profile) <= end
    assert 0.98 * used_s <= report["elapsed_s"] <= end - start
    assert 0.98 * used_s <= report["cpu_s"] <= 2 * report["elapsed_s"]
    assert [name for name in PHASES if report.seconds(name) > 0] == list(PHASES)
    return [int(year) for year in outcome.stdout.split()]


@pytest.mark.parametrize(
    ("faked", "year"),
    [
        pytest.param(PAST, 2001, id="frozen"),
        pytest.param(f"@{PAST}", 2001, id="past"),
        pytest.param("@2101-02-03 04:05:06", 2101, id="future"),
        pytest.param(f"@{PAST} x1000", 2001, id="fast"),
        pytest.param(f"@{PAST} x0.001", 2001, id="slow"),
    ],
)
def test_a_command_under_a_faked_clock_is_recorded(runner, faked, year):
    assert record_years(runner, faked) == [year] * 3


def test_a_clock_that_is_faked_for_a_while_loses_nothing(runner):
    before, during, after = record_years(runner, "+0", PAST, env={"FAKETIME_NO_CACHE": 1})
    assert before > during == 2001 < after


def test_a_report_under_a_slow_clock_gives_up_on_a_run_that_does_not_answer(runner):
    job = runner.start(runner.command("-c", "print('ready', flush=True); input()"))
    assert job.read_line() == "ready"
    runner.wait_for_root()
    aggregator = aggregator_of(runner.profile)
    os.kill(aggregator, signal.SIGSTOP)
    try:
        command = ["faketime", "-f", "+0 x0.0001", runner.build.reporter, runner.profile]
        assert not runner.run([*command, "--format=json"]).json()["complete"]
    finally:
        os.kill(aggregator, signal.SIGCONT)
    job.finish("\n").succeeded()
