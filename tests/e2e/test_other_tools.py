"""Tracers, debuggers and event loops work as they do under python."""

import re
import signal
import sys

import pytest
from harness import PROGRAMS, program

CASES = program("tool_cases")
FAST = ["--prof-rate=1000"]


@pytest.mark.parametrize("case", ["hook settrace", "hook setprofile", "audit", "c_profile"])
def test_hooks_see_the_same_events(runner, case):
    runner.same_as_stock(CASES, *case.split(), options=FAST)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="3.12+")
@pytest.mark.short
def test_no_monitoring_slot_is_taken(runner):
    runner.same_as_stock(CASES, "monitoring")


@pytest.mark.short
def test_no_audit_hook_stays_behind(runner):
    """CPython builds an event's arguments only for a hook, and these cannot be built."""
    runner.same_as_stock("-c", "import ctypes; ctypes.pythonapi.PySys_Audit(b'event', b'!')")


def test_tracemalloc_runs_beside_the_sampler(runner, work):
    runner.same_as_stock("-X", "tracemalloc=5", program("one_hot_spot"), options=FAST)
    work.assert_recorded()


def test_faulthandler_shows_the_same_threads_and_frames(runner):
    def python_part(outcome):
        dumps = outcome.stderr.partition("Current thread's C stack trace")[0]
        return outcome._replace(stderr=re.sub(r"0x[0-9a-f]+( \[.*?\])?", "ID", dumps))

    variables = runner.asan_option("handle_segv=0")
    expected = runner.stock(CASES, "dump_and_crash", env=variables)
    assert expected.status == -signal.SIGSEGV
    outcome = runner.profiled(*FAST, CASES, "dump_and_crash", env=variables)
    assert python_part(outcome) == python_part(expected)


def test_coverage_measures_the_same_lines(runner, work):
    coverage = pytest.importorskip("coverage")

    def measured_arcs(run):
        arguments = ["-m", "coverage", "run", "--branch", program("one_hot_spot")]
        run(*arguments, env={"PYTHONPATH": PROGRAMS}).succeeded()
        data = coverage.CoverageData(runner.folder / ".coverage")
        data.read()
        return {file: sorted(data.arcs(file)) for file in data.measured_files()}

    assert measured_arcs(runner.stock) == measured_arcs(runner.profiled)
    work.assert_recorded()


def test_pdb_steps_through_the_same_frames(runner):
    commands = "where\nnext\nstep\np total\ncontinue\n"
    runner.same_as_stock(CASES, "debugged", input=commands, env={"HOME": runner.base})


@pytest.mark.parametrize(
    ("package", "case"),
    [("uvloop", "on_uvloop"), ("gevent", "on_gevent"), ("setproctitle", "with_new_title")],
)
def test_package_that_takes_over_the_process_works_and_is_sampled(runner, work, package, case):
    if runner.stock("-c", f"import {package}").status != 0:
        pytest.skip(f"needs {package}")
    runner.same_as_stock(CASES, case)
    work.assert_recorded()
