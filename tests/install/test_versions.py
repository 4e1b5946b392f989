"""One installation profiles every version of Python, also several in one run."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from installing import attempt, profiled_versions, read_report, run, version_of

SPIN = """\
import time

def spin():
    end = time.thread_time() + 0.1
    while time.thread_time() < end:
        sum(range(10_000))
"""

TEST = f"""{SPIN}
def test_spin():
    import multiprocessing, profpython
    worker = multiprocessing.get_context("spawn").Process(target=spin)
    with profpython.label("work"):
        worker.start()
    worker.join()
"""


@pytest.fixture(autouse=True)
def workplace(uv_tool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(uv_tool), prepend=os.pathsep)
    Path("job.py").write_text(f"{SPIN}\nspin()\n")


@pytest.fixture(scope="session")
def pytest_folder(tmp_path_factory):
    """pytest for any version, since it is pure Python."""
    folder = tmp_path_factory.mktemp("pytest")
    target = ("--python", sys.executable, "--python-version=3.10", "--target", folder)
    run("uv", "pip", "install", *target, f"pytest=={pytest.__version__}")
    return folder


def versions_that_spun(tools):
    return {
        row["python"]
        for row in read_report(tools)["processes"]
        if "job.py" in row["argv"][-1]
        and any(
            function["name"] == "spin"
            for function in read_report(tools, f"--process={row['id']}")["functions"]
        )
    }


def test_labels_and_the_plugin_work_where_the_package_is_not_installed(
    python, uv_tool, pytest_folder, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", str(pytest_folder))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    Path("test_spin.py").write_text(TEST)
    options = (f"--prof-python={python}", "--prof-output=run.profpy")
    run("profpython", *options, "-m", "pytest", "-W", "error", "test_spin.py")
    assert set(profiled_versions(uv_tool)) == {version_of(python)}
    code = "import profpython; print(*(x.name for x in profpython.load('run.profpy').labels))"
    assert {"test_spin.py::test_spin", "work"} <= set(
        run("profpython", options[0], "-c", code).split()
    )
    assert "spin" in [row["name"] for row in read_report(uv_tool, "--label=work")["functions"]]


def test_a_parent_starts_children_of_other_versions(pythons, uv_tool):
    child = "import subprocess, sys; subprocess.run([sys.executable, 'job.py'], env={})"
    parent = f"import subprocess, sys\nfor p in sys.argv[1:]: subprocess.run([p, '-c', {child!r}])"
    run("profpython", "--prof-output=run.profpy", "-c", parent, *pythons)
    versions = {version_of(python) for python in pythons}
    assert versions_that_spun(uv_tool) == versions
    view = run("env", "COLUMNS=200", "profpython-report", "--view=processes", "run.profpy")
    assert versions <= set(view.split())


@pytest.mark.parametrize("tool", ["tox", "nox"])
def test_a_run_over_three_pythons_has_them_all(tool, pythons, uv_tool, tmp_path, monkeypatch):
    paths = [str(python) for python in pythons[:3]]
    Path("noxfile.py").write_text(
        f"import nox\n@nox.session(python={paths})\ndef job(s): s.run('python', 'job.py')\n"
    )
    sections = "".join(f"[testenv:e{n}]\nbase_python = {path}\n" for n, path in enumerate(paths))
    Path("tox.ini").write_text(
        "[tox]\nenv_list = e0, e1, e2\n[testenv]\npackage = skip\ncommands = python job.py\n"
        f"list_dependencies_command = python -V\n{sections}"
    )
    monkeypatch.setenv("VIRTUALENV_NO_SEED", "1")
    monkeypatch.setenv("VIRTUALENV_OVERRIDE_APP_DATA", str(tmp_path / "data"))
    run("profpython", "--prof-output=run.profpy", "--prof-run", tool)
    assert versions_that_spun(uv_tool) == {version_of(path) for path in paths}


@pytest.fixture
def future_python(pythons, tmp_path):
    """A copy of an interpreter that calls itself 3.99. conda's holds all of CPython."""
    version = version_of(pythons[0]).encode()
    future = b"3.99" + version[len("3.10") :]
    python = tmp_path / "future/bin/python"
    python.parent.mkdir(parents=True)
    python.write_bytes(pythons[0].read_bytes().replace(version + b"\0", future + b"\0"))
    shutil.copymode(pythons[0], python)
    (tmp_path / "future/lib").symlink_to(pythons[0].parents[1] / "lib")
    return python, future.decode()


def test_an_unknown_version_runs_unharmed_with_one_warning(future_python):
    python, version = future_python
    code = "import os, sys; print(sys.executable, sys.argv, sorted(os.environ)); sys.exit(3)"
    expected = attempt(python, "-c", code, "x")
    result = attempt("profpython", f"--prof-python={python}", "-c", code, "x")
    assert (result.returncode, result.stdout) == (3, expected.stdout)
    (warning,) = result.stderr.splitlines()
    assert version in warning


def test_a_child_of_an_unknown_version_has_its_reason_and_cure(future_python, uv_tool):
    python, version = future_python
    result = attempt("profpython", "--prof-output=run.profpy", "--prof-run", python, "-c", "pass")
    assert (
        f"Python {version} is not profiled: unsupported Python version. Use CPython 3.10 to 3.15."
        in " ".join(result.stderr.split())
    )
    row = read_report(uv_tool)["processes"][1]
    assert (row["python"], row["not_profiled_because"]) == (version, "unsupported Python version")
