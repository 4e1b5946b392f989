"""Tools that start interpreters, or take one as a setting: tox, uv, CMake and Jupyter."""

import json

import pytest
from harness import STOCK, program
from loopback import only_loopback_if_allowed
from recipes import PROGRAMS, VARIABLES, assert_tree_starts_at

WORK = program("one_hot_spot")

TOX_INI = f"""
[tox]
env_list = first, second
no_package = true

[testenv]
pass_env = TRUTH_FILE, WORK_PIECE_S
commands =
    python {WORK}
    second: python -c "raise SystemExit(7)"
"""

CMAKE_LISTS = f"""
cmake_minimum_required(VERSION 3.18)
project(example C)
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
file(WRITE "${{CMAKE_BINARY_DIR}}/found"
  "${{Python3_VERSION}} ${{Python3_SOABI}} ${{Python3_INCLUDE_DIRS}} ${{Python3_SITEARCH}}")
add_custom_target(work ALL COMMAND Python3::Interpreter "{WORK}")
"""


@pytest.fixture
def runner(runner):
    """Its tools download nothing, and keep their caches in the test's folder."""
    runner.environment |= {
        "PATH": VARIABLES["PATH"],
        "HOME": runner.base,
        "XDG_CACHE_HOME": None,
        "XDG_DATA_HOME": None,
        "UV_OFFLINE": "1",
        "UV_PYTHON_DOWNLOADS": "never",
        "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
    }
    return runner


def run_offline(runner, *command, **settings):
    return runner.run([*only_loopback_if_allowed(), *command], **settings).succeeded()


def test_tox_and_its_environments_are_one_run_with_its_status(runner, work):
    (runner.folder / "tox.ini").write_text(TOX_INI)
    under = only_loopback_if_allowed()
    expected = runner.stock("-m", "tox", "--workdir=stock", under=under)
    outcome = runner.profiled("--prof-run", "tox", under=under)
    assert outcome.status == expected.status != 0
    assert outcome.stdout.splitlines().count("done") == 2
    runner.final_report()
    work.assert_recorded()


def test_uv_runs_a_script_with_profpython(runner, work):
    outcome = run_offline(runner, "uv", "run", "--no-project", "--python", runner.launcher, WORK)
    assert outcome.stdout == "done\n"
    work.assert_recorded(runner.folder / ".profpython")


def test_uv_makes_an_ordinary_venv_from_profpython(runner, work):
    run_offline(runner, "uv", "venv", "--python", runner.launcher, "env")
    python = runner.folder / "env/bin/python"
    assert python.samefile(STOCK)
    runner.profiled("--prof-run", python, WORK).succeeded()
    work.assert_recorded()


def test_uv_project_is_one_run(runner, work):
    (runner.folder / "pyproject.toml").write_text('[project]\nname = "example"\nversion = "1"\n')
    command = ["--prof-run", "uv", "run", "--python", STOCK, "python", WORK]
    runner.profiled(*command, under=only_loopback_if_allowed()).succeeded()
    work.assert_recorded()
    assert (runner.folder / ".venv/pyvenv.cfg").exists()


def test_cmake_finds_the_same_python_and_its_commands_are_recorded(runner, work):
    (runner.folder / "CMakeLists.txt").write_text(CMAKE_LISTS)
    for folder, python in (("stock", STOCK), ("profiled", runner.launcher)):
        run_offline(runner, "cmake", "-S.", f"-B{folder}", f"-DPython3_EXECUTABLE={python}")
    found = (runner.folder / "profiled/found").read_text()
    assert found == (runner.folder / "stock/found").read_text()
    run_offline(runner, "cmake", "--build", "profiled")
    work.assert_recorded(runner.folder / "profiled/.profpython")


def test_jupyter_kernel_records_its_cells(runner, work):
    kernel = runner.base / "kernels/profpython"
    kernel.mkdir(parents=True)
    argv = [str(runner.launcher), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    specification = {"argv": argv, "display_name": "Python (profiled)", "language": "python"}
    (kernel / "kernel.json").write_text(json.dumps(specification))
    cell = "from _truth import burn\ndef in_cell():\n    burn(0.5)\nin_cell()"
    command = [STOCK, PROGRAMS / "notebook_client.py", "profpython", cell]
    outcome = run_offline(runner, *command, env=VARIABLES | {"JUPYTER_PATH": runner.base})
    assert outcome.stdout == "ok\n"
    (runner.profile,) = (runner.folder / ".profpython").glob("*.profpy")
    runner.final_report()
    work.assert_recorded()
    assert_tree_starts_at(runner, "<module>", "main")
