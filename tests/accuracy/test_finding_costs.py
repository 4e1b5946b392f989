"""The seconds that a finding names, against the known cost of a fault.

A cost is an estimate of what a cure would save, so the bounds are those of that estimate. They are
far wider than the error of the hundreds of samples behind it.
"""

import pytest
from findings.test_findings import FAULTS, assert_only, findings_of, pytestmark  # noqa: F401


@pytest.mark.parametrize(("case", "pool", "kind", "marker", "seconds"), FAULTS)
def test_fault_is_found_with_its_cost(runner, case, pool, kind, marker, seconds):
    finding = assert_only(findings_of(runner, case, pool), kind, marker)
    assert 0.5 * seconds < finding["seconds"] < 2 * seconds
