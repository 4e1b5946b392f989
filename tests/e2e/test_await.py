"""A suspended task's time goes to its await line, under the coroutines that wait for it."""

import sys

import pytest
from harness import is_close, program

CASES = program("await_cases")
# On a busy machine the sampler sees a task move only when it next gets a core.
TOLERANCE = {"relative": 0.10, "absolute": 0.15}


def assert_awaits_match(report, suspended):
    for name, seconds in suspended.items():
        measured = report.line_seconds(CASES, f"# {name}", "await_s")
        assert is_close(measured, seconds, **TOLERANCE), f"{name}: {measured} for {seconds}"


def await_chains(runner):
    """Seconds by the names of the test program's coroutines, outermost first."""
    text = runner.run_reporter(runner.profile, "--format=collapsed", "--metric=await")
    chains = {}
    for row in text.succeeded().stdout.splitlines():
        frames, _, microseconds = row.rpartition(" ")
        names = tuple(frame.split()[0] for frame in frames.split(";") if CASES.name in frame)
        chains[names] = chains.get(names, 0) + int(microseconds) / 1e6
    return chains


@pytest.mark.parametrize(
    ("case", "loop"), [("chains", "asyncio"), ("in_worker", "asyncio"), ("chains", "uvloop")]
)
def test_suspended_time_goes_to_the_await_line(runner, case, loop):
    pytest.importorskip(loop)
    suspended = runner.profiled(CASES, case, loop).json()
    report = runner.report()
    assert_awaits_match(report, suspended)
    runner.assert_cpu_matches_truth(report)
    assert report.seconds("fetch") < 0.05, "CPU time went to a task that only waited"

    chains = await_chains(runner)
    ways = ["by_gather", "by_task", "by_wait", "by_wait_for", "by_shield"]
    for way in ways + (["by_group"] if sys.version_info >= (3, 11) else []):
        assert ("main", way, "load", "fetch") in chains, chains


def test_ten_thousand_sleeping_tasks_are_all_counted(runner):
    suspended = runner.profiled(CASES, "crowd").json()
    report = runner.report()
    measured = report.line_seconds(CASES, "# fetch", "await_s")
    assert is_close(measured, suspended["fetch"], relative=0.25)


def test_a_forked_worker_does_not_count_its_parents_tasks(runner):
    suspended = runner.profiled(CASES, "forking").json()
    assert_awaits_match(runner.report(), suspended)


def test_tasks_are_found_though_no_collection_frees_asyncios_code(runner):
    script = runner.folder / "uncollected.py"
    script.write_text(
        "import gc\ngc.disable()\nimport asyncio\n"
        "async def main():\n    await asyncio.sleep(0.6)\nasyncio.run(main())\n"
    )
    assert is_close(
        runner.record(script).line_seconds(script, "sleep", "await_s"), 0.6, **TOLERANCE
    )
