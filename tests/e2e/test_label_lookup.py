"""Finding the label in a context of an unusual shape."""

import pytest
from harness import program

PROGRAM = program("equal_hashes")


def test_variables_of_equal_hash_do_no_harm(runner):
    outcome = runner.profiled("--prof-memory", PROGRAM).succeeded()
    report = runner.report()
    allocated = report.line_seconds(PROGRAM, "bytes(2_000_000)", "allocated_bytes")
    assert allocated == pytest.approx(100 * 2_000_000, rel=0.01)
    assert sum(row["allocated_bytes"] for row in report["labels"]) < 2_000_000
    if outcome.stdout != "True\n":
        pytest.skip("this allocator does not reuse addresses, so no two hashes were equal")
