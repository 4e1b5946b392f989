"""pthread_exit and pthread_cancel do what they do under python."""

import pytest
from extension_builder import build_thread_ending
from harness import program

CASES = program("thread_ending_cases")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build_thread_ending(tmp_path_factory.mktemp("thread_ending"))


@pytest.mark.parametrize("lookup", ["hooked", "by_name"])
@pytest.mark.parametrize("ending", ["exit", "cancel"])
def test_a_thread_may_end_from_under_its_python_frames(runner, library, ending, lookup):
    arguments = [CASES, "abandon_frames", library, ending, lookup]
    runner.same_as_stock(*arguments, options=["--prof-memory"])
    assert runner.report()["complete"]


@pytest.mark.parametrize("name", ["posix_spawn", "execv", "unshare"])
def test_a_pending_cancel_stays_pending(runner, library, name):
    runner.same_as_stock(CASES, "pending_cancel", library, name)


def test_a_pending_cancel_does_not_stop_an_exit_with_a_summary(runner, library):
    outcome = runner.profiled(CASES, "pending_cancel", library, "_exit", quiet=False)
    assert (outcome.status, outcome.stdout) == (7, "")
    assert "profpython" in outcome.stderr
