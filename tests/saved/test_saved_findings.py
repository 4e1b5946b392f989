"""Each fault gets its own finding and no other, and a healthy program gets none."""

import pytest
from saved_profiles import saved, stored_line


@pytest.mark.parametrize(
    ("kind", "marker", "seconds"),
    [
        ("gil", "# in burn", 0.8),
        ("imbalance", "# maps pool", 0.6),
        ("oversubscription", "# starts pool", 0),  # The cores are as busy with fewer workers.
        ("serial_phase", "# prepares", 0.6),
        ("serialization", "# maps executor", None),  # Its cost depends on the machine.
        ("worker_startup", "# at the top level", 0.8),
    ],
)
def test_fault_is_found_with_its_line_and_cost(runner, kind, marker, seconds):
    name = f"fault-{kind.replace('_', '-')}"
    (finding,) = runner.report(saved(name))["findings"]
    assert finding["kind"] == kind
    assert marker in stored_line(name, finding["file"], finding["line"])
    assert seconds is None or finding["seconds"] == pytest.approx(seconds, rel=0.2, abs=0.01)


@pytest.mark.parametrize(
    "name", ["asyncio", "commands", "fork-pool", "idle-pool", "pytest", "script", "spawn-pool"]
)
def test_healthy_program_gets_no_finding(runner, name):
    assert runner.report(saved(name))["findings"] == []
