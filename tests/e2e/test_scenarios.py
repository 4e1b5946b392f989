"""Whole programs of the kinds that other profilers break, or whose workers they miss."""

import signal

import pytest
from harness import SCENARIOS

NAMES = sorted(path.stem for path in SCENARIOS.glob("[!_]*.py"))
STATUSES = {"abrupt_exit": 7, "exec_self": -signal.SIGINT, "killed_main": -signal.SIGKILL}
PYTEST = ["-m", "pytest", "--noconftest", "-p", "no:cacheprovider", "-p", "no:terminal"]
PYTEST += ["-c", "/dev/null", f"--rootdir={SCENARIOS}"]


@pytest.mark.parametrize("name", NAMES)
def test_scenario_behaves_as_under_python_and_its_work_is_recorded(runner, name):
    before = [*PYTEST, "-n", "2"] if name == "pytest_xdist" else []
    # ASan's own handlers would show in signal.getsignal.
    no_handlers = runner.asan_option("handle_segv=0:handle_sigbus=0:handle_sigfpe=0")
    runner.same_as_stock(
        *before,
        SCENARIOS / f"{name}.py",
        status=STATUSES.get(name, 0),
        env=no_handlers if name == "unobserved" else None,
    )
    report = runner.report()
    if name == "pool_many_tasks":  # Its tasks are too short to time themselves.
        assert len(report["processes"]) >= 3
    else:
        runner.assert_cpu_matches_truth(report)


def test_pytest_without_workers_is_profiled(runner):
    runner.assert_cpu_matches_truth(runner.record(*PYTEST, SCENARIOS / "pytest_xdist.py"))
