"""Installed once, profpython.exe runs the interpreter that `python` would have run."""

import shutil
import zipfile

import pytest
from wine import windows_path

PREFIXES = (
    "import subprocess, sys; print(ascii(sys.prefix), flush=True); "
    "subprocess.run([sys.executable, '-c', 'import sys; print(ascii(sys.prefix))'], env={})"
)

POOL = """\
import multiprocessing, sys, profpython
def tell(): print(ascii([sys.prefix, sys.executable]), profpython.active(), flush=True)
if __name__ == "__main__":
    tell()
    worker = multiprocessing.Process(target=tell)
    worker.start()
    worker.join()
"""


@pytest.fixture
def tool(runner, given_path):
    """As `uv tool install` leaves it: a venv of its own, and a copy of the launcher outside."""
    unpacked, venv = runner.base / "wheel", runner.base / "tools/profpython"
    with zipfile.ZipFile(given_path("--wheel")) as wheel:
        wheel.extractall(unpacked)
    (data,) = unpacked.glob("*.data")
    shutil.copytree(data / "data", venv)
    shutil.copytree(data / "scripts", venv / "Scripts")
    (venv / "pyvenv.cfg").touch()
    (venv / "uv-receipt.toml").touch()
    runner.environment["UV_TOOL_DIR"] = windows_path(venv.parent)
    return shutil.copytree(data / "scripts", runner.base / "bin") / "profpython.exe"


def assert_runs(runner, tool, prefix, path):
    command = [tool, "--prof-quiet", f"--prof-output={runner.profile}", "-c", PREFIXES]
    outcome = runner.run(command, env={"WINEPATH": ";".join(map(windows_path, path))})
    assert outcome == (0, f"{windows_path(prefix)!a}\n" * 2, "")
    assert sum(row["profiled"] for row in runner.report()["processes"]) == 2


def test_tool_runs_the_python_on_the_path(runner, tool, given_path):
    home = given_path("--other-python").parent
    assert_runs(runner, tool, home, [home])


def test_tool_runs_the_activated_venv(runner, tool, activated_venv):
    assert_runs(runner, tool, activated_venv, [runner.build.python.parent])


def test_tool_follows_a_batch_file_even_one_that_calls_it(runner, tool):
    home = runner.build.python.parent
    for target in (runner.build.python, tool):
        (runner.folder / "python.bat").write_text(f'@"{windows_path(target)}" %*\n')
        assert_runs(runner, tool, home, [runner.folder, home])


def test_child_of_another_environment_joins_with_its_workers(runner, given_path):
    venv = runner.base / "other"
    runner.run([given_path("--other-python"), "-m", "venv", "--without-pip", venv]).succeeded()
    python = venv / "Scripts" / "python.exe"
    (runner.folder / "job.py").write_text(POOL)
    code = "import subprocess, sys; subprocess.run(sys.argv[1:])"
    outcome = runner.profiled("-c", code, python, "job.py")
    assert outcome == (0, f"{[windows_path(venv), windows_path(python)]!a} True\n" * 2, "")
    version = runner.run([python, "-V"]).stdout.split()[1]
    rows = [row for row in runner.report()["processes"][1:] if row["profiled"]]
    assert [(row["python"], row["exit_status"]) for row in rows] == [(version, 0)] * 2
