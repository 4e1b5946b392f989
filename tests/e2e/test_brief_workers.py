"""Workers that are gone before their first sample still have their CPU time and their role."""

from collections import Counter

import pytest
from harness import program

PROGRAM = program("brief_workers")
EXIT = "[process exit]"


def record_against_kernel(runner, *arguments):
    kernel_s = runner.profiled(*arguments).json()
    report = runner.report()
    assert report["cpu_s"] == pytest.approx(kernel_s, rel=0.02)
    return report


@pytest.mark.parametrize("case", ["forks 500", "forks_of_a_large_parent", "terminated_pools"])
def test_cpu_time_of_many_brief_workers_is_the_kernels(runner, case):
    report = record_against_kernel(runner, PROGRAM, *case.split())
    assert all(row["profiled"] for row in report["processes"])
    assert report.seconds(EXIT) > 0


@pytest.mark.parametrize("case", ["spawned", "killed"])
def test_time_to_free_a_large_worker_is_that_workers(runner, case):
    """With so few processes, the sampler threads may be too small a part for cpu_s."""
    kernel_s = runner.profiled(PROGRAM, case).json()
    report = runner.report()
    assert 0.99 * kernel_s - report["profiler_cpu_s"] <= report["cpu_s"] <= 1.02 * kernel_s
    assert [row["profiled"] for row in report["processes"]] == [True] * 6
    assert report.seconds(EXIT) > 0


def test_exit_of_the_command_of_prof_run_is_counted(runner):
    report = runner.record("--prof-run", runner.launcher, PROGRAM, "hoard")
    assert report.seconds(EXIT) > 0


@pytest.mark.parametrize(("method", "count"), [("fork", 20), ("forkserver", 5), ("spawn", 2)])
def test_equal_workers_have_one_role(runner, method, count):
    runner.profiled("--prof-rate=1", PROGRAM, "each_kind", method, count).succeeded()
    roles = Counter(row["role"] for row in runner.final_report()["processes"])
    # The pool may replace its last worker before it is closed.
    assert roles.pop("multiprocessing pool worker") in (count, count + 1)
    assert (roles.pop("multiprocessing process"), roles.pop("executor worker")) == (count, count)
    assert set(roles) <= {"main", "fork server", "resource tracker", "short-lived processes"}
