"""The script through which profpython.ray starts workers, under a stand-in for the raylet."""

import stat
from pathlib import Path

import pytest
from harness import STOCK

SCRIPT = Path(__file__).parents[2] / "python/profpython/ray/worker.sh"
WORKER = "import sys; print(sys.executable, sys.prefix, sep='\\n')"


def start_worker(runner, python=STOCK, env=None):
    """Returns the worker's executable and prefix."""
    quoted = f'"{python}"' if " " in str(python) else python
    options = [
        f"--python_worker_command={quoted} setup_worker.py",
        f"--session_dir={runner.folder}",
    ]
    raylet = runner.start(["sh", "-c", "echo up; cat; :", *options])
    assert raylet.read_line() == "up"
    variables = {"RAY_RAYLET_PID": raylet.pid, "PATH": f"{runner.build.folder}:/usr/bin:/bin"}
    outcome = runner.run(
        ["bash", SCRIPT, "job", "-", "-c", WORKER], env={**variables, **(env or {})}
    )
    assert outcome.succeeded().stderr == ""
    return [Path(line) for line in outcome.stdout.splitlines()]


@pytest.fixture
def venv(runner):
    folder = runner.base / "a venv"
    runner.stock("-m", "venv", "--without-pip", folder).succeeded()
    return folder


def test_a_worker_records_into_a_private_folder(runner):
    assert start_worker(runner)[0] == runner.launcher
    assert stat.S_IMODE((runner.folder / "job").stat().st_mode) == 0o700
    assert len(list(runner.folder.glob("job/*.profpy"))) == 1


def test_a_profpython_from_elsewhere_runs_the_nodes_interpreter(runner, venv):
    assert start_worker(runner, venv / "bin/python") == [runner.launcher, venv]


def test_a_worker_starts_on_a_node_without_profpython(runner, venv):
    python = venv / "bin/python"
    assert start_worker(runner, python, env={"PATH": "/usr/bin:/bin"}) == [python, venv]
    assert [path.name for path in runner.folder.glob("job/*")] == ["unprofiled"]


def test_a_worker_keeps_the_environment_that_ray_activated_for_it(runner, venv):
    assert start_worker(runner, env={"VIRTUAL_ENV": venv}) == [runner.launcher, venv]


def test_a_worker_starts_where_no_profile_can_be_written(runner):
    (runner.folder / "job").write_text("not a folder")
    assert start_worker(runner)[0] == Path(STOCK)


def test_a_worker_starts_in_spite_of_a_wrong_setting(runner):
    assert start_worker(runner, env={"PROFPYTHON_RATE": "fast"})[0] == Path(STOCK)
