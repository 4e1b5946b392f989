"""Whole programs of the kinds that other profilers break, or whose workers they miss."""

import signal
from collections import Counter

import pytest
from call_paths import call_paths
from harness import SCENARIOS

NAMES = sorted(path.stem for path in SCENARIOS.glob("[!_]*.py"))
STATUSES = {"abrupt_exit": 7, "exec_self": -signal.SIGINT, "killed_main": -signal.SIGKILL}
PYTEST = ["-m", "pytest", "--noconftest", "-p", "no:cacheprovider", "-p", "no:terminal"]
PYTEST += ["-c", "/dev/null", f"--rootdir={SCENARIOS}"]

POOL_WORKER = "multiprocessing pool worker"
HELPERS = {"resource tracker", "fork server"}
# The role of a scenario's workers, their number, and the function at which their tasks begin.
WORKERS = {
    "executor": ("executor worker", 2, "work"),
    "joblib_loky": ("loky worker", 2, "work"),
    "joblib_multiprocessing": (POOL_WORKER, 2, "work"),
    "joblib_unguarded": ("loky worker", 2, "work"),
    "manager_spawn": ("multiprocessing process", 3, "work"),
    "pool_fork": (POOL_WORKER, 2, "work"),
    "pool_forkserver": (POOL_WORKER, 2, "work"),
    "pool_many_tasks": (POOL_WORKER, 2, "warm_up"),
    "pool_spawn": (POOL_WORKER, 2, "work"),
    "pytest_xdist": ("pytest-xdist worker", 2, "test_work_returns_its_argument"),
}
# Their processes are killed straight after their work, or their samples are costly.
NEED_LONG_WORK = {"deep_stack", "killed_main", "killed_worker"}
NEED_LONG_WORK |= {name for name, (role, *_) in WORKERS.items() if role == POOL_WORKER}
SHORT = {"fork_from_thread", "pool_fork", "pool_spawn", "threads_gil", "unobserved"}


def assert_workers_are_named_and_lead_to_the_work(runner, report, name):
    role, count, task = WORKERS[name]
    others = ["multiprocessing manager"] if name == "manager_spawn" else []
    roles = [row["role"] for row in report["processes"] if row["profiled"]]
    assert Counter(each for each in roles if each not in HELPERS) == Counter(
        ["main", *[role] * count, *others]
    )
    files = {row["file"] for row in report["functions"] if row["name"] == task}
    assert files == {str(SCENARIOS / f"{name}.py")}
    tree = runner.run_reporter(runner.profile, "--view=tree", env={"COLUMNS": 160})
    assert any(path.endswith(f"{role} > {task}") for path in call_paths(tree.succeeded().stdout))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.short] * (name in SHORT)) for name in NAMES]
)
def test_scenario_behaves_as_under_python_and_its_work_is_recorded(runner, work, name):
    if name in NEED_LONG_WORK:
        work.lengthen()
    before = [*PYTEST, "-n", "2"] if name == "pytest_xdist" else []
    # ASan's own handlers would show in signal.getsignal.
    no_handlers = runner.asan_option("handle_segv=0:handle_sigbus=0:handle_sigfpe=0")
    runner.same_as_stock(
        *before,
        SCENARIOS / f"{name}.py",
        status=STATUSES.get(name, 0),
        env=no_handlers if name == "unobserved" else None,
    )
    report = runner.final_report()
    assert report["complete"]
    work.assert_recorded()
    if name in WORKERS:
        assert_workers_are_named_and_lead_to_the_work(runner, report, name)


def test_pytest_without_workers_is_profiled(runner, work):
    runner.profiled(*PYTEST, SCENARIOS / "pytest_xdist.py").succeeded()
    work.assert_recorded()
