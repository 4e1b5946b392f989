"""A suspended task's time goes to its await line, under the coroutines that wait for it."""

import sys

import pytest
from harness import program

CASES = program("await_cases")
WAYS = ["by_gather", "by_task", "by_wait", "by_wait_for", "by_shield"]
WAYS += ["by_group"] if sys.version_info >= (3, 11) else []


def await_chains(runner):
    """The names of the test program's coroutines in each chain, outermost first."""
    text = runner.run_reporter(runner.profile, "--format=collapsed", "--metric=await")
    return {
        tuple(frame.split()[0] for frame in row.split(";") if CASES.name in frame)
        for row in text.succeeded().stdout.splitlines()
    }


def has_await_at(*markers):
    return lambda report: all(report.line_seconds(CASES, each, "await_s") for each in markers)


@pytest.mark.parametrize(
    ("case", "loop"), [("held", "asyncio"), ("held_in_worker", "asyncio"), ("held", "uvloop")]
)
@pytest.mark.short
def test_suspended_time_goes_to_the_await_line_under_its_chain(runner, case, loop):
    pytest.importorskip(loop)
    chains = {("hold", "all_at_once", way, "load", "fetch") for way in WAYS}
    has_lines = has_await_at("# fetch", "# stream", "# gather")
    report = runner.record_until(
        lambda report: has_lines(report) and chains <= await_chains(runner),
        "every chain",
        *(CASES, case, loop),
        env={"WORK_PIECE_S": 0.05},
    )
    assert report.seconds("compute") > 0


def test_ten_thousand_sleeping_tasks_are_counted_as_many(runner):
    def has_a_crowd(report):
        """No fewer tasks could have been suspended for so long in all."""
        return report.line_seconds(CASES, "# fetch", "await_s") > 1000 * report["elapsed_s"]

    report = runner.record_until(has_a_crowd, "the crowd's time", CASES, "held_crowd")
    assert report.line_seconds(CASES, "# fetch", "await_s") <= 10_000 * report["elapsed_s"]


def test_a_forked_worker_does_not_count_its_parents_tasks(runner):
    report = runner.record_until(has_await_at("# fetch", "# pool"), "awaits", CASES, "held_forking")
    _root, *workers = report["processes"]
    assert workers
    for worker in workers:
        outcome = runner.run_reporter(runner.profile, "--format=json", f"--process={worker['id']}")
        assert not any(row.get("await_s") for row in outcome.json()["lines"])


def test_tasks_are_found_though_no_collection_frees_asyncios_code(runner):
    code = "import gc, runpy; gc.disable(); runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    arguments = ["-c", f"import sys; {code}", CASES, "held", "asyncio"]
    runner.record_until(has_await_at("# fetch"), "awaits", *arguments, cwd=CASES.parent)
