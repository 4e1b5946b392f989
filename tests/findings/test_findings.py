"""Each fault gets its own finding and no other, and a healthy program gets none.

The profiles are saved ones of programs/, recorded by record.py on a busy machine with two cores.
"""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parent
# What each program's cure saves by its constants, and words of the advice.
FAULTS = {
    "blocked_loop_sleep": (1.8, "asyncio.sleep"),
    "few_workers_stage": (1.9, "for this stage"),
    "few_workers_waiting": (1.75, "Use 24 workers"),
    "imbalance_threads": (1.5, "equal shares"),
    "lock_sqlite": (1.75, "before the transaction"),
    "lock_threads": (1.75, "outside the lock"),
    "one_at_a_time_apply": (2.1, "Submit them all first"),
    "one_at_a_time_await": (1.9, "asyncio.gather"),
    "slow_producer_threads": (1.9, "Fetch several items at once"),
}


def findings_of(runner, name):
    return runner.report(FOLDER / f"profiles/{name}.profpy")["findings"]


@pytest.mark.parametrize("name", FAULTS)
def test_fault_is_found_with_its_line_cure_and_saving(runner, name):
    seconds, advice = FAULTS[name]
    (finding,) = findings_of(runner, name)
    assert Path(finding["file"]).name == f"{name}.py"
    line = (FOLDER / f"programs/{name}.py").read_text().splitlines()[finding["line"] - 1]
    assert line.endswith(f"# planted: {finding['kind']}")
    assert advice in finding["text"]
    assert finding["seconds"] == pytest.approx(seconds, rel=0.2)


@pytest.mark.parametrize("name", ["healthy_gather", "healthy_queue_consumers", "healthy_sleepers"])
def test_healthy_program_gets_no_finding(runner, name):
    assert findings_of(runner, name) == []
