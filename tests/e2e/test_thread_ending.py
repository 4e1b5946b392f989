"""Threads that C code starts and ends do what they do under python."""

import pytest
from extension_builder import build_library
from harness import line_of, program

CASES = program("thread_ending_cases")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build_library(tmp_path_factory.mktemp("library"), "thread_ending")


@pytest.mark.parametrize(
    "ending", ["pthread_exit", "pthread_cancel", pytest.param("thrd_exit", marks=pytest.mark.short)]
)
def test_a_thread_may_end_from_under_its_python_frames(runner, library, ending):
    runner.same_as_stock(CASES, "abandon_frames", library, ending, options=["--prof-memory"])
    assert runner.report()["complete"]


def test_a_c11_thread_is_profiled_and_keeps_its_result(runner, library):
    outcome = runner.profiled("--prof-memory", CASES, "c11_thread", library).succeeded()
    assert outcome.stdout == "-7\n"
    largest = max(runner.report()["lines"], key=lambda row: row.get("peak_bytes", 0))
    assert (largest["file"], largest["line"]) == (str(CASES), line_of(CASES, "# at: c11"))


@pytest.mark.parametrize("name", ["posix_spawn", "execv", "unshare"])
def test_a_pending_cancel_stays_pending(runner, library, name):
    runner.same_as_stock(CASES, "pending_cancel", library, name)


def test_a_pending_cancel_does_not_stop_an_exit_with_a_summary(runner, library):
    outcome = runner.profiled(CASES, "pending_cancel", library, "_exit", quiet=False)
    assert (outcome.status, outcome.stdout) == (7, "")
    assert "profpython" in outcome.stderr
