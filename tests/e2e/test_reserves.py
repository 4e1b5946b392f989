"""Memory from an allocator that reserves address space goes to the line that made it resident."""

import pytest
from confinement import with_seccomp
from extension_builder import build_library
from harness import line_of, program

CASES = program("reserve_cases")
MB = 1_000_000


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build_library(tmp_path_factory.mktemp("own_allocator"), "own_allocator")


def record(runner, *arguments, under=()):
    runner.profiled("--prof-memory", CASES, *arguments, under=under).succeeded()
    return runner.report()


def assert_megabytes(report, field, expected):
    """A huge page is 2 MiB, and a line's last one may be partly unused."""
    rows = {row["line"]: row for row in report["lines"] if row["file"] == str(CASES)}
    found = {
        name: rows.get(line_of(CASES, f"# at: {name}"), {}).get(field, 0) / MB for name in expected
    }
    assert found == pytest.approx(expected, abs=3)


@pytest.mark.parametrize(
    "kind", [pytest.param("forbidden", marks=pytest.mark.short), "plain", "huge pages"]
)
def test_each_line_holds_what_it_made_resident(runner, library, kind):
    report = record(runner, "lines", library, kind)
    held = {
        "reserve": 0,
        "slow": 60,
        "fast": 6,
        "thread": 50,
        "gil": 40,
        "waiting with the gil": 30,
    }
    held |= {"commit": 0, "used again": 20}
    assert_megabytes(report, "live_bytes", held | {"given back": 0, "lazily given back": 0})
    assert_megabytes(report, "allocated_bytes", held | {"given back": 70, "lazily given back": 50})
    assert_megabytes(report, "peak_bytes", {"slow": 60, "given back": 70, "used again": 0})


def test_another_thread_that_runs_meanwhile_gets_none(runner, library):
    report = record(runner, "beside_a_busy_thread", library)
    assert_megabytes(report, "live_bytes", {"beside": 100, "churn": 0})


def test_a_fork_holds_what_it_adds_to_an_inherited_reserve(runner, library):
    report = record(runner, "forked", library)
    assert_megabytes(report, "live_bytes", {"parent": 50, "child": 30})


@pytest.mark.parametrize("moment", ["early", "late"])
def test_filter_that_forbids_mincore_is_harmless(runner, library, moment):
    """That of a hardened systemd service does."""
    under = with_seccomp("kill", ["mincore"])
    report = record(runner, "filtered", library, moment, under=under if moment == "early" else ())
    expected = {"unmeasured reserve": 0, "unmeasured pages": 0, "in full": 30}
    assert_megabytes(report, "allocated_bytes", expected)


def test_python_reads_back_what_it_has_lazily_freed(runner):
    outcome = runner.profiled("--prof-memory", CASES, "lazily_freed_by_python").succeeded()
    assert outcome.stdout.split() == ["b'kept'"] * 4
