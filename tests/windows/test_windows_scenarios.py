"""The end-to-end tests' scenarios. Each runs as it is, or in a form of its own, or cannot."""

import pytest
from harness import SCENARIOS
from test_scenarios import NAMES, PYTEST
from wine import CASES

# These use signals, timers or ways of starting a worker that Windows does not have.
ONLY_ON_LINUX = {
    "blocked_signal",
    "fork_from_thread",
    "own_timers",
    "pool_fork",
    "pool_forkserver",
    "short_lived",
}
# These have a form for Windows in windows_cases.py, under the same name.
REWRITTEN = {"child_outlives_parent", "killed_main", "killed_worker", "unobserved"}
STATUSES = {"abrupt_exit": 7, "killed_main": 9}


def arguments_of(name):
    if name in REWRITTEN:
        return [CASES, name]
    options = [word for word in PYTEST if word not in ("-c", "/dev/null")]
    return [*([*options, "-n", "2"] if name == "pytest_xdist" else []), SCENARIOS / f"{name}.py"]


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ONLY_ON_LINUX])
def test_scenario_behaves_as_under_python_and_its_work_is_recorded(runner, work, name):
    runner.same_as_stock(*arguments_of(name), status=STATUSES.get(name, 0))
    if name in ("child_outlives_parent", "exec_self"):
        runner.final_report()
    work.assert_recorded()


def test_child_in_a_new_venv_has_its_packages(runner):
    """On Windows only the run's own interpreter is profiled, so this child is not."""
    assert runner.same_as_stock(CASES, "venv_child").stdout.split() == ["True", "42", "True", "0"]
