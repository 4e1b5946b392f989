"""Ray on one machine, started by ray.init()."""

import importlib.metadata

import pytest
from loopback import only_loopback, only_loopback_if_allowed, ray_variables
from recipes import PROGRAMS, VARIABLES, assert_tree_starts_at, pids_with_role, view

PROGRAM = PROGRAMS / "ray_local.py"
ROLES = {
    "work": "Ray task work",
    "paint": "Ray task paint",
    "count": "Ray actor Counter",
    "deliver": "Ray actor Mailbox",
}


def run_ray(runner, *arguments, under):
    with ray_variables() as variables:
        outcome = runner.profiled(PROGRAM, *arguments, under=under, env=VARIABLES | variables)
        outcome.succeeded()
        return outcome, runner.final_report()


@pytest.fixture(scope="module")
def recorded(module_runner):
    return run_ray(module_runner, under=only_loopback_if_allowed())


@pytest.fixture
def report(recorded):
    return recorded[1]


def roles_of(report, text):
    """The roles of the processes whose executable or script has `text` in its path."""
    return {row["role"] for row in report["processes"] if text in " ".join(row["argv"][:3])}


def test_program_gets_its_results(recorded):
    outcome, _ = recorded
    assert outcome.stdout.split() == ["6", "green", "counted", "delivered"]
    assert outcome.messages == []


@pytest.mark.usefixtures("recorded")
def test_all_work_is_recorded_even_that_of_a_killed_actor(module_runner, module_work):
    assert set(module_runner.truth()) == set(ROLES)
    module_work.lengthen()
    module_work.assert_recorded()


@pytest.mark.parametrize(("function", "role"), ROLES.items())
def test_worker_is_named_after_its_work_and_its_tree_starts_there(
    module_runner, report, function, role
):
    assert pids_with_role(report, role)
    assert_tree_starts_at(module_runner, function, role)


def test_worker_with_a_runtime_env_has_one_role_for_both_its_programs(report):
    (pid,) = pids_with_role(report, "Ray task paint")
    programs = [row for row in report["processes"] if row["pid"] == pid]
    assert any("setup_worker.py" in " ".join(row["argv"]) for row in programs)
    assert {row["role"] for row in programs} == {"Ray task paint"}


@pytest.mark.parametrize(
    "daemon", ["raylet/raylet", "gcs/gcs_server", "dashboard.py", "agent.py", "log_monitor.py"]
)
def test_daemons_share_one_role(report, daemon):
    assert roles_of(report, f"/{daemon}") == {"Ray daemon"}


@pytest.mark.usefixtures("recorded")
def test_daemons_are_kept_out_of_the_lists(module_runner):
    # A daemon may be the other side of one of the program's waits.
    sections = view(module_runner, "summary").split("\n\n")
    lists = "\n".join(text for text in sections if not text.startswith("Where it waited"))
    (row,) = [line for line in lists.splitlines() if "Ray daemon" in line]
    assert "helpers:" in row
    for name in ("summary", "lines", "tree"):
        assert "ray/dashboard/" not in view(module_runner, name)


def test_dashboard_starts_and_answers(runner):
    outcome, report = run_ray(runner, "dashboard", under=only_loopback())
    assert outcome.stdout.split() == [importlib.metadata.version("ray"), "DRIVER"]
    assert roles_of(report, "spawn_main") == {"Ray daemon"}
