"""Every kind of worker is spawned, comes back to profpython.exe, and is measured."""

import re
import shutil
import zipfile

import pytest
from harness import SCENARIOS
from test_windows_scenarios import arguments_of
from wine import CASES, windows_path

WORKERS = {
    "pool_spawn": "multiprocessing pool worker",
    "manager_spawn": "multiprocessing manager",
    "executor": "executor worker",
    "joblib_loky": "loky worker",
    "pytest_xdist": "xdist worker",
}


@pytest.mark.parametrize("name", WORKERS)
def test_workers_do_not_escape_from_a_venv(runner, work, activated_venv, name):
    report = runner.record(*arguments_of(name))
    work.assert_recorded()
    worker, *_ = [row for row in report["processes"] if WORKERS[name] in row["role"]]
    assert worker["started_at"]["file"]
    if name == "pytest_xdist":
        assert any("pytest_xdist.py::test_" in label["name"] for label in report["labels"])


def test_pool_runs_in_a_row_lose_no_worker(runner, pytestconfig):
    for _ in range(pytestconfig.getoption("--pool-runs")):
        outcome = runner.profiled(CASES, "pool")
        main, *workers = runner.report()["processes"]
        assert outcome.stderr == ""
        assert sorted(worker["pid"] for worker in workers) == sorted(outcome.json())
        assert all(worker["profiled"] and worker["parent_id"] == main["id"] for worker in workers)


def test_crowd_of_children_is_served(runner):
    processes = runner.record(CASES, "crowd", 36)["processes"]
    assert sum(process["profiled"] for process in processes) == 37


@pytest.mark.parametrize("is_in_venv", [False, True])
def test_child_that_names_python_exe_is_profiled(runner, work, request, is_in_venv):
    if is_in_venv:
        request.getfixturevalue("activated_venv")
    runner.profiled(CASES, "stock_child").succeeded()
    work.assert_recorded()


def test_prof_run_gives_a_batch_file_the_launcher_and_returns_its_code(runner, work):
    line = f'"%PYTHON%" "{windows_path(CASES)}" work %1'
    (runner.folder / "job.bat").write_text(f"@echo off\n{line}\n{line}\nexit /b 5\n")
    outcome = runner.profiled("--prof-run", "job.bat", "0.2", quiet=False)
    assert (outcome.status, outcome.stderr.count("profpython-report")) == (5, 1)
    work.assert_recorded()


def test_prof_run_profiles_python_exe(runner, work):
    runner.profiled("--prof-run", runner.build.python, SCENARIOS / "pool_spawn.py").succeeded()
    work.assert_recorded()


def test_prof_run_profiles_an_installed_script(runner, work):
    runner.stock(CASES, "install_script", runner.folder).succeeded()
    runner.profiled("--prof-run", "tool", env={"PYTHONPATH": windows_path(SCENARIOS)}).succeeded()
    work.assert_recorded()


SAYS_HOW_IT_RUNS = "import profpython, sys; print(profpython.active(), sys.prefix, *sys.argv[1:])"


@pytest.mark.parametrize("options", [[], ["--relocatable"]], ids=["fixed", "relocatable"])
def test_prof_run_profiles_a_script_that_uv_installed(runner, options):
    wheel = runner.folder / "tool-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tool.py", f"def main(): {SAYS_HOW_IT_RUNS}")
        for name, text in {
            "METADATA": "Metadata-Version: 2.1\nName: tool\nVersion: 1\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
            "entry_points.txt": "[console_scripts]\ntool = tool:main\n",
            "RECORD": "",
        }.items():
            archive.writestr(f"tool-1.dist-info/{name}", text)
    python, venv = runner.build.python, runner.folder / "my v\u00e9nv"
    uv = [python.parent / "Lib/site-packages/bin/uv.exe", "--offline", "--no-cache", "--no-config"]
    runner.run([*uv, "venv", *options, "--python", python, venv]).succeeded()
    runner.run([*uv, "pip", "install", "--python", venv, wheel]).succeeded()
    outcome = runner.profiled("--prof-run", venv / "Scripts/tool", "a", env={"PYTHONUTF8": 1})
    assert outcome.succeeded().stdout == f"True {windows_path(venv)} a\n"


def test_prof_run_profiles_condas_scripts(runner):
    prefix = runner.build.python.parent
    outcome = runner.profiled("--prof-run", prefix / "Scripts/pydoc", "len").succeeded()
    assert "Return the number of items" in outcome.stdout
    (script,) = [row for row in runner.report()["processes"] if "pydoc-script.py" in str(row)]
    assert script["profiled"]

    shutil.copy(prefix / "Scripts/pydoc.exe", runner.folder / "tool.exe")
    first_line = f'#!"{windows_path(runner.build.python)}"'
    (runner.folder / "tool-script.py").write_text(f"{first_line}\r\n{SAYS_HOW_IT_RUNS}")
    outcome = runner.profiled("--prof-run", "tool", "a").succeeded()
    assert outcome.stdout == f"True {windows_path(prefix)} a\n"


def test_prof_run_searches_folder_by_folder_for_a_name_with_a_dot(runner):
    folders = [runner.folder / name for name in ("first", "second")]
    for folder in folders:
        folder.mkdir()
    (folders[0] / "tool3.12.bat").write_text("@exit /b 5\n")
    shutil.copy(runner.build.reporter, folders[1] / "tool3.12.exe")
    path = {"WINEPATH": ";".join(map(windows_path, folders))}
    assert runner.profiled("--prof-run", "tool3.12", env=path).status == 5


def test_python_by_name_is_the_running_one_whatever_the_path(runner, work):
    runner.profiled(CASES, "call", "python", CASES, "work", "0.3").succeeded()
    work.assert_recorded()


def test_prof_run_names_a_missing_command(runner):
    outcome = runner.profiled("--prof-run", "nothing-such")
    assert (outcome.status, outcome.stderr) == (
        127,
        "profpython: cannot run nothing-such: no such command\n",
    )


def test_pipe_admits_its_owner_alone(runner):
    access = runner.profiled(CASES, "pipe_access").succeeded().stdout.strip()
    owner, entries = re.fullmatch(r"O:(.+)D:[A-Z]*(\(.*\))", access).groups()
    assert re.findall(r"\(A;[^)]*;([^;)]+)\)", entries) == [owner]


def test_module_labels_workers_and_pauses(runner, work):
    assert runner.profiled(CASES, "labelled_pool").succeeded().stdout == "True\n"
    report = runner.report()
    (label,) = [row for row in report["labels"] if row["name"] == "load"]
    assert label["cpu_s"] >= report.seconds("work")
    work.assert_matches(report.seconds("work"), runner.truth()["work"])
    assert report.seconds("hot_spot") == 0
