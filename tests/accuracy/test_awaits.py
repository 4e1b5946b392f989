"""The time for which tasks were suspended, against what the program measured."""

import pytest
from harness import program
from test_await import WAYS
from tolerance import SAMPLE_GAP_S, assert_within, poll_gap_s, stretch_tolerance_s

CASES = program("await_cases")
# Tasks are scanned at about every other sample, and less often while the program is at rest.
SCAN_GAP_S = 3 * SAMPLE_GAP_S


def assert_awaits_match(report, suspended, fetches=1):
    assert suspended
    for name, truth_s in suspended.items():
        count = fetches if name == "fetch" else 1
        allowed_s = stretch_tolerance_s(count, max(SCAN_GAP_S, truth_s / count / 10))
        assert_within(report.line_seconds(CASES, f"# {name}", "await_s"), truth_s, allowed_s, name)


@pytest.mark.parametrize(
    ("case", "loop"), [("chains", "asyncio"), ("in_worker", "asyncio"), ("chains", "uvloop")]
)
def test_suspended_time_goes_to_the_await_line(runner, work, case, loop):
    pytest.importorskip(loop)
    suspended = runner.profiled(CASES, case, loop).json()
    report = runner.report()
    assert_awaits_match(report, suspended, fetches=len(WAYS) + 1)
    work.assert_recorded()
    assert report.seconds("fetch") < 0.05, "CPU time went to a task that only waited"


def test_ten_thousand_sleeping_tasks_are_all_counted(runner):
    suspended = runner.profiled(CASES, "crowd").json()
    measured_s = runner.report().line_seconds(CASES, "# fetch", "await_s")
    # The tasks start and end together, and so large a scan is made only every 250 ms or so.
    assert_within(measured_s, suspended["fetch"], 10_000 * stretch_tolerance_s(1, 0.25))


def test_a_forked_worker_does_not_count_its_parents_tasks(runner):
    suspended = runner.profiled(CASES, "forking").json()
    assert_awaits_match(runner.report(), suspended)


def test_tasks_are_timed_though_no_collection_frees_asyncios_code(runner):
    script = runner.folder / "uncollected.py"
    script.write_text(
        "import gc\ngc.disable()\nimport asyncio\n"
        "async def main():\n    await asyncio.sleep(0.6)\nasyncio.run(main())\n"
    )
    measured_s = runner.record(script).line_seconds(script, "sleep", "await_s")
    assert_within(measured_s, 0.6, stretch_tolerance_s(1, poll_gap_s(0.6)))
