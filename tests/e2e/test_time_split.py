"""Each kind of time is told from the others, in the root and in a spawned worker."""

import re
import sys
import sysconfig

import pytest
from harness import line_of, program

MIX = program("known_mix")
KINDS = ("python_s", "native_s", "system_s", "gc_s")
KIND_OF_FUNCTION = {
    "bytecode": "python_s",
    "fibonacci": "python_s",
    "matrix_product": "native_s",
    "digest": "native_s",
    "regular_expression": "native_s",
    "random_bytes": "system_s",
    "long_read": "system_s",
    "collection": "gc_s",
}
HAS_GIL = not sysconfig.get_config_var("Py_GIL_DISABLED")


def total(report, function, field):
    return sum(row.get(field, 0) for row in report["lines"] if row["function"] == function)


@pytest.mark.parametrize("place", [pytest.param("in_root", marks=pytest.mark.short), "in_worker"])
def test_work_of_each_kind_has_time_of_that_kind(runner, place):
    """At this rate each function gets about 20 samples."""
    report = runner.record("--prof-rate=1000", MIX, place, "work", 0.08)
    assert [name for name, kind in KIND_OF_FUNCTION.items() if not total(report, name, kind)] == []
    assert total(report, "bytecode", "gc_s") == total(report, "digest", "gc_s") == 0
    for row in report["lines"]:
        parts_s = sum(row[kind] for kind in KINDS) + row["unknown_s"]
        assert parts_s == pytest.approx(row["cpu_s"], abs=1e-5)


@pytest.mark.short
def test_threads_that_share_the_gil_wait_for_it_and_a_sleeper_does_not(runner):
    def has_both(report):
        wanted = "gil_wait_s" if HAS_GIL else "cpu_s"
        return total(report, "contender", wanted) and total(report, "sleeper", "blocked_s")

    report = runner.record_until(
        has_both, "both kinds of wait", MIX, "in_root", "share_the_gil", "held"
    )
    assert HAS_GIL or not any(row["gil_wait_s"] for row in report["lines"])


@pytest.mark.skipif(
    not (hasattr(sys, "_jit") and sys._jit.is_available()), reason="needs CPython's JIT"
)
@pytest.mark.short
def test_compiled_python_is_python_time_of_its_loop(runner):
    loops = program("compiled_loops")

    def marked_lines():
        stacks = runner.run_reporter(runner.profile, "--format=collapsed").succeeded().stdout
        return {int(line) for line in re.findall(r":(\d+)\);\[compiled loop\]", stacks)}

    def has_all(report):
        return (
            marked_lines() >= {line_of(loops, "# arithmetic"), line_of(loops, "# inner")}
            and report.line_seconds(loops, "# arithmetic", "python_s")
            and report.line_seconds(loops, "# call", "native_s")
        )

    runner.record_until(has_all, "the loops", "--prof-rate=1000", loops, env={"PYTHON_JIT": 1})
    assert not marked_lines() & {line_of(loops, text) for text in ("a = x", "x = (a", "# call")}
