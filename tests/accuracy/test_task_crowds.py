"""Each await of a crowd of asyncio tasks gets its time, though a scan reads few of the tasks."""

from pathlib import Path

import pytest
from tolerance import assert_within, tolerance_s

CROWD = Path(__file__).parent / "programs" / "task_crowd.py"
# The longest usual time between two scans: while Python 3.14's list of tasks has to be walked, or
# at the end of the crowd's longest sleep.
SCAN_PERIOD_S = 0.3


@pytest.mark.parametrize(
    ("loop", "tasks", "waves"),
    [("asyncio", 10_000, 2), ("asyncio", 50_000, 1), ("uvloop", 50_000, 1)],
)
def test_every_await_of_a_crowd_is_counted(runner, loop, tasks, waves):
    pytest.importorskip(loop)
    suspended = runner.profiled(CROWD, loop, tasks, waves).json()
    report = runner.report()
    allowed_s = tolerance_s(2 * waves, SCAN_PERIOD_S, stalls=1)
    for name, truth_s in suspended.items():
        count = 1 if name == "wave" else tasks
        measured_s = report.line_seconds(CROWD, f"# {name}", "await_s")
        assert_within(measured_s / count, truth_s / count, allowed_s, f"a task's time in {name}")
