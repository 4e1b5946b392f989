"""Each fault gets its own finding and no other, and a healthy program gets none.

Programs use a fixed amount of CPU time, so what a cure saves is known. The bounds are far wider
than the error of the hundreds of samples behind a prediction.
"""

import os
from pathlib import Path

import pytest
from harness import line_of

PROGRAMS = Path(__file__).parents[1] / "findings/programs"
CASES = PROGRAMS / "cases.py"
CORES = sorted(os.sched_getaffinity(0))[:2]
ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
# The case and pool, and the finding's kind, line and seconds.
FAULTS = [
    ("slow_import", "spawn", "worker_startup", "# at the top level", 0.8),
    ("slow_import", "forkserver", "worker_startup", "# at the top level", 0.8),
    ("slow_initializer", "executor", "worker_startup", "# loads the model", 0.7),
    ("uneven", "fork", "imbalance", "# maps pool", 0.6),
    ("uneven", "Thread", "imbalance", "# maps by hand", 0.55),
    ("uneven_naps", "threads", "imbalance", "# maps threads", 0.97),
    ("long_preparation", "fork", "serial_phase", "# prepares", 0.6),
    ("long_preparation", "threads", "serial_phase", "# prepares", 0.6),
    ("python_threads", "threads", "gil", "# in burn", 0.8),
    ("many_workers", "fork", "oversubscription", "# starts pool", 0),
]

pytestmark = pytest.mark.skipif(len(CORES) < 2, reason="needs two cores")


def findings_of(runner, case, pool, **settings):
    return findings_of_program(runner, CASES, case, pool, **settings)


def findings_of_program(runner, *arguments, blas=ONE_BLAS_THREAD, cores=CORES):
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))]
    runner.profiled(*arguments, under=pinned, env=blas).succeeded()
    return runner.report()["findings"]


def assert_only(findings, kind, marker):
    assert [finding["kind"] for finding in findings] == [kind], findings
    (finding,) = findings
    assert (finding["file"], finding["line"]) == (str(CASES), line_of(CASES, marker))
    return finding


@pytest.mark.parametrize(
    ("case", "pool"),
    [
        ("even", "fork"),
        ("even", "spawn"),
        ("even", "joblib"),
        ("even", "threads"),
        ("even", "Process"),
        ("serial_with_company", "-"),
        ("serial_scripts", "-"),
        ("matrices", "fork"),
    ],
)
def test_healthy_program_gets_no_finding(runner, case, pool):
    assert findings_of(runner, case, pool) == []


@pytest.mark.parametrize(("case", "pool", "kind", "marker", "seconds"), FAULTS)
def test_fault_is_found_with_its_line_and_saving(runner, case, pool, kind, marker, seconds):
    finding = assert_only(findings_of(runner, case, pool), kind, marker)
    assert finding["seconds"] == pytest.approx(seconds, rel=0.5, abs=0.1)


@pytest.mark.parametrize(
    ("case", "pool", "kind", "marker"),
    [
        ("big_arguments", "executor", "serialization", "# maps executor"),
        ("big_arguments", "joblib", "serialization", "# maps joblib"),
    ],
)
def test_fault_whose_cost_depends_on_the_machine_is_found(runner, case, pool, kind, marker):
    assert_only(findings_of(runner, case, pool), kind, marker)


@pytest.mark.parametrize("name", ["serialization_tiny_tasks", "worker_startup_pool_per_batch"])
def test_planted_fault_is_found_at_a_marked_line(runner, name):
    program = PROGRAMS / f"{name}.py"
    (finding,) = findings_of_program(runner, program)
    assert finding["file"] == str(program)
    line = program.read_text().splitlines()[finding["line"] - 1]
    assert line.endswith(f"# planted: {finding['kind']}")


def test_sleepers_with_a_thread_each_get_no_finding(runner):
    assert findings_of_program(runner, PROGRAMS / "healthy_sleepers.py") == []


def test_blas_threads_inside_workers_are_found(runner):
    findings = findings_of(runner, "matrices", "fork", blas={"OPENBLAS_NUM_THREADS": "2"})
    finding = assert_only(findings, "oversubscription", "# multiplies")
    assert "OPENBLAS_NUM_THREADS=1" in finding["text"]


def test_blas_threads_without_workers_are_no_fault(runner):
    assert findings_of(runner, "matrices_alone", "-", blas={"OPENBLAS_NUM_THREADS": "2"}) == []


def test_only_the_allowed_cores_count(runner):
    findings = findings_of(runner, "even", "fork", cores=CORES[:1])
    assert "for 1 core." in assert_only(findings, "oversubscription", "# starts pool")["text"]
